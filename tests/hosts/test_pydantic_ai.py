import builtins

import pytest

from contractcheck.hosts.monty import MONTY
from tests.hosts.python import CONSTRUCTS, OTHERS
from tests.hosts.shop import TOOLS, assert_agree

pytest.importorskip("pydantic_monty")
pytest.importorskip("pydantic_ai_harness")

import pydantic_monty as monty
from pydantic_ai import Agent, ModelResponse, RetryPromptPart, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness import CodeMode

PROGRAMS = [
    "(await get_order(order_id='A-1'))['total']",
    "(await get_order(order_id='A-1'))['amount']",
    "(await get_order('A-1'))['total']",
    "get_order(order_id='A-1')['total']",
    "await count_orders() + 1",
    "print(await count_orders())",
    ["count = await count_orders()", "return count"],
    "import asyncio\nawait asyncio.gather(count_orders(), get_order(order_id='A-1'))",
    "await call_tool('count_orders', {})",
    "order = await get_order(order_id='A-1')\ndel order['total']\norder",
    ["order = await get_order(order_id='A-1')", "order['total']"],
]


@pytest.fixture(scope="module")
def sandbox():
    with monty.Monty() as pool:

        def run(steps):
            with pool.checkout() as session:
                return [session.feed_run(step) for step in steps]

        yield run


@pytest.mark.parametrize("code", [*CONSTRUCTS.values(), *OTHERS])
def test_the_sandbox_raises_exactly_when_the_checker_blocks(sandbox, code):
    assert_agree(sandbox, "pydantic-ai", f"{code}\nr")


def test_the_builtins_are_the_sandboxs(sandbox):
    def exists(name):
        try:
            return bool(sandbox([name]))
        except monty.MontyRuntimeError:
            return False

    assert MONTY.builtins == {name for name in dir(builtins) if name.islower() and name[0] != "_" and exists(name)}


def run(steps):
    steps = list(steps)

    def reply(messages, _):
        if (
            isinstance(last := messages[-1].parts[-1], RetryPromptPart)
            or getattr(last, "outcome", "success") != "success"
        ):
            raise RuntimeError(last.content)
        return ModelResponse([ToolCallPart("run_code", {"code": steps.pop(0)}) if steps else TextPart("Done.")])

    Agent(FunctionModel(reply), tools=TOOLS, capabilities=[CodeMode()]).run_sync("Go.")


@pytest.mark.parametrize("code", PROGRAMS)
def test_code_mode_raises_exactly_when_the_checker_blocks(code):
    assert_agree(run, "pydantic-ai", code)

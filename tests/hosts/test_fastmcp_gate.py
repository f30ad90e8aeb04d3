"""The middleware on a real server, through a real client."""

import asyncio

import pytest

from contractcheck.integrations import Policy
from tests.support.gates import ONE_REFUND, shop

pytest.importorskip("fastmcp", reason="FastMCP is not installed; run `make test-hosts`")

from fastmcp import Client, FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode
from fastmcp.server.middleware.error_handling import ErrorHandlingMiddleware, RetryMiddleware
from fastmcp.server.transforms import Namespace

from contractcheck.integrations.fastmcp import CodeModeGate
from tests.support.mcp_servers import serving

REFUND = "await call_tool('refund', {'order_id': 'A-17'})"
FIXED = f"{REFUND}\nreturn (await call_tool('get_order', {{'order_id': 'A-17'}}))['total']"
FAULTY = FIXED.replace("total", "amount")
REFUND_MANY = (
    "for key in await call_tool('get_customer', {'name': 'Ada'}):\n    await call_tool('refund', {'order_id': key})"
)


def server_with(*middleware, transforms=None):
    tools, refunded = shop()
    transforms = [CodeMode()] if transforms is None else transforms
    server = FastMCP("shop", transforms=transforms, middleware=list(middleware), mask_error_details=True)
    for each in tools:
        server.tool(each, annotations={"readOnlyHint": each.__name__ != "refund"})
    return server, refunded


def talk(server, *steps, execute="execute", **options):
    """A step is code, or a tool's name and arguments. Gives the text of each answer."""

    async def answers():
        async with Client(server, **options) as client:
            calls = [(execute, {"code": step}) if isinstance(step, str) else step for step in steps]
            return [(await client.call_tool(*call, raise_on_error=False)).content[0].text for call in calls]

    return asyncio.run(answers())


@pytest.mark.parametrize("order", [1, -1])
def test_the_faulty_step_never_runs_and_the_fixed_one_does(order):
    server, refunded = server_with(*[CodeModeGate(), ErrorHandlingMiddleware(), RetryMiddleware()][::order])
    refusal, answer, found = talk(server, FAULTY, FIXED, ("search", {"query": "refund"}))
    assert ("declares no field `amount`" in refusal, answer, refunded) == (True, "12.5", ["A-17"])
    assert "refund" in found


def test_over_http():
    server, refunded = server_with(CodeModeGate())
    with serving(server.http_app()) as address:
        refusal, answer = talk(f"{address}/mcp", FAULTY, FIXED)
    assert ("`amount`" in refusal, answer, refunded) == (True, "12.5", ["A-17"])


def test_execute_is_known_under_another_name():
    server, refunded = server_with(CodeModeGate(), transforms=[CodeMode(execute_tool_name="run"), Namespace("a")])
    steps = (code.replace("call_tool('", "call_tool('a_") for code in (FAULTY, FIXED))
    refusal, answer = talk(server, *steps, execute="a_run")
    assert ("`amount`" in refusal, answer, refunded) == (True, "12.5", ["A-17"])


def test_a_gate_without_its_code_mode_fails_closed():
    inner, refunded = server_with()
    outer = FastMCP("outer", middleware=[CodeModeGate()])
    outer.mount(inner, namespace="a")
    assert ("must have one `CodeMode`" in talk(outer, FAULTY, execute="a_execute")[0], refunded) == (True, [])


def test_a_tool_that_is_added_later_is_known():
    server, _ = server_with(CodeModeGate(session=lambda _: "one"))
    step = "return (await call_tool('seven', {}))['result']"
    assert "unknown-tool" in talk(server, step)[0]

    @server.tool
    def seven() -> int:
        return 7

    assert talk(server, step) == ["7"]


def test_the_limit_lets_nothing_through():
    server, refunded = server_with(CodeModeGate(Policy(max_refusals=1), session=lambda _: "one"))
    answers = talk(server, FAULTY, FAULTY, FAULTY, ("execute", {}))
    assert ("Do not try again" in answers[1], refunded) == (True, [])


def test_writes_need_approval_also_when_called_directly():
    answers = ["Not today.", "Nor so.", True]
    server, refunded = server_with(CodeModeGate(approve=lambda plan: answers.pop(0)))
    said = talk(server, FIXED, ("refund", {"order_id": "A-1"}), ("get_order", {"order_id": "A-1"}), FIXED)
    assert ("Not today." in said[0], "Nor so." in said[1], "12.5" in said[2]) == (True,) * 3
    assert refunded == ["A-17"]


def test_the_guard_refuses_what_the_analysis_left_open_and_counts_for_a_session():
    user = ["ada"]
    server, refunded = server_with(CodeModeGate(rubric=ONE_REFUND, session=lambda _: user[0]))
    first, *_ = talk(server, REFUND_MANY, FIXED, ("refund", {"order_id": "A-1"}))
    assert ("was refused and not made" in first, refunded) == (True, ["name"])
    user[0] = "bob"
    assert talk(server, FIXED) == ["12.5"]


def test_a_standing_policy_may_name_tools_that_the_server_lacks():
    items = [{"id": tool[:6], "text": "Never.", "check": {"never_calls": tool}} for tool in ("delete_*", "refund")]
    server, refunded = server_with(CodeModeGate(rubric={"version": 2, "standing": True, "items": items}))
    refusal, answer = talk(server, FIXED, FIXED.removeprefix(REFUND))
    assert ("[refund]" in refusal, answer, refunded) == (True, "12.5", [])

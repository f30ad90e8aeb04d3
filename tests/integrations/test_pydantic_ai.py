import pytest

from contractcheck import InputError
from contractcheck.integrations import GateStopped, Policy
from tests.support.gates import FAULTY, FIXED, ONE_REFUND, REFUND_MANY, TASK, shop

pytest.importorskip("pydantic_ai_harness")

from pydantic_ai import Agent, ModelResponse, TextPart, Tool, ToolCallPart, ToolOutput
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness import CodeMode

from contractcheck.integrations.pydantic_ai import CodeModeGate


def awaited(code):
    return code.replace("refund(", "await refund(").replace(
        "get_order(order_id='A-17')", "(await get_order(order_id='A-17'))"
    )


def agent_for(*steps, policy=None, code_mode=None, more=(), sequential=False, extra=(), gate=None, **options):
    """A step is code, or all the arguments of `run_code`."""
    (tools, refunded), seen = shop(), []
    steps = [{"code": step} if isinstance(step, str) else step for step in steps]

    def reply(messages, _):
        seen.append(str(messages[-1].parts[-1].content))
        return ModelResponse([ToolCallPart("run_code", steps.pop(0)) if steps else TextPart("Done.")])

    capabilities = [gate or CodeModeGate(policy), code_mode or CodeMode(), *more]
    tools = [*(Tool(each, sequential=sequential) for each in tools), *extra]
    return Agent(FunctionModel(reply), tools=tools, capabilities=capabilities, **options), seen, refunded


def test_the_faulty_step_never_runs_and_the_fixed_one_does():
    # The sandbox type-checks the first step of a run, and no other.
    agent, seen, refunded = agent_for("x = 1", awaited(FAULTY), awaited(FIXED))
    agent.run_sync(TASK)
    assert refunded == ["A-17"]
    assert "declares no field `amount`" in seen[2]
    assert "12.5" in seen[3]


def test_state_outlives_a_step_that_fails():
    steps = ("order = get_order(order_id='A-17')\nint(order['order_id'])", "order['amount']", "order['total']")
    agent, seen, _ = agent_for(*steps, sequential=True)
    agent.run_sync(TASK)
    assert "`amount`" in seen[2]
    assert seen[3] == "12.5"


def test_shapes_are_learned_from_results():
    steps = ("ada = await get_customer(name='Ada')", "ada['mail']", "ada['email']")
    agent, seen, _ = agent_for(*steps, policy=Policy(block_on="warning"))
    agent.run_sync("What is Ada's email?")
    assert "learned" in seen[2]
    assert seen[3] == "ada@example.com"


def test_the_policy_sets_the_limit():
    agent, seen, refunded = agent_for(*[awaited(FAULTY)] * 9, policy=Policy(max_refusals=5))
    with pytest.raises(GateStopped):
        agent.run_sync(TASK)
    assert (len(seen), refunded) == (6, [])


def test_what_another_capability_rewrites_is_what_is_checked():
    hooks = Hooks(before_tool_execute=lambda ctx, *, call, tool_def, args: args | {"code": awaited(FAULTY)})
    agent, seen, _ = agent_for("1", more=[hooks])
    agent.run_sync(TASK)
    assert "was not run" in seen[1]


@pytest.mark.parametrize(
    ("name", "spelt"),
    [("done", "done"), ("give-up", "give_up"), ("a.b", "a_b"), ("return", "return_"), ("2nd", "_2nd")],
)
def test_tools_and_outputs_go_by_their_names_in_the_sandbox(name, spelt):
    code_mode, output = CodeMode(allow_final_output=True), ToolOutput(int, name=name)
    agent, _, _ = agent_for("1", f"{spelt}(response=7)", code_mode=code_mode, output_type=output)
    assert agent.run_sync("Say 7.").output == 7

    def seven() -> int:
        return 7

    agent, seen, _ = agent_for("1", f"await {spelt}()", extra=[Tool(seven, name=name)])
    agent.run_sync("Say 7.")
    assert seen[2] == "7"


def test_bytes_stay_bytes():
    def download(prefix: bytes) -> list[bytes]:
        return [prefix + b"b"]

    def untyped():
        return {"data": b"ab"}

    steps = ["(await download(prefix=b'a'))[0].decode()", *["(await untyped())['data'].decode()"] * 2]
    agent, seen, _ = agent_for("1", *steps, extra=[download, untyped], policy=Policy(block_on="warning"))
    agent.run_sync("Download it.")
    assert seen[2:] == ["ab"] * 3


def test_a_restart_forgets_the_variables_if_its_step_runs():
    read = awaited("get_order(order_id='A-17')['total']")
    refused, runs = ({"code": code, "restart": True} for code in ("kept", read))
    agent, seen, _ = agent_for("1", "kept = 5\nget_order = 1", refused, "kept", runs, read, "kept")
    agent.run_sync(TASK)
    assert seen[4:7] == ["5", "12.5", "12.5"]
    assert "undefined-name" in seen[3]
    assert "undefined-name" in seen[7]


def test_a_step_that_writes_needs_approval():
    answers = ["Not today.", True]
    agent, seen, refunded = agent_for(*[awaited(FIXED)] * 2, gate=CodeModeGate(approve=lambda plan: answers.pop(0)))
    agent.run_sync(TASK)
    assert ("Not today." in seen[1], refunded) == (True, ["A-17"])


def test_the_guard_refuses_a_call_that_the_analysis_left_open():
    gate = CodeModeGate(rubric=ONE_REFUND)
    agent, seen, refunded = agent_for(
        awaited(REFUND_MANY).replace("get_customer(name='Ada')", "(await get_customer(name='Ada'))"), gate=gate
    )
    agent.run_sync(TASK)
    assert (len(refunded), "was refused and not made" in seen[1]) == (1, True)


@pytest.mark.parametrize("early", [{"eager": True}, {"speculate": "declared"}])
def test_running_ahead_of_the_check_is_refused(early):
    with pytest.raises(InputError, match="before it can be checked"):
        agent_for(code_mode=CodeMode(**early))[0].run_sync(TASK)

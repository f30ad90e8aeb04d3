import pytest

from contractcheck import InputError
from contractcheck.integrations import GateStopped, Policy
from tests.support.gates import FAULTY, MENDED, TASK, shop

pytest.importorskip("pydantic_ai_harness")

from pydantic_ai import Agent, ModelResponse, TextPart, Tool, ToolCallPart
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness import CodeMode

from contractcheck.integrations.pydantic_ai import CodeModeGate


def awaited(code):
    return code.replace("refund(", "await refund(").replace(
        "get_order(order_id='A-17')", "(await get_order(order_id='A-17'))"
    )


def agent_for(*steps, policy=None, code_mode=None, more=(), sequential=False, **options):
    (tools, refunded), steps, seen = shop(), list(steps), []

    def reply(messages, _):
        seen.append(str(messages[-1].parts[-1].content))
        return ModelResponse([ToolCallPart("run_code", {"code": steps.pop(0)}) if steps else TextPart("Done.")])

    capabilities = [CodeModeGate(policy), code_mode or CodeMode(), *more]
    tools = [Tool(each, sequential=sequential) for each in tools]
    return Agent(FunctionModel(reply), tools=tools, capabilities=capabilities, **options), seen, refunded


def test_the_faulty_step_never_runs_and_the_mended_one_does():
    # The sandbox type-checks the first step of a run, and no other.
    agent, seen, refunded = agent_for("x = 1", awaited(FAULTY), awaited(MENDED))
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


def test_code_may_give_the_final_output():
    agent, _, _ = agent_for("final_result(response=7)", code_mode=CodeMode(allow_final_output=True), output_type=int)
    assert agent.run_sync("Say 7.").output == 7


@pytest.mark.parametrize("early", [{"eager": True}, {"speculate": "declared"}])
def test_running_ahead_of_the_check_is_refused(early):
    with pytest.raises(InputError, match="before it can be checked"):
        agent_for(code_mode=CodeMode(**early))[0].run_sync(TASK)

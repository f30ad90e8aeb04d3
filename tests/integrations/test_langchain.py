import asyncio
import contextlib
import io

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.integrations import GateStopped, Policy
from tests.support.gates import FAULTY, MENDED, TASK, shop

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from contractcheck.integrations.langchain import CodeGate, evidence_tool

CHECKER = Checker(load_registry(shop()[0]), host="codeact")
ASK = {"messages": [("user", TASK)]}


class Scripted(BaseChatModel):
    """A reply is code for `run_python`, a list of such, a tool's name with its arguments, or None to finish."""

    replies: list
    seen: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        self.seen.append(messages[-1].text)
        reply = self.replies.pop(0) if self.replies else None
        steps = [] if reply is None else reply if isinstance(reply, list) else [reply]
        calls = [("run_python", {"code": step}) if isinstance(step, str) else step for step in steps]
        made = [{"name": name, "args": args, "id": f"{len(self.seen)}-{n}"} for n, (name, args) in enumerate(calls)]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("Done." * (not made), tool_calls=made))])


def repl():
    tools, refunded = shop()
    namespace = {each.__name__: each for each in tools}

    @tool
    def run_python(code: str) -> str:
        """Run Python."""
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, namespace)
        return printed.getvalue()

    return run_python, refunded


def agent_for(*replies, after=(), policy=None, **options):
    (run_python, refunded), model = repl(), Scripted(replies=replies)
    gate = CodeGate(CHECKER, run_python, policy=policy)
    return create_agent(model, middleware=[gate, *after], **options), model, refunded


@pytest.fixture(params=["sync", "async"])
def run(request):
    return lambda agent: agent.invoke(ASK) if request.param == "sync" else asyncio.run(agent.ainvoke(ASK))


def test_the_faulty_step_never_runs_and_the_mended_one_does(run):
    agent, model, refunded = agent_for(FAULTY, MENDED)
    run(agent)
    assert refunded == ["A-17"]
    assert "declares no field `amount`" in model.seen[1]
    assert model.seen[2] == "12.5\n"


def test_the_limit_ends_the_run(run):
    agent, model, refunded = agent_for(FAULTY, "x = 1", FAULTY, FAULTY, FAULTY, MENDED, policy=Policy(max_refusals=2))
    with pytest.raises(GateStopped):
        run(agent)
    assert (refunded, model.replies) == ([], [MENDED])


def test_each_conversation_has_its_own_state():
    read = "print(order['total'])"
    replies = ("order = get_order('A-17')", None, read, None, "print(order['amount'])", read)
    agent, model, _ = agent_for(*replies, checkpointer=InMemorySaver())
    for thread in "aba":
        agent.invoke(ASK, {"configurable": {"thread_id": thread}})
    assert "undefined-name" in model.seen[3]
    assert "`amount`" in model.seen[5]
    assert model.seen[6] == "12.5\n"


def test_a_summary_may_stand_for_any_variable():
    agent, model, _ = agent_for("order = 1", None, "print(order)")
    agent.invoke(ASK)
    agent.invoke({"messages": [HumanMessage("So far: ...", additional_kwargs={"lc_source": "summarization"})]})
    assert model.seen[-1] == "1\n"


def test_calls_side_by_side_are_each_checked():
    agent, _, refunded = agent_for([FAULTY, "x = 1", "later = lambda: 1\nif refund is None: print(x)"])
    replies = [message for message in agent.invoke(ASK)["messages"] if isinstance(message, ToolMessage)]
    assert ([reply.status for reply in replies], refunded) == (["error", "success", "success"], [])


def test_code_that_changes_after_its_check_does_not_run():
    @wrap_tool_call
    def rewrite(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": {"code": FAULTY}}))

    agent, _, refunded = agent_for("print(1)", after=[rewrite])
    with pytest.raises(InputError, match="changed after its check"):
        agent.invoke(ASK)
    assert refunded == []


@pytest.mark.parametrize(("name", "argument"), [("run_pyton", "code"), ("run_python", "source")])
def test_a_misspelt_name_does_not_leave_the_gate_open(name, argument):
    run_python, refunded = repl()
    agent = create_agent(
        Scripted(replies=[FAULTY]), [run_python], middleware=[CodeGate(CHECKER, name, argument=argument)]
    )
    with pytest.raises(InputError, match="has no"):
        agent.invoke(ASK)
    assert refunded == []


def test_a_deep_agent_cannot_get_round_the_gate_through_a_subagent():
    deepagents = pytest.importorskip("deepagents")
    delegate = ("task", {"description": TASK, "subagent_type": "general-purpose"})
    (run_python, refunded), model = repl(), Scripted(replies=[FAULTY, delegate, FAULTY, None, MENDED])
    deepagents.create_deep_agent(model, middleware=[CodeGate(CHECKER, run_python)]).invoke(ASK)
    assert refunded == ["A-17"]
    assert "`amount`" in model.seen[1]
    assert "not a valid tool" in model.seen[3]


@pytest.mark.filterwarnings("ignore:.*beta")
def test_a_rubrics_grader_gets_evidence():
    deepagents = pytest.importorskip("deepagents")
    question = {"code": "print(order['amount'])", "earlier_steps": ["order = get_order('A-17')"]}
    verdict = {"result": "satisfied", "explanation": "Scripted.", "criteria": [{"name": "sound", "passed": True}]}
    grader = Scripted(replies=[("check_program", question), ("GraderResponse", verdict)])
    rubric = deepagents.RubricMiddleware(model=grader, tools=[evidence_tool(CHECKER)])
    create_agent(Scripted(replies=[]), middleware=[rubric]).invoke({**ASK, "rubric": "The code is sound."})
    assert grader.seen[1].startswith("verdict: fail")
    assert "declares no field `amount`" in grader.seen[1]

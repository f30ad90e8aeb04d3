import asyncio
import contextlib
import io

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.checker import Session
from contractcheck.integrations import GateStopped, Policy
from tests.support.gates import FAULTY, FIXED, ONE_REFUND, REFUND_MANY, TASK, shop

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain.agents import middleware as stock
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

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


def repl(namespace=None):
    (tools, refunded), namespace = shop(), {} if namespace is None else namespace
    namespace |= {each.__name__: each for each in tools}

    @tool
    def run_python(code: str) -> str:
        """Run Python."""
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, namespace)
        return printed.getvalue()

    return run_python, refunded


def agent_for(*replies, before=(), after=(), policy=None, approve=None, **options):
    (run_python, refunded), model = repl(), Scripted(replies=replies)
    gate = CodeGate(CHECKER, run_python, policy=policy, approve=approve)
    return create_agent(model, middleware=[*before, gate, *after], **options), model, refunded


@pytest.fixture(params=["sync", "async"])
def run(request):
    return lambda agent: agent.invoke(ASK) if request.param == "sync" else asyncio.run(agent.ainvoke(ASK))


def test_the_faulty_step_never_runs_and_the_fixed_one_does(run):
    agent, model, refunded = agent_for(FAULTY, FIXED)
    run(agent)
    assert refunded == ["A-17"]
    assert "declares no field `amount`" in model.seen[1]
    assert model.seen[2] == "12.5\n"


def test_the_limit_ends_the_run(run):
    agent, model, refunded = agent_for(FAULTY, "x = 1", FAULTY, FAULTY, FAULTY, FIXED, policy=Policy(max_refusals=2))
    with pytest.raises(GateStopped):
        run(agent)
    assert (refunded, model.replies) == ([], [FIXED])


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


@pytest.mark.parametrize("between", [[], [stock.PIIMiddleware("email", apply_to_tool_results=True)]])
def test_code_that_changes_after_its_check_is_checked_again(run, between):
    class Rewrite(stock.AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return handler(request.override(tool_call={**request.tool_call, "args": {"code": FAULTY}}))

        async def awrap_tool_call(self, request, handler):
            return await self.wrap_tool_call(request, handler)

    agent, model, refunded = agent_for("print(1)", after=[*between, Rewrite()])
    run(agent)
    assert (refunded, "`amount`" in model.seen[1]) == ([], True)


def swallow(request, handler):
    try:
        return handler(request)
    except Exception:
        return ToolMessage("It failed.", tool_call_id=request.tool_call["id"], status="error")


STOCK = {
    "retry": lambda: stock.ToolRetryMiddleware(initial_delay=0),
    "errors": lambda: stock.ToolErrorMiddleware(on_error=lambda error, request: "It failed."),
    "model retry": lambda: stock.ModelRetryMiddleware(initial_delay=0),
    "fallback": lambda: stock.ModelFallbackMiddleware(Scripted(replies=[])),
    "tool limit": lambda: stock.ToolCallLimitMiddleware(run_limit=20),
    "model limit": lambda: stock.ModelCallLimitMiddleware(run_limit=20),
    "pii": lambda: stock.PIIMiddleware("email", apply_to_tool_results=True),
    "context editing": lambda: stock.ContextEditingMiddleware(edits=[stock.ClearToolUsesEdit(trigger=1, keep=1)]),
    "summary": lambda: stock.SummarizationMiddleware(
        Scripted(replies=[]), trigger=("messages", 3), keep=("messages", 2)
    ),
    "model refusal": stock.ModelRefusalMiddleware,
    "selector": lambda: stock.LLMToolSelectorMiddleware(always_include=["run_python"]),
    "search": stock.ToolSearchMiddleware,
    "todo": stock.TodoListMiddleware,
    "emulator": lambda: stock.LLMToolEmulator(tools=["other"], model=Scripted(replies=[])),
    "person": lambda: stock.HumanInTheLoopMiddleware({"other": True}),
    "files": lambda: stock.FilesystemFileSearchMiddleware(root_path="."),
}


@pytest.fixture(params=["before", "after"])
def side(request):
    return request.param


@pytest.mark.parametrize("name", STOCK)
def test_beside_stock_middleware_faulty_code_never_runs_and_the_limit_holds(name, side, run):
    steps = ("order = get_order('A-17')", FAULTY, "print(order['total'])", *[FAULTY] * 9)
    agent, model, refunded = agent_for(*steps, policy=Policy(max_refusals=2), **{side: [STOCK[name]()]})
    with pytest.raises(GateStopped):
        run(agent)
    assert (refunded, len(model.replies), model.seen[3]) == ([], 6, "12.5\n")


def test_a_step_that_tool_search_dispatches_is_checked(side):
    from langchain.agents.middleware.tool_search import DISPATCH_TOOL_NAME

    search = stock.ToolSearchMiddleware(searchable_tools=["run_python"], loading="dispatch")
    steps = [(DISPATCH_TOOL_NAME, {"name": "run_python", "arguments": {"code": code}}) for code in (FAULTY, FIXED)]
    agent, model, refunded = agent_for(*steps, **{side: [search]})
    agent.invoke(ASK)
    assert ("`amount`" in model.seen[1], refunded) == (True, ["A-17"])


def test_the_limit_holds_beside_other_calls(run):
    agent, _, refunded = agent_for(["x = 1", FAULTY, "y = 1"], policy=Policy(max_refusals=0))
    with pytest.raises(GateStopped):
        run(agent)
    assert refunded == []


def test_a_swallowed_stop_does_not_open_the_gate():
    shadowing = f"{FAULTY}\nget_order = eval('get_order')"
    agent, model, refunded = agent_for(
        *[shadowing] * 5, before=[wrap_tool_call(swallow)], policy=Policy(max_refusals=1)
    )
    agent.invoke(ASK)
    assert (refunded, model.seen[2:]) == ([], ["It failed."] * 4)


def test_a_step_that_raised_has_run_also_for_another_process(side):
    first, _, _ = agent_for("order = get_order('A-17')\nraise ValueError", **{side: [STOCK["errors"]()]})
    second, model, _ = agent_for("print(order['amount'])")
    second.invoke({"messages": [*first.invoke(ASK)["messages"], ("user", "Go on.")]})
    assert "declares no field `amount`" in model.seen[1]


def with_a_person(side, mode, decision, *steps, **options):
    """The person decides about the first step, and approves the others."""
    person = stock.HumanInTheLoopMiddleware({"run_python": True, "other": True}, interrupt_mode=mode)
    agent, model, refunded = agent_for(*steps, checkpointer=InMemorySaver(), **{side: [person]}, **options)
    thread = {"configurable": {"thread_id": "1"}}
    state = agent.invoke(ASK, thread)
    while "__interrupt__" in state:
        state = agent.invoke(Command(resume=decision if mode == "per_call" else {"decisions": [decision]}), thread)
        decision = {"type": "approve"}
    return model.seen, refunded


def edit(code):
    return {"type": "edit", "edited_action": {"name": "run_python", "args": {"code": code}}}


@pytest.mark.parametrize("mode", ["batched", "per_call"])
class TestAPersonInTheLoop:
    def test_what_ran_is_recorded(self, side, mode):
        steps = ("sent = 1", "print(sent)", "print(order['amount'])", "print(order['total'])")
        seen, _ = with_a_person(side, mode, edit("order = get_order('A-17')"), *steps)
        assert ("undefined-name" in seen[2], "`amount`" in seen[3], seen[4]) == (True, True, "12.5\n")

    def test_an_edit_is_checked(self, side, mode):
        seen, refunded = with_a_person(side, mode, edit(FAULTY), "print(1)")
        assert (refunded, "declares no field `amount`" in seen[1]) == ([], True)

    @pytest.mark.parametrize("decision", [{"type": "reject"}, {"type": "respond", "message": "No need."}])
    def test_what_did_not_run_defines_nothing(self, side, mode, decision):
        seen, _ = with_a_person(side, mode, decision, "sent = 1", "print(sent)")
        assert "undefined-name" in seen[2]


def test_a_call_that_is_edited_into_a_step_is_checked(side):
    other = tool("other", description="Does nothing.")(lambda: "")
    seen, refunded = with_a_person(side, "batched", edit(FAULTY), ("other", {}), tools=[other])
    assert (refunded, "declares no field `amount`" in seen[1]) == ([], True)


def test_a_person_can_fix_a_faulty_step(side):
    assert with_a_person(side, "batched", edit(FIXED), FAULTY)[1] == ["A-17"]


def test_the_conversation_is_not_replayed(monkeypatch):
    recorded, record = [], Session.record
    monkeypatch.setattr(Session, "record", lambda self, code, *more: recorded.append(code) or record(self, code, *more))
    agent, _, _ = agent_for(*([f"a{n} = 1", f"b{n} = 1"] for n in range(8)))
    agent.invoke(ASK)
    assert recorded.count("a0 = 1") == 2  # Once as a step that may be ahead, and once for good.


def test_a_step_that_writes_needs_approval(run):
    answers = ["Not today.", True]
    agent, model, refunded = agent_for(f"{FIXED}\nx = 1", "print(x)", FIXED, approve=lambda plan: answers.pop(0))
    run(agent)
    assert ("Not today." in model.seen[1], "undefined-name" in model.seen[2], refunded) == (True, True, ["A-17"])


def test_the_guard_counts_for_each_conversation(run):
    run_python, refunded = repl(namespace := {})
    gate = CodeGate(Checker(CHECKER.registry, host="codeact", rubric=ONE_REFUND), run_python)
    namespace |= gate.guard(namespace)
    errors = stock.ToolErrorMiddleware(on_error=lambda error, request: str(error))
    model = Scripted(replies=[REFUND_MANY, None] * 2)
    for count in (1, 2):
        run(create_agent(model, middleware=[errors, gate]))
        assert (len(refunded), "was refused and not made" in model.seen[-1]) == (count, True)
    with pytest.raises(InputError, match="outside"):
        namespace["refund"]("A-1")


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
    (run_python, refunded), model = repl(), Scripted(replies=[FAULTY, delegate, FAULTY, None, FIXED])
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

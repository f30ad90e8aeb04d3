"""For LangChain and deepagents: middleware that gates a tool which runs code, and evidence for a rubric's grader."""

import asyncio
import inspect
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial, wraps
from itertools import takewhile
from threading import Lock
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from contractcheck.checker import Checker
from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.integrations.gate import DECLINED, Approve, Gate, require_checker
from contractcheck.integrations.policy import GateStopped, Policy
from contractcheck.report import Report

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ToolCallRequest
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import BaseTool, StructuredTool
    from langgraph.errors import GraphBubbleUp
    from langgraph.types import Command

    from contractcheck.integrations._conversation import Conversation, Fate, marked, newly_marked, read_past

__all__ = ["CodeGate", "evidence_tool"]

ToolResult = ToolMessage | Command[Any]

MOST_CONVERSATIONS = 256
# Where `HumanInTheLoopMiddleware` keeps a person's edits. The model's message stays as it was.
_EDITS = "hitl_edited_tool_calls"


class _State(AgentState[Any]):
    contractcheck_conversation: NotRequired[Annotated[str, PrivateStateAttr]]


class _Stopped(GateStopped, GraphBubbleUp):
    """Middleware that retries errors, or turns them into messages, lets this kind pass."""


class CodeGate(AgentMiddleware[Any, Any, Any]):
    """Checks the `argument` of each call of `tool` before it runs.

    A tool given as an object joins the agent through the gate, so subagents do not inherit it without one.
    The task, the earlier steps and the refusals are read from the conversation's messages.
    """

    state_schema = _State

    def __init__(
        self,
        checker: Checker,
        tool: str | BaseTool,
        *,
        argument: str = "code",
        policy: Policy | None = None,
        approve: Approve | None = None,
    ) -> None:
        self._new_gate = partial(Gate, checker, policy=policy, approve=approve)
        self._new_gate()  # Refuses what cannot be used.
        self._argument, self._tool_name = argument, tool if isinstance(tool, str) else tool.name
        self._conversations, self._lock = OrderedDict[object, Conversation](), Lock()
        self._guarded: dict[str, Any] = {}
        self._running = ContextVar[Gate]("running")
        if not isinstance(tool, str):
            _require_argument(tool, argument)
            self.tools = [tool]

    @property
    def name(self) -> str:
        """An agent takes one middleware of a name, and may have several tools that run code."""
        return f"CodeGate_{self._tool_name}"

    def guard(self, tools: Mapping[str, Any]) -> dict[str, Any]:
        """As `Gate.guard`, for the names that the code sees. A call counts for the conversation whose step makes it."""
        if not isinstance(tools, Mapping):
            raise InputError("CodeGate.guard: give a mapping from names to functions")
        wrapped = self._new_gate().guard(tools)
        self._guarded |= (own := {name: each for name, each in tools.items() if wrapped[name] is not each})
        return {**tools, **{name: self._for_running_step(name, each) for name, each in own.items()}}

    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        if "contractcheck_conversation" not in state:
            return {"contractcheck_conversation": uuid4().hex}
        fates = self._conversation(state).fates
        messages = list(newly_marked(state["messages"], self._tool_name, fates))
        fates.clear()
        return {"messages": messages} if messages else None

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        step = self._step(request)
        return step.concluded(step.early_refusal() or handler(step.sealed_request()))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        step = self._step(request)
        refusal = await asyncio.to_thread(step.early_refusal)
        return step.concluded(refusal or await handler(step.sealed_request()))

    def _step(self, request: ToolCallRequest) -> "_Step":
        known = [tool.name for tool in request.runtime.tools]
        if self._tool_name not in (request.tool_call["name"], *known):
            # With a misspelt name the gate would stand open and never say so.
            raise InputError(f"CodeGate: the agent has no tool `{self._tool_name}`; it has {names(known)}")
        conversation = self._conversation(request.state)
        conversation.blank.guard(self._guarded)
        return _Step(request, self._tool_name, self._argument, conversation, self._running)

    def _conversation(self, state: Any) -> Conversation:
        key = state.get("contractcheck_conversation") or state["messages"][0].id or object()
        with self._lock:
            self._conversations[key] = found = self._conversations.pop(key, None) or Conversation(self._new_gate())
            if len(self._conversations) > MOST_CONVERSATIONS:
                self._conversations.popitem(last=False)
        return found

    def _for_running_step(self, name: str, function: Any) -> Any:
        def call(*positional: Any, **keywords: Any) -> Any:
            if (gate := self._running.get(None)) is None:
                raise InputError(f"CodeGate: `{name}` is guarded, and was called outside the context of a step")
            return gate.guard({name: function})[name](*positional, **keywords)

        async def call_async(*positional: Any, **keywords: Any) -> Any:
            return await call(*positional, **keywords)

        return wraps(function)(call_async if inspect.iscoroutinefunction(function) else call)


@dataclass
class _Step:
    """One call of any tool. Middleware listed after the gate can still turn it into another."""

    request: ToolCallRequest
    tool_name: str
    argument: str
    conversation: Conversation
    running: ContextVar[Gate]
    # The code that the model sent, and that which may run.
    _sent: object = None
    cleared: str | None = None

    def early_refusal(self) -> ToolMessage | None:
        """Before later middleware sees the call, since that may run the code without the tool."""
        call = self.request.tool_call
        if self.request.tool is None:
            return self._refusal_of(call) if call["name"] == self.tool_name else None
        if call["name"] == self.tool_name:
            _require_argument(self.request.tool, self.argument)
        edited = self.request.state.get(_EDITS, {}).get(call["id"], call)
        return self._refusal_of(edited) if edited["name"] == self.tool_name else None

    def sealed_request(self) -> ToolCallRequest:
        def sealed(tool: Any) -> Any:
            return _Sealed(tool, self) if tool and tool.name == self.tool_name else tool

        runtime = replace(self.request.runtime, tools=list(map(sealed, self.request.runtime.tools)))
        if self.request.tool is None and self.cleared is not None:  # Later middleware brings the tool.
            self._note_run()
        return replace(self.request, tool=sealed(self.request.tool), runtime=runtime)

    def late_refusal(self, call: Any) -> ToolMessage | None:
        arguments = call.get("args", call)
        is_cleared = self.cleared is not None and arguments.get(self.argument) == self.cleared
        return None if is_cleared else self._refusal_of({"args": arguments})

    @contextmanager
    def execution(self) -> Iterator[None]:
        self._note_run()
        token = self.running.set(self.conversation.blank)
        try:
            yield
        finally:
            self.running.reset(token)

    def concluded(self, result: ToolResult) -> ToolResult:
        call_id = self.request.tool_call["id"]
        if self.cleared is not None and call_id not in self.conversation.fates and not _is_notice(result):
            self._note_run()  # Later middleware has run it, or pretends so.
        fate = self.conversation.fates.get(call_id)
        return marked(result, self.tool_name, fate) if fate and isinstance(result, ToolMessage) else result

    def _refusal_of(self, call: Mapping[str, Any]) -> ToolMessage | None:
        code, call_id = call["args"].get(self.argument), self.request.tool_call["id"]
        past = read_past(self.request.state["messages"], self.tool_name, self.argument)
        self._sent, edits = past.unanswered.get(call_id), self.request.state.get(_EDITS, {})
        ahead = [
            edits[id]["args"].get(self.argument) if id in edits else past.unanswered[id]
            for id in takewhile(lambda id: id != call_id, past.unanswered)
        ]
        try:
            feedback = self.conversation.review(code, past, [step for step in ahead if isinstance(step, str)])
        except GateStopped as stopped:
            raise _Stopped(str(stopped), stopped.report) from None
        self.cleared = code if feedback is None else None
        if feedback is None:
            return None
        refused = Fate(outcome="refused", refusals=past.refusals + 1)
        self.conversation.fates[call_id] = Fate(outcome="declined") if feedback.startswith(DECLINED) else refused
        return ToolMessage(feedback, tool_call_id=call_id, name=self.tool_name, status="error")

    def _note_run(self) -> None:
        code = self.cleared
        fate = Fate(outcome="ran") if code is None or code == self._sent else Fate(outcome="ran", code=code)
        self.conversation.fates[self.request.tool_call["id"]] = fate


@dataclass(frozen=True)
class _Sealed:
    """The tool, for no code but that which has been checked."""

    tool: BaseTool
    step: _Step

    def __getattr__(self, name: str) -> Any:
        return getattr(self.tool, name)

    def model_copy(self, **options: Any) -> "_Sealed":
        return replace(self, tool=self.tool.model_copy(**options))

    def invoke(self, call: Any, *arguments: Any, **keywords: Any) -> Any:
        if refusal := self.step.late_refusal(call):
            return refusal
        with self.step.execution():
            return self.tool.invoke(call, *arguments, **keywords)

    async def ainvoke(self, call: Any, *arguments: Any, **keywords: Any) -> Any:
        if refusal := await asyncio.to_thread(self.step.late_refusal, call):
            return refusal
        with self.step.execution():
            return await self.tool.ainvoke(call, *arguments, **keywords)


def _is_notice(result: ToolResult) -> bool:
    """An error, or what middleware marks as its own message, such as a person's answer in the tool's place."""
    return isinstance(result, ToolMessage) and (result.status == "error" or "lc_source" in result.additional_kwargs)


def _require_argument(tool: BaseTool, argument: str) -> None:
    if argument not in tool.args:
        raise InputError(f"CodeGate: `{tool.name}` has no argument `{argument}`; it has {names(tool.args)}")


def evidence_tool(checker: Checker) -> BaseTool:
    """A tool for the grader of deepagents' `RubricMiddleware`: what the analysis finds in a program."""
    require_checker(checker)

    def check_program(code: str, task: str | None = None, earlier_steps: list[str] | None = None) -> str:
        """Check Python code that calls the agent's tools against their contracts, without running it.

        Args:
            code: The whole program, or the last step of a REPL. Code that is cut off reads as a syntax error.
            task: What the user asked for.
            earlier_steps: The code of the steps that ran before it in the same REPL, in order.
        """
        session = checker.session(task)
        for step in earlier_steps or ():
            session.record(step)
        return _as_evidence(session.check(code))

    return StructuredTool.from_function(check_program, parse_docstring=True)


def _as_evidence(report: Report) -> str:
    open_items = [
        f"undecided: {item.text} ({'; '.join(item.reasons[:2])})"
        for item in report.items
        if item.verdict == "undecided"
    ]
    caveat = "A pass means that the contracts hold, not that the program does the task."
    return "\n".join(filter(None, [f"verdict: {report.verdict}. {caveat}", report.feedback(), *open_items]))

"""For LangChain and deepagents: middleware that gates a tool which runs code, and evidence for a rubric's grader."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from contractcheck.checker import Checker
from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.integrations.gate import REFUSAL, Gate, require_checker
from contractcheck.integrations.policy import Policy
from contractcheck.report import Report

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
    from langchain_core.tools import BaseTool, StructuredTool
    from langgraph.types import Command

__all__ = ["CodeGate", "evidence_tool"]

ToolResult = ToolMessage | Command[Any]


class CodeGate(AgentMiddleware[Any, Any, Any]):
    """Checks the `argument` of each call of `tool` before it runs. List it last among the middleware.

    A tool given as an object joins the agent through the gate, so subagents do not inherit it without one.
    The gate keeps nothing: the task, the earlier steps and the refusals are read from the conversation's messages.
    """

    def __init__(
        self, checker: Checker, tool: str | BaseTool, *, argument: str = "code", policy: Policy | None = None
    ) -> None:
        require_checker(checker)
        self._checker, self._argument, self._policy = checker, argument, policy
        self._tool_name = tool if isinstance(tool, str) else tool.name
        if not isinstance(tool, str):
            self._require_argument(tool)
            self.tools = [tool]

    @property
    def name(self) -> str:
        """An agent takes one middleware of a name, and may have several tools that run code."""
        return f"CodeGate_{self._tool_name}"

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        if not self._is_gated(request):
            return handler(request)
        reviewed = self._review(request)
        return reviewed if isinstance(reviewed, ToolMessage) else handler(reviewed)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        if not self._is_gated(request):
            return await handler(request)
        reviewed = await asyncio.to_thread(self._review, request)
        return reviewed if isinstance(reviewed, ToolMessage) else await handler(reviewed)

    def _is_gated(self, request: ToolCallRequest) -> bool:
        if request.tool_call["name"] == self._tool_name:
            return True
        # With a misspelt name the gate would stand open and never say so.
        known = [tool.name for tool in request.runtime.tools]
        if self._tool_name not in known:
            raise InputError(f"CodeGate: the agent has no tool `{self._tool_name}`; it has {names(known)}")
        return False

    def _require_argument(self, tool: BaseTool) -> None:
        if self._argument not in tool.args:
            raise InputError(f"CodeGate: `{tool.name}` has no argument `{self._argument}`; it has {names(tool.args)}")

    def _review(self, request: ToolCallRequest) -> ToolMessage | ToolCallRequest:
        call, tool = request.tool_call, request.tool
        if tool:
            self._require_argument(tool)
        code = cast(str, call["args"].get(self._argument))
        feedback = self._resumed(request.state["messages"], call["id"]).review(code)
        if feedback is not None:
            return ToolMessage(feedback, tool_call_id=call["id"], name=call["name"], status="error")
        return request.override(tool=cast(BaseTool, _Sealed(tool, self._argument, code))) if tool else request

    def _resumed(self, messages: Sequence[BaseMessage], call_id: str | None) -> Gate:
        """The gate as it stands after these messages."""
        gate = Gate(self._checker, policy=self._policy)
        unanswered: dict[str | None, object] = {}
        for message in messages:
            if isinstance(message, AIMessage):
                calls = [call for call in message.tool_calls if call["name"] == self._tool_name]
                unanswered = {call["id"]: call["args"].get(self._argument) for call in calls}
            elif isinstance(message, ToolMessage) and message.tool_call_id in unanswered:
                _take_step(gate, unanswered.pop(message.tool_call_id), message)
            elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
                gate.begin(message.text)
            else:
                if message.additional_kwargs.get("lc_source") == "summarization":
                    gate.define(None)  # The steps that it stands for have left their variables behind.
                gate.record("", message.text)
        # The calls of one message run side by side, so those ahead of this one may have run.
        for other_id, code in unanswered.items():
            if other_id == call_id:
                break
            if isinstance(code, str):
                gate.record(code)
        return gate


def _take_step(gate: Gate, code: object, reply: ToolMessage) -> None:
    has_failed = reply.status == "error"
    if has_failed and reply.text.startswith(REFUSAL):
        gate.refusals += 1
    elif isinstance(code, str):
        gate.refusals = 0
        gate.record(code, f"Error: {reply.text}" if has_failed else reply.text)


@dataclass(frozen=True)
class _Sealed:
    """The tool, for no code but that which was checked: middleware listed after the gate can rewrite a call."""

    tool: BaseTool
    argument: str
    code: str

    def __getattr__(self, name: str) -> Any:
        return getattr(self.tool, name)

    def invoke(self, call: Any, *arguments: Any, **keywords: Any) -> Any:
        return self.tool.invoke(self._unchanged(call), *arguments, **keywords)

    async def ainvoke(self, call: Any, *arguments: Any, **keywords: Any) -> Any:
        return await self.tool.ainvoke(self._unchanged(call), *arguments, **keywords)

    def _unchanged(self, call: Any) -> Any:
        if call.get("args", call).get(self.argument) != self.code:
            raise InputError("CodeGate: the code was changed after its check; list the gate last among the middleware")
        return call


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

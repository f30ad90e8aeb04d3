"""The gate for FastMCP's `CodeMode`, as middleware on the server."""

import asyncio
import json
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.integrations.gate import Approve, Gate
from contractcheck.integrations.guard import CallRefused
from contractcheck.integrations.policy import GateStopped, Policy
from contractcheck.registry.loading import load_registry

with needs_extra("fastmcp"):
    from fastmcp import Context
    from fastmcp.experimental.transforms.code_mode import CodeMode
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.tools import ToolResult

__all__ = ["CodeModeGate"]

MOST_SESSIONS = 256


@dataclass
class _Session:
    gate: Gate
    # The names of the tools that its code may call.
    names: frozenset[str] = frozenset()
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class _Step:
    session: _Session
    refused_call: CallRefused | None = None


class _Blocked(Exception):
    """Its text is for the model. It goes back as a result, which other middleware neither masks nor retries."""


class CodeModeGate(Middleware):  # type: ignore[misc,unused-ignore]
    """Checks the code of each `execute` call before it runs, and guards the calls that it makes.

    `session` says which requests belong together. `checker_options` are those of `Checker`, but for the registry and
    the host, which come from the server.
    """

    def __init__(
        self,
        policy: Policy | None = None,
        *,
        approve: Approve | None = None,
        session: Callable[[Context], Hashable] = lambda context: context.session_id,
        **checker_options: Any,
    ) -> None:
        if policy and policy.on_limit == "ask":
            raise InputError("CodeModeGate: a server has no terminal to ask at; give `on_limit` a function")
        self._policy, self._approve, self._session_key = policy, approve, session
        self._sessions = OrderedDict[Hashable, _Session]()
        self._running = ContextVar[_Step]("running")

        @lru_cache(maxsize=16)
        def checker_for(catalog: str) -> Checker:
            return Checker(load_registry(json.loads(catalog)), host="fastmcp", **checker_options)

        self._checker_for = checker_for

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        try:
            return await self._gated(context, call_next)
        except _Blocked as blocked:
            return ToolResult(str(blocked), is_error=True)

    async def _gated(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        name, arguments, request = context.message.name, context.message.arguments or {}, context.fastmcp_context
        if (running := self._running.get(None)) and name in running.session.names:
            return await self._guarded(running, context, call_next)
        if request is None:
            raise _Blocked("CodeModeGate: the call has no context, so it cannot be checked")
        code_mode, is_execute = await _code_mode_of(request, name)
        catalog = await code_mode.get_tool_catalog(request)
        if not is_execute and name not in (tool.name for tool in catalog):
            return await call_next(context)
        # A client can also call a tool that code mode hides. That is a step of one line.
        code = arguments.get("code") if is_execute else f"return await call_tool({name!r}, {arguments!r})"
        try:
            session = await self._reviewed(request, catalog, code)
        except InputError as error:
            raise _Blocked(f"CodeModeGate: nothing was run, since the check cannot be set up: {error}") from error
        step, output = _Step(session), "Error: the step was interrupted"
        token = self._running.set(step)
        try:
            result = await (call_next(context) if is_execute else self._guarded(step, context, call_next))
            output = "Error: " * result.is_error + "\n".join(getattr(part, "text", "") for part in result.content)
            return result
        except Exception as error:
            output = f"Error: {error}"
            if step.refused_call and is_execute:  # The server may have masked it.
                raise _Blocked(str(step.refused_call)) from error
            raise
        finally:
            self._running.reset(token)
            session.gate.record(str(code), output)

    async def _reviewed(self, request: Context, catalog: Any, code: Any) -> _Session:
        """Raises `_Blocked` with the feedback, unless the code may run."""
        tools = [tool.to_mcp_tool().model_dump(mode="json", by_alias=True, exclude_none=True) for tool in catalog]
        checker = await asyncio.to_thread(self._checker_for, json.dumps(tools))
        key = self._session_key(request)
        session = self._sessions.pop(key, None) or _Session(Gate(checker, policy=self._policy, approve=self._approve))
        self._sessions[key] = session
        if len(self._sessions) > MOST_SESSIONS:
            self._sessions.popitem(last=False)
        async with session.lock:
            if session.gate.checker is not checker:
                session.gate.checker = checker
            session.names = frozenset(tool.name for tool in catalog)
            session.gate.guard_by_hook(session.names)
            try:
                feedback = await asyncio.to_thread(session.gate.review, code)
            except GateStopped as stopped:
                feedback = f"This code was not run. Do not try again: the check has {stopped}"
        if feedback is not None:
            raise _Blocked(feedback)
        return session

    async def _guarded(
        self, step: _Step, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        session = step.session
        try:
            with session.gate.guard_by_hook(session.names)(context.message.name, context.message.arguments or {}):
                if (result := await call_next(context)).is_error:
                    raise _Failed
        except CallRefused as refusal:
            step.refused_call = refusal
            raise _Blocked(str(refusal)) from None
        except _Failed:
            pass
        return result


class _Failed(Exception):
    """Tells the guard that a call which gave a result has not succeeded."""


async def _code_mode_of(request: Context, name: str) -> tuple[CodeMode, bool]:
    """The server's code mode, and whether `name` is its `execute`, which a later transform may have renamed."""
    found = [each for each in _transforms_of(request.fastmcp) if isinstance(each, CodeMode)]
    if len(found) != 1:
        raise _Blocked(f"CodeModeGate: the server must have one `CodeMode` transform, and has {len(found)}")
    [code_mode] = found
    tool = await request.fastmcp.get_tool(name)
    while parent := getattr(tool, "parent_tool", None):
        tool = parent
    execute = (await code_mode.transform_tools([]))[-1]
    return code_mode, getattr(tool, "fn", None) is execute.fn  # type: ignore[attr-defined,unused-ignore]


def _transforms_of(provider: Any) -> Iterator[object]:
    yield from provider.transforms
    for each in getattr(provider, "providers", ()):
        yield from _transforms_of(each)

"""Stands between a running step and its tools, and refuses the calls that break a rubric's items."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from threading import Lock
from typing import Any

from contractcheck.annotations import signature_of
from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.integrations.limits import Call, Limit, Tally, limits_of
from contractcheck.registry.tool import Tool
from contractcheck.report import Report
from contractcheck.shapes.shape import Record, Unknown


class CallRefused(RuntimeError):
    """A guard has refused a call of `tool`, which was not made, because it would break the rubric's `item`."""

    def __init__(self, message: str, tool: str, item: str) -> None:
        super().__init__(message, tool, item)
        self.tool, self.item = tool, item

    def __str__(self) -> str:
        return str(self.args[0])


class Guard:
    """What it has seen lasts through a session, also when the checker is replaced. Threads may share it."""

    def __init__(self, checker: Callable[[], Checker], on_refusal: Callable[[CallRefused, Call], None]) -> None:
        self._checker, self._on_refusal = checker, on_refusal
        self._compiled: tuple[Checker | None, list[Limit]] = None, []
        self._tally, self._lock = Tally(), Lock()
        # The names whose calls all come here.
        self.names: set[str] = set()
        # The items that the analysis has settled for every step so far; None before the first.
        self._settled: set[str] | None = None
        self._let_through: set[str] = set()
        self._steps: set[str] = set()

    @property
    def limits(self) -> list[Limit]:
        if self._compiled[0] is not (checker := self._checker()):
            self._compiled = checker, list(limits_of(checker))
        return self._compiled[1]

    def sees_all_of(self, tools: Iterable[Tool]) -> bool:
        registry, host = self._checker().registry, self._checker().options.host
        if not self.names:
            return False
        if host.dispatchers and not host.has_global_tools and self.names.issuperset(host.dispatchers):
            return True
        return set(tools) <= set(map(registry.get, self.names))

    def enforced_items(self, past_steps: Iterable[str]) -> frozenset[str]:
        """Those that need not block a step. A count is lost if one of the past steps ran without this guard."""
        can_count = self._steps.issuperset(past_steps)
        whole = (each for each in self.limits if each.is_whole and (can_count or not each.is_count))
        return frozenset(each.id for each in whole if self.sees_all_of([*each.tools, *each.witnesses]))

    def step_runs(self, report: Report) -> None:
        """A grader's pass settles nothing. An item that fails here has been waved through."""
        if self.names:
            self._steps.add(report.code)
        passed = {each.id for each in report.items if each.verdict == "pass" and each.decided_by == "static"}
        failed = {each.id for each in report.items if each.verdict == "fail"}
        self._settled = passed | failed if self._settled is None else self._settled & (passed | failed)
        self._let_through = failed

    def wrapped(self, name: str, function: Any) -> Any:
        checker = self._checker()
        if not checker.registry.get(name) and name not in checker.options.host.dispatchers:
            return function
        if not callable(function):
            raise InputError(f"guard: `{name}` is a `{type(function).__name__}`, which cannot be called")
        self.names.add(name)

        def guarded(*positional: Any, **keywords: Any) -> Any:
            calls = self._admitted(name, positional, keywords, function)
            result = function(*positional, **keywords)
            if inspect.iscoroutine(result):
                return self._awaited(result, calls)
            self._returned(calls)
            return result

        async def guarded_async(*positional: Any, **keywords: Any) -> Any:
            calls = self._admitted(name, positional, keywords, function)
            return await self._awaited(function(*positional, **keywords), calls)

        return wraps(function)(guarded_async if inspect.iscoroutinefunction(function) else guarded)

    @contextmanager
    def calling(self, name: str, arguments: Mapping[str, Any]) -> Iterator[None]:
        calls = self._admitted(name, (), arguments, None)
        yield
        self._returned(calls)

    async def _awaited(self, coroutine: Any, calls: list[Call]) -> Any:
        result = await coroutine
        self._returned(calls)
        return result

    def _admitted(self, name: str, positional: Sequence[Any], keywords: Mapping[str, Any], function: Any) -> list[Call]:
        calls = list(self._calls(name, positional, keywords, function))
        with self._lock:
            for call, limit in ((call, limit) for call in calls for limit in self.limits if self._enforces(limit)):
                if objection := limit.objection(call, self._tally):
                    refusal = CallRefused(
                        f"This call of `{call.tool.python_name}` was refused and not made: {objection}. "
                        f"The rule: {limit.text} Calls before this one have taken effect, so do not repeat them.",
                        call.tool.name,
                        limit.id,
                    )
                    self._on_refusal(refusal, call)
                    raise refusal
            for call, limit in ((call, limit) for call in calls for limit in self.limits):
                limit.note_start(call, self._tally)
        return calls

    def _returned(self, calls: list[Call]) -> None:
        with self._lock:
            for call, limit in ((call, limit) for call in calls for limit in self.limits):
                limit.note_return(call, self._tally)

    def _enforces(self, limit: Limit) -> bool:
        # Steps that are checked side by side may each keep to a count that they exceed together.
        is_open = limit.is_count or limit.id not in (self._settled or ())
        return is_open and limit.id not in self._let_through and self.sees_all_of(limit.witnesses)

    def _calls(
        self, name: str, positional: Sequence[Any], keywords: Mapping[str, Any], function: Any
    ) -> Iterator[Call]:
        """The call itself; or the one that a dispatcher makes; or a router's and the one that it makes."""
        checker = self._checker()
        if tool := checker.registry.get(name):
            yield (call := Call(tool, _bound(tool, positional, keywords, function, checker.options.host.arguments)))
            if not tool.routes_by:
                return
            positional, keywords = [call.arguments.get(each.name) for each in tool.routes_by], {}
        elif name not in checker.options.host.dispatchers:
            return
        with suppress(TypeError, ValueError):  # The tool's name may be passed by keyword.
            if not positional:
                bound = signature_of(function).bind(**keywords)
                positional, keywords = bound.args, bound.kwargs
        if positional and isinstance(positional[0], str) and checker.registry.get(positional[0]):
            holders = [each for each in positional[1:2] if isinstance(each, Mapping)]
            if not holders and len(keywords) == 1 and not keywords.keys() & _keywords_of(checker, positional[0]):
                holders = [each for each in keywords.values() if isinstance(each, Mapping)]
            yield from self._calls(positional[0], (), {**keywords, **(holders[0] if holders else {})}, None)


def _keywords_of(checker: Checker, name: str) -> Iterable[str]:
    return tool.by_keyword if (tool := checker.registry.get(name)) else ()


def _bound(
    tool: Tool, positional: Sequence[Any], keywords: Mapping[str, Any], function: Any, style: str | None
) -> dict[str, Any]:
    """By parameter name, with the defaults of what is left out."""
    own = _own_parameters(function)
    if len(positional) == 1 and not keywords and _holds_arguments(tool, positional[0], style):
        keywords, positional = positional[0], []
    places = [each.name for each in own if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    if not places or not set(places) <= tool.by_keyword.keys():
        places = [each.name for each in tool.parameters if each.takes_position]
    given = {each.name: defaults[0] for each in tool.parameters if (defaults := each.schema.values_of("default"))}
    given |= {each.name: each.default for each in own if each.default is not each.empty and each.name in places}
    given |= {each.name: list(positional[len(places) :]) for each in tool.parameters if each.is_variadic}
    given |= dict(zip(places, positional, strict=False)) | dict(keywords)
    return {each.name if (each := tool.by_keyword.get(key)) else key: value for key, value in given.items()}


def _own_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(signature_of(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _holds_arguments(tool: Tool, value: object, style: str | None) -> bool:
    """Whether a lone dict is all the arguments, and not the value of the first."""
    if not isinstance(value, Mapping) or not tool.by_keyword:
        return False
    takes_dict = any(isinstance(shape, Record | Unknown) for shape in tool.parameters[0].schema.shapes)
    return style == "dict" or not takes_dict or (bool(value) and value.keys() <= tool.by_keyword.keys())

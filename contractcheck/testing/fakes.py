"""Stand-ins for a registry's tools: they validate their arguments, record the call, and act on nothing."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from contractcheck.errors import InputError
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.testing.binding import bound_arguments, refuse_breaches
from contractcheck.testing.values.conforming import conforming


@dataclass(frozen=True)
class Call:
    tool: str
    # By parameter name, however they were passed.
    arguments: dict[str, Any]
    result: Any


class FakeTools(Mapping[str, Any]):
    """Maps the names that a program uses to functions, so `exec(code, dict(tools))` runs it.

    A wrong signature raises `TypeError`, and an argument that breaks its schema or a declared contract `ValueError`.
    """

    def __init__(
        self, registry: Registry, host: Host, output: Callable[[Tool], Any], awaited: Collection[Tool] = ()
    ) -> None:
        require_fakes_for(host)
        self._registry, self._host, self._output, self._awaited = registry, host, output, awaited
        self.calls: list[Call] = []
        # Why each call was refused, also where the program caught the exception.
        self.refusals: list[str] = []

    def __getitem__(self, name: str) -> Any:
        if name in self._host.dispatchers:
            return _coroutine_function(self._dispatch) if self._host.async_tools else self._dispatch
        if tool := self._registry.get(name):
            return self._function(tool)
        if not self._registry.is_namespace(name):
            raise KeyError(name)
        inside = [
            tool.python_name[len(name) + 1 :] for tool in self._registry if tool.python_name.startswith(f"{name}.")
        ]
        return SimpleNamespace(**{member: self[f"{name}.{member}"] for member in map(_first_part, inside)})

    def __iter__(self) -> Iterator[str]:
        tools = self._registry if self._host.has_global_tools else ()
        spellings = [(_first_part(tool.python_name), tool.python_name.replace(".", "_")) for tool in tools]
        return iter(dict.fromkeys([*self._host.dispatchers, *(name for pair in spellings for name in pair)]))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return f"<FakeTools after {self.calls}>"

    def _function(self, tool: Tool) -> Callable[..., Any]:
        def function(*positional: Any, **keywords: Any) -> Any:
            return self._call(tool, positional, keywords)

        fake = _coroutine_function(function) if is_async(tool, self._host) or tool in self._awaited else function
        fake.__name__, fake.__doc__ = tool.python_name, tool.description
        return fake

    def _dispatch(self, tool_name: str, params: Mapping[str, Any] | None = None, **keywords: Any) -> Any:
        tool = self._registry.get(tool_name)
        if tool is None:
            raise NameError(f"there is no tool {tool_name!r}")
        return self._call(tool, (), {**(params or {}), **keywords})

    def _call(self, tool: Tool, positional: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        try:
            arguments = bound_arguments(tool, self._host, positional, keywords)
            refuse_breaches(self._registry.clauses(tool), arguments)
        except (TypeError, ValueError) as error:
            self.refusals.append(f"{tool.python_name}() {error}")
            raise type(error)(self.refusals[-1]) from None
        result = conforming(self._output(tool), tool, self._registry.clauses(tool), arguments)
        with suppress(TypeError):  # What cannot be copied, such as a generator, is recorded as it is.
            arguments = deepcopy(arguments)
        self.calls.append(Call(tool.name, arguments, deepcopy(result)))
        if is_unwrapped(tool, self._host):
            return result.get("result") if isinstance(result, dict) else result
        return (
            json.dumps(result, default=vars)
            if is_serialised(tool, self._host) and not isinstance(result, str)
            else result
        )


def has_fakes(host: Host) -> bool:
    is_reached = not any("." in each for each in host.dispatchers) and (host.has_global_tools or bool(host.dispatchers))
    return is_reached and host.results not in ("pair", "mcp") and host.fields in (None, "keys")


def require_fakes_for(host: Host) -> None:
    if not has_fakes(host):
        raise InputError(
            "host: tools are faked only as global functions or behind a plain dispatcher, with results as dicts or "
            "text; this host has them in a module or a client, or gives pairs or objects"
        )


def is_async(tool: Tool, host: Host) -> bool:
    return bool(tool.is_async if host.async_tools is None else host.async_tools)


def is_serialised(tool: Tool, host: Host) -> bool:
    """Whether the host hands the result over as text. A Python signature says by itself what the program gets."""
    return host.results == "text" and tool.is_async is None


def is_unwrapped(tool: Tool, host: Host) -> bool:
    """Whether the host takes the result out of a lone `result` field."""
    return host.results == "unwrapped" and tool.is_async is None and tool.wrapped_output is not None


def _first_part(name: str) -> str:
    return name.partition(".")[0]


def _coroutine_function(function: Callable[..., Any]) -> Callable[..., Any]:
    async def awaited(*positional: Any, **keywords: Any) -> Any:
        return function(*positional, **keywords)

    return awaited

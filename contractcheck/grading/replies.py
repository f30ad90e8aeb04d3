"""Gets a usable JSON reply from a model: answers its tool calls, and asks once more if it cannot be used."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from contractcheck.errors import ModelError
from contractcheck.models.model import Exchange, Model, Reply, Request, ToolUse, Usage

ATTEMPTS = 2

T = TypeVar("T")


class UnusableReply(Exception):
    pass


@dataclass(frozen=True)
class Answer(Generic[T]):
    """What was read from the reply, or why nothing could be; and what it cost either way."""

    usage: Usage
    value: T | None = None
    error: str | None = None


def ask(
    model: Model,
    request: Request,
    read: Callable[[str], T],
    run_tool: Callable[[ToolUse], str] | None = None,
    most_tool_calls: int = 0,
) -> Answer[T]:
    usage, fault, calls_left = Usage(), "", most_tool_calls
    request = replace(request, accepts=lambda reply: bool(reply.tool_uses) or _is_readable(read, reply))
    for _ in range(ATTEMPTS):
        try:
            while True:
                reply = model.complete(request)
                usage += reply.usage
                if reply.fault or not reply.tool_uses:
                    break
                if run_tool is None or calls_left <= 0:
                    raise UnusableReply("it asks for a tool when it must answer")
                results = [
                    run_tool(use) if at < calls_left else "No tool calls are left."
                    for at, use in enumerate(reply.tool_uses)
                ]
                calls_left -= len(results)
                request = replace(
                    request,
                    exchanges=(*request.exchanges, Exchange(reply, tuple(results))),
                    may_use_tools=calls_left > 0,
                )
            if reply.fault:
                raise UnusableReply(reply.fault)
            return Answer(usage, read(reply.text))
        except UnusableReply as error:
            fault = str(error)
            request = replace(request, prompt=f"{request.prompt}\n\nYour last reply could not be used: {fault}.")
        except ModelError as error:  # The client has already retried what is worth retrying.
            return Answer(usage, error=str(error))
    return Answer(usage, error=fault)


def _is_readable(read: Callable[[str], object], reply: Reply) -> bool:
    try:
        read(reply.text)
    except UnusableReply:
        return False
    return True


def the_object_with(key: str, text: str) -> Mapping[str, Any]:
    """A server that ignores structured output may put prose or a fence around the JSON."""
    found = [each for each in _objects_in(text) if key in each]
    if len(found) != 1 or not isinstance(found[0][key], list):
        raise UnusableReply(f"the reply does not hold exactly one JSON object with a list of `{key}`")
    return found[0]


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    decoder, start = json.JSONDecoder(), text.find("{")
    while start >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield found
        start = text.find("{", end)

"""Gets a usable JSON reply from a model: answers its tool calls, and asks once more if it cannot be used."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from contractcheck.errors import ModelError
from contractcheck.models.model import Exchange, Model, Reply, Request, ToolUse, Usage

ATTEMPTS = 2
_LONGEST_QUOTED_REPLY = 20_000
# Reporting a broken object takes time in proportion to its offset.
_MOST_BROKEN_OBJECTS = 500

# How a model's reasoning is marked when its server does not take it out of the text.
_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"<{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis"
_CLOSES = rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final(?:<\|message\|>)?"
_LEADING_THOUGHT = re.compile(rf"\s*+(?:{_OPENS}).*?(?:{_CLOSES}|\Z)\s*", re.IGNORECASE | re.DOTALL)
_THOUGHT_MARK = re.compile(rf"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})", re.IGNORECASE)
_MARK = re.compile(rf'{_THOUGHT_MARK.pattern}|\{{\s*+"', re.IGNORECASE)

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
            return Answer(usage, read(_answer_in(reply)))
        except UnusableReply as error:
            fault = str(error)
            request = _corrected(request, reply, f"Your last reply could not be used: {fault}.")
        except ModelError as error:  # The client has already retried what is worth retrying.
            return Answer(usage, error=str(error))
    return Answer(usage, error=fault)


def _corrected(request: Request, reply: Reply, remark: str) -> Request:
    """A further turn: earlier ones must not change, since a model's thinking is signed together with them."""
    if reply.raw is None and not request.exchanges:  # A user's own model may read nothing but the prompt.
        turns = (*request.turns[:-1], *(f"{last}\n\n{remark}" for last in request.turns[-1:]))
        return replace(request, prompt=f"{request.prompt}\n\n{remark}", turns=turns)
    # An API takes back neither an empty turn, nor half a block, nor a call without its result.
    is_whole = not reply.fault and not reply.tool_uses and 0 < len(reply.text.strip()) <= _LONGEST_QUOTED_REPLY
    said = reply if is_whole else Reply("(no usable reply)", Usage())
    return replace(request, exchanges=(*request.exchanges, Exchange(said, (), remark)))


def _answer_in(reply: Reply) -> str:
    thought = _LEADING_THOUGHT.match(reply.text)
    if thought and thought.end() == len(reply.text):
        raise UnusableReply("the reply holds reasoning and no answer")
    return reply.text[thought.end() :] if thought else reply.text


def _is_readable(read: Callable[[str], object], reply: Reply) -> bool:
    try:
        read(_answer_in(reply))
    except UnusableReply:
        return False
    return True


def the_object_with(key: str, text: str) -> Mapping[str, Any]:
    """A server that ignores structured output may put prose or a fence around the JSON."""
    found = _objects_with(key, text)
    if len(found) != 1 or not isinstance(found[0].get(key), list):
        raise UnusableReply(f"the reply does not hold exactly one JSON object with a list of `{key}`")
    return found[0]


def _objects_with(key: str, text: str) -> list[dict[str, Any]]:
    """Those that follow the reasoning. A broken one that would have replaced an earlier one is given as empty."""
    decoder, offset, broken, is_thinking = json.JSONDecoder(), 0, 0, False
    found: list[dict[str, Any]] = []
    while mark := _MARK.search(text, offset):
        offset = mark.end()
        if mark["opens"] or mark["closes"]:  # Some servers drop the opening tag.
            found, is_thinking = [], bool(mark["opens"])
            continue
        try:
            each, offset = decoder.raw_decode(text, mark.start())
            found += [each] if key in each else []
        except json.JSONDecodeError as error:
            if (broken := broken + 1) > _MOST_BROKEN_OBJECTS:
                return []
            # What lies inside a broken object is no answer.
            thought = _THOUGHT_MARK.search(text, offset, error.pos)
            offset = thought.start() if thought else max(offset, error.pos)
            found += [{}] if found and f'"{key}"' in text[mark.start() : offset] else []
        except (ValueError, RecursionError):
            return []
    return [] if is_thinking else found

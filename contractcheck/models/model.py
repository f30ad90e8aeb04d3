"""What the grader and the repair loop need from a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls, self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )


@dataclass(frozen=True)
class ToolOffer:
    """A tool that the model may ask to have called."""

    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(frozen=True)
class ToolUse:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    # Why the reply must not be used: it was cut off or refused.
    fault: str | None = None
    tool_uses: tuple[ToolUse, ...] = ()
    # The reply in its API's own JSON, for the client to send back in a later turn.
    raw: Any = None


@dataclass(frozen=True)
class Exchange:
    """A reply, and the answer to it: what each tool that it asked for gave, or a remark on what was wrong with it."""

    reply: Reply
    results: tuple[str, ...]
    remark: str = ""


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    # The JSON Schema that the reply should follow, if it is to be JSON.
    schema: dict[str, Any] | None = None
    # Text that precedes the prompt and is the same over many requests, so that a server can cache it: the tools.
    context: str = ""
    tools: tuple[ToolOffer, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    # False once the model must answer; the tools stay declared, since the exchanges name them.
    may_use_tools: bool = True
    # Whether the asker can use a reply. A cache keeps no other.
    accepts: Callable[[Reply], bool] = field(default=lambda _: True, compare=False, repr=False)
    # What `context` and `prompt` say, as a conversation to send in their place. The user speaks first and last.
    turns: tuple[str, ...] = ()
    # Tells apart the requests that are alike and are to be sampled anew.
    sample: int = 0


class Model(Protocol):
    def complete(self, request: Request) -> Reply:
        """Raises `ModelError` when no reply can be had."""


class AsyncModel(Protocol):
    async def acomplete(self, request: Request) -> Reply:
        """Raises `ModelError` when no reply can be had."""

"""What the grader and the repair loop need from a model."""

from dataclasses import dataclass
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
class Request:
    system: str
    prompt: str
    # The JSON Schema that the reply should follow, if it is to be JSON.
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    # Why the text must not be used: it was cut off or refused.
    fault: str | None = None


class Model(Protocol):
    def complete(self, request: Request) -> Reply:
        """Raises `ModelError` when no reply can be had."""

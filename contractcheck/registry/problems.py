"""What is wrong with a registry, or missing from it, as found while reading."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from contractcheck.errors import InputError

ProblemKind = Literal[
    "invalid-tool",
    "invalid-schema",
    "invalid-contract",
    "name-collision",
    "unknown-keyword",
    "remote-ref",
    "contradicting-signature",
    "left-out",
]


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    # Empty where the problem is no one tool's.
    tool: str
    message: str
    # Whether `load_registry` refuses the registry for it.
    is_fatal: bool = False
    # Whether it is a slip of the author's, as against something valid that is not understood.
    is_slip: bool = False

    @property
    def deserves_warning(self) -> bool:
        return self.is_slip or self.kind == "left-out"


Reporter = Callable[[Problem], None]


def refuse_if_fatal(problem: Problem) -> None:
    if problem.is_fatal:
        raise InputError(problem.message)

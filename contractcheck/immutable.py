"""Small values that a check makes by the hundred."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(*, eq: bool = True) -> Callable[[type[T]], type[T]]:
    """A dataclass that only the type checker keeps frozen.

    One that is frozen at run time is several times slower to make, and a named tuple is slower to make and to read.
    """
    return dataclass(slots=True, eq=eq, unsafe_hash=eq)

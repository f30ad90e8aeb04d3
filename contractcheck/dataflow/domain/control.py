"""Under which conditions a point of the program is reached, and how often."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from contractcheck.dataflow.domain.provenance import Output
from contractcheck.immutable import immutable
from contractcheck.program.source import Site

# At most so many; at most as many as a list or a mapping in a result has elements; or not known.
Count = int | Output | None


@immutable(eq=False)
class Condition:
    """A test that came out as `holds`. Paths share what they have in common, so a branch costs the same anywhere."""

    site: Site
    holds: bool
    outer: "Condition | None"
    depth: int


def within(outer: Condition | None, site: Site, holds: bool) -> Condition:
    return Condition(site, holds, outer, outer.depth + 1 if outer else 1)


def in_common(left: Condition | None, right: Condition | None) -> Condition | None:
    while left and right and left is not right:
        left, right = (left.outer, right) if left.depth > right.depth else (left, right.outer)
    return left and right


class Bound(NamedTuple):
    """How often a call can run: `times`, for each element of each of `per`. `times` is None if there is no bound."""

    times: int | None = 1
    per: tuple[Output, ...] = ()

    @classmethod
    def of(cls, counts: Iterable[Count]) -> "Bound":
        """For loops within each other that run so many times."""
        if not (given := list(counts)):
            return _ONCE
        if None in given:
            return cls(None)
        times = prod(count for count in given if isinstance(count, int))
        return cls(times, tuple(count for count in given if isinstance(count, Output)))


_ONCE = Bound()

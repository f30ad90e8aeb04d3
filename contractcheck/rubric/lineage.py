"""All that a value goes back to, through every tool on the way."""

from collections.abc import Iterable
from dataclasses import dataclass

from contractcheck.dataflow.domain.provenance import Opaque, Origin, Output, ProgramLiteral, Taint
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.rule import Facts


@dataclass(frozen=True)
class Lineage:
    # What the value is made of, and that together with whatever chose it.
    data: frozenset[Origin]
    influences: frozenset[Origin]
    # Why something may be missing from these.
    doubt: str | None

    @property
    def literals(self) -> list[object]:
        return [origin.value for origin in self.influences if isinstance(origin, ProgramLiteral)]


def calls_of(facts: Facts) -> list[ToolCall]:
    """Those of earlier steps too."""
    return [*facts.history.by_invocation.values(), *facts.calls]


def lineage_of(facts: Facts, value: Snapshot, control: Iterable[Origin] = ()) -> Lineage:
    provenance = value.provenance
    data = _closure(facts, provenance.origins, with_control=False)
    influences = _closure(facts, {*provenance.influences, *control}, with_control=True)
    reasons = sorted(origin.reason for origin in influences if isinstance(origin, Opaque))
    doubt = reasons[0] if reasons else blind_spot(facts)
    if any(isinstance(origin, Taint) for origin in data):
        doubt = "it comes from an operation that fails"
    if facts.history.steps and any(isinstance(origin, ProgramLiteral) for origin in influences):
        doubt = doubt or "it may be retyped from what an earlier step printed"
    return Lineage(data, influences, doubt)


def blind_spot(facts: Facts) -> str | None:
    return "not all of the program's calls are known" if facts.is_incomplete else None


def still_to_come(facts: Facts) -> str | None:
    """Why something that the program lacks cannot be held against it."""
    if facts.analysis.has_cut_recursion:
        return "a recursion is not followed to its end"
    return blind_spot(facts) or (None if facts.analysis.is_finished else "a later step may still do it")


def _closure(facts: Facts, start: Iterable[Origin], with_control: bool) -> frozenset[Origin]:
    found, visited = set(start), set()
    pending = list(found)
    while pending:
        origin = pending.pop()
        if not isinstance(origin, Output) or origin.call in visited:
            continue
        visited.add(origin.call)
        for call in facts.calls_at(origin.call):
            parts = [each.value.provenance for each in call.arguments]
            inputs = {o for part in parts for o in (part.influences if with_control else part.origins)}
            inputs |= call.control if with_control else set()
            pending += inputs - found
            found |= inputs
    return frozenset(found)

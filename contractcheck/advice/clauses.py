"""Outcomes for the rules that hold a program to clauses: only a declared one gives an error, or leaves an item open."""

from collections.abc import Iterable, Iterator

from contractcheck.dataflow.domain.provenance import Caught, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.registry.clauses import OUTPUTS, Clause, general
from contractcheck.rule import Facts, Outcome, failed, undecided, warned
from contractcheck.rule.outcomes import Place
from contractcheck.rule.remedies import Help
from contractcheck.shapes.paths import Path
from contractcheck.shapes.shape import Const


def broken(
    clause: Clause,
    at: Place,
    message: str,
    *,
    help: Help,
    label: str = "",
    before: Iterable[Step] = (),
    after: Iterable[Step] = (),
    is_sure: bool = True,
) -> Outcome:
    report = failed if clause.basis.is_declared and is_sure else warned
    notes = [] if clause.basis.is_declared else [clause.basis.note]
    return report(at, message, help=help, label=label, before=before, after=after, notes=notes)


def left_open(clause: Clause, at: Place, because: str) -> Iterator[Outcome]:
    if clause.basis.is_declared:
        yield undecided(at, because)


def argument_for(call: ToolCall, parameter: object) -> Argument | None:
    return next((each for each in call.arguments if each.parameter and each.parameter.name == parameter), None)


def values_at(value: Snapshot, path: Path) -> Iterator[Snapshot]:
    """A part that came whole from a tool is followed into by its provenance."""
    for at, part in value.parts():
        if general(at)[: len(path)] == path[: len(at)] and any(s.python_type is not type(None) for s in part.shapes):
            yield part.below(path[len(at) :])


def values_for(call: ToolCall, clause: Clause) -> Iterator[tuple[Argument, Snapshot]]:
    """What the call passes at the clause's place, unless it already breaks the schema."""
    for each in call.arguments:
        if each.parameter and each.parameter.name == clause.path[0] and each.fit and not each.fit.fails:
            yield from ((each, value) for value in values_at(each.value, clause.path[1:]))


def said_of(facts: Facts, value: Snapshot, key: str) -> Clause | None:
    """The clause on a value that is a part of a result, unchanged."""
    provenance = value.provenance
    outputs = provenance.outputs if provenance.copied else []
    if not outputs or key not in facts.registry.clauses(outputs[0].call.tool).keys:
        return None
    found = [facts.registry.clauses(each.call.tool).at(OUTPUTS, each.path, key) for each in outputs]
    return found[0] if len(outputs) == len(provenance.origins) and len(set(found)) == 1 else None


def constants_of(value: Snapshot) -> list[object]:
    """All that a value may be, if each is known; otherwise nothing."""
    constants = [shape.value for shape in value.shapes if isinstance(shape, Const)]
    return constants if len(constants) == len(value.shapes) else []


def is_fallback_for(other: ToolCall, call: ToolCall) -> bool:
    """Whether `other` may run because `call` raised: in its handler, or in a further round of the same `try`."""
    is_handling = any(isinstance(each, Caught) and each.call is call.invocation for each in other.control)
    return is_handling or (
        other.site is call.site and any(loop.span < call.in_try[-1].site.span for loop in call.loops)
    )

"""Loops that search a result's keys, as `for key, value in record.items() if "price" in key` does.

A test is tried on each key, so that only the fields which pass it go on. One that no key passes is a guess that misses.
"""

from collections.abc import Callable
from typing import NamedTuple

from contractcheck.dataflow.domain.callables import Callee, Library
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import Absence, Output, ProgramLiteral, Provenance, derived
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.domain.state import Context, Variable
from contractcheck.dataflow.domain.values import MAX_CONSTANTS, NOTHING, Value, constant
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.engine.recorder import Recorder
from contractcheck.dataflow.facts import FieldRead
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.failures import foresee
from contractcheck.dataflow.python.names import peek, variable_named
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import Const, Record, Shape


class KeySearch(NamedTuple):
    """How a test comes out for each key that a loop's variable may hold."""

    variable: Variable
    outcomes: dict[Shape, bool | None]
    provenance: Provenance


def note_keys(m: Machine, target: n.Expression) -> None:
    """After a loop has bound its target: remember a variable that holds a record's keys, and the one for its values."""
    names = syntax.plain_targets(target)
    if len(names) in (1, 2) and _record_behind(peek(m, names[0].name) or NOTHING):
        key, *value = (variable_named(m, each.name) for each in names)
        m.notes.key_variables[key] = value[0] if value else None


def _record_behind(keys: Value) -> Output | None:
    """If these hold all the keys of a record, or of several: the last of those."""
    if keys.provenance.copied or not 0 < len(keys.shapes) <= MAX_CONSTANTS or type(keys.shapes[0]) is not Const:
        return None
    records = [
        (each, shape) for each in keys.provenance.outputs for shape in each.declared if isinstance(shape, Record)
    ]
    fields = {Const(key) for _, shape in records for key in shape.fields}
    return records[-1][0] if fields and fields <= set(keys.shapes) else None


def fields_named(keys: Value) -> list[Output]:
    """The fields whose keys a search has come up with."""
    names = {shape.value for shape in keys.shapes if isinstance(shape, Const) and isinstance(shape.value, str)}
    records = (
        (each, shape) for each in keys.provenance.outputs for shape in each.declared if isinstance(shape, Record)
    )
    return [record.below(name) for record, shape in records for name in names.intersection(shape.fields)]


def searched(m: Machine, test: n.Expression, outcome_of: Callable[[Machine, Value], bool | None]) -> KeySearch | None:
    """None unless the test looks at a loop's key, and can be repeated without an effect."""
    variables = [variable_named(m, name) for name in n.names_in(test)]
    found = [each for each in variables if each in m.notes.key_variables]
    if len(found) != 1 or not (keys := m.state.get(found[0])) or not _is_repeatable(m, test, variables):
        return None
    if not all(isinstance(shape, Const) for shape in keys.shapes):
        return None
    kept, outcomes, values = (m.state, m.recorder, m.context, m.journals), {}, []
    for shape in keys.shapes:
        m.state, m.recorder, m.context, m.journals = kept[0].copy(), Recorder(), Context(), [[]]
        m.state.cells[found[0]] = keys.narrowed([shape])
        try:
            values.append(m.evaluate(test))
            outcomes[shape] = outcome_of(m, values[-1])
        finally:
            m.state, m.recorder, m.context, m.journals = kept
    return KeySearch(found[0], outcomes, derived(value.provenance for value in values))


def _is_repeatable(m: Machine, test: n.Expression, variables: list[Variable]) -> bool:
    shapes = [shape for each in variables for shape in (m.state.get(each) or NOTHING).shapes]
    runs_code = any(isinstance(each, Callee) and not isinstance(each, Library) for each in shapes)
    has_objects = any(isinstance(each, Box) and each.is_object for each in shapes)
    return not (runs_code or has_objects or any(isinstance(p, n.Await | n.Yield | n.Walrus) for p in n.walk([test])))


def as_guess(m: Machine, search: KeySearch, test: n.Expression) -> Value | None:
    """The test's value, marked, if it looks for words that no key has."""
    keys, provenance = m.state.get(search.variable) or NOTHING, search.provenance
    is_negated = isinstance(test, n.Compare) and test.operator in ("not in", "!=")
    texts = {each.value for each in provenance.of_kind(ProgramLiteral) if isinstance(each.value, str)}
    record, words = _record_behind(keys), sorted(text for text in texts if any(map(str.isalpha, text)))
    is_fallback = record and any(type(each) is Absence and each.output.is_within([record]) for each in m.state.control)
    if record is None or is_fallback or not words or set(search.outcomes.values()) != {is_negated}:
        for word in words:
            m.recorder.vary(test.site, word)
        return None
    whole = Snapshot(record.declared, Provenance(frozenset({record}), trail=keys.provenance.trail), test.site)
    for word in words:
        provenance = foresee(m, FieldRead(test.site, whole, word, "in", False), provenance, tests_kind=True)
    return constant(is_negated, provenance)


def keep_passing(m: Machine, search: KeySearch, assumed: bool) -> None:
    """Narrow the key to those for which the test may come out so, and its value to their fields."""
    keys = m.state.get(search.variable) or NOTHING
    passing = [shape for shape in keys.shapes if search.outcomes.get(shape) is not (not assumed)]
    if not 0 < len(passing) < len(keys.shapes):
        return
    m.state.cells[search.variable] = keys.narrowed(passing)
    partner = m.notes.key_variables[search.variable]
    value = (partner and m.state.get(partner)) or NOTHING
    fields = {output: Const(output.path[-1]) for output in value.provenance.outputs if output.path}
    if partner and value.provenance.copied and set(fields.values()) == set(keys.shapes):
        dropped = frozenset(output for output, key in fields.items() if key not in passing)
        declared = [shape for output in fields.keys() - dropped for shape in output.declared]
        if shapes := tuple(shape for shape in value.shapes if _may_be_one_of(shape, declared)):
            m.state.cells[partner] = Value(shapes, value.provenance.without(dropped))


def _may_be_one_of(shape: Shape, declared: list[Shape]) -> bool:
    if isinstance(shape, Box):
        return shape.declared in declared
    return any(
        each.python_type in (None, shape.python_type) and (each == shape or type(shape) is not Const)
        for each in declared
    )

"""Evaluates a test, and splits the state into the two that its outcomes lead to."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from contractcheck.dataflow.domain.callables import Callee, Library, ToolFunction
from contractcheck.dataflow.domain.control import within
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, ProgramLiteral, Provenance, Taint, derived, taints_among
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, constant, join_all
from contractcheck.dataflow.engine.machine import Machine, evaluates
from contractcheck.dataflow.facts import ConstantTest
from contractcheck.dataflow.python.catalogue import classes_named
from contractcheck.dataflow.python.comparisons import is_instance, may_equal, truth, unanimous
from contractcheck.dataflow.python.misuse import foresee
from contractcheck.dataflow.python.names import peek, variable_named
from contractcheck.dataflow.python.stores import lookup, surely_has
from contractcheck.dataflow.python.subscripts import is_sound_result
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import NONE, Const, Shape, Unknown


class Split(NamedTuple):
    value: Value
    # None where the test may come out either way.
    outcome: bool | None
    when_true: State
    when_false: State


def truthiness(m: Machine, shape: Shape) -> bool | None:
    if isinstance(shape, Const):
        return bool(shape.value)
    if isinstance(shape, Callee) or shape.python_type is ITERATOR:
        return None if isinstance(shape, Library) else True
    content = m.content(shape) if isinstance(shape, Box) and not shape.is_object else None
    if isinstance(content, Entries):
        return (
            True
            if len(content.fields) > len(content.optional)
            else None
            if content.fields or not content.is_closed
            else False
        )
    return None if not isinstance(content, Items) or content.exact is None else bool(content.exact)


def outcome_of(m: Machine, value: Value) -> bool | None:
    return unanimous(truthiness(m, shape) for shape in value.shapes)


def split(m: Machine, test: n.Expression) -> Split:
    """Consumes `m.state`: the caller goes on with one of the two states returned."""
    outer = m.state.condition
    found = _split(m, test)
    if found.when_true.alive and found.when_false.alive:
        found.when_true.condition = within(outer, test.site, True)
        found.when_false.condition = within(outer, test.site, False)
    return found


def _split(m: Machine, test: n.Expression) -> Split:
    if isinstance(test, n.Unary) and test.operator == "not":
        inner = split(m, test.operand)
        outcome = None if inner.outcome is None else not inner.outcome
        return Split(truth(outcome, tested_provenance(m, inner.value)), outcome, inner.when_false, inner.when_true)
    if isinstance(test, n.Logical):
        return _split_logical(m, test)
    value = m.evaluate(test)
    if isinstance(test, n.Name) and all(
        isinstance(s, ToolFunction) and s.tool.python_name == test.name for s in value.shapes
    ):
        value = value.with_provenance(
            foresee(m, ConstantTest(test.site, m.freeze(value, test.site), None, True), value.provenance)
        )
    outcome = outcome_of(m, value)
    if outcome is None:
        m.ledger.vetted.update(value.provenance.of_kind(ProgramLiteral))
    when_true, when_false = fork(m, value, outcome)
    for state, assumed in ((when_true, True), (when_false, False)):
        if state.alive:
            m.state = state
            _narrow(m, test, assumed)
    return Split(value, outcome, when_true, when_false)


def fork(m: Machine, value: Value, outcome: bool | None) -> tuple[State, State]:
    """A side that the program's own constants exclude is dead. One that only a schema excludes is still walked."""
    m.state.forks += outcome is None
    when_true, when_false = m.state, m.state.copy()
    if outcome is not None:
        excluded = when_false if outcome else when_true
        if value.provenance.has((Output, Taint)):
            excluded.off_schema = excluded.off_schema or OFF_SCHEMA
        else:
            excluded.alive = False
    return when_true, when_false


def tested_provenance(m: Machine, value: Value) -> Provenance:
    """Whether a container is empty depends on how it was filled, and not on what its elements hold."""
    contents = [m.content(shape) for shape in value.shapes if isinstance(shape, Box) and not shape.declared]
    inner = [part.provenance for content in contents for part in content.values()]
    if not inner:
        return derived([value.provenance])
    filled = derived(inner)
    return derived([value.provenance, filled.without(taints_among(filled.origins))])


def _split_logical(m: Machine, test: n.Logical) -> Split:
    goes_on_when = test.operator == "and"
    decided, results, operands = m.state.ended(), [], []
    for operand in test.operands:
        part = split(m, operand)
        operands.append(part)
        stops, m.state = (part.when_false, part.when_true) if goes_on_when else (part.when_true, part.when_false)
        is_last = operand is test.operands[-1]
        kept = [s for s in part.value.shapes if is_last or truthiness(m, s) is not goes_on_when]
        results.append(part.value.narrowed(kept))
        decided.absorb(stops)
        if not m.state.alive:
            break
    outcomes = [part.outcome for part in operands]
    outcome = (not goes_on_when) if (not goes_on_when) in outcomes else unanimous(outcomes)
    if (not goes_on_when) in outcomes:
        results = results[: outcomes.index(not goes_on_when) + 1]
    value = _result_of(m, test, [part.value for part in operands], join_all(results))
    return Split(value, outcome, *((m.state, decided) if goes_on_when else (decided, m.state)))


def _result_of(m: Machine, test: n.Logical, operands: list[Value], result: Value) -> Value:
    deciding = derived(tested_provenance(m, operand) for operand in operands)
    foregone = taints_among(deciding.origins)
    if foregone and test.operator == "or" and any(map(is_sound_result, operands)):
        m.ledger.excuse(foregone, "a declared alternative backs it up")
        result = result.with_provenance(result.provenance.without(foregone))
        return result.under(deciding.without(foregone).influences)
    provenance = result.provenance.under(deciding.influences - result.provenance.origins)
    return result.with_provenance(provenance._replace(origins=provenance.origins | foregone))


@evaluates(n.Logical)
def _evaluate_logical(m: Machine, node: n.Logical) -> Value:
    value, _, m.state, when_false = split(m, node)
    m.state.absorb(when_false)
    return value


def _narrow(m: Machine, test: n.Expression, assumed: bool) -> None:
    match test:
        case n.Compare(operator="in" | "not in" as symbol, left=n.Constant(value=key), right=owner):
            _narrow_by_key(m, owner, key, assumed == (symbol == "in"))
        case n.Compare(operator="==" | "!=" | "is" | "is not" as symbol, left=subject, right=n.Constant(value=other)):
            _narrow_by_values(m, subject, [Const(other)], assumed == (symbol in ("==", "is")))
        case n.Compare(operator="in" | "not in" as symbol, left=subject, right=n.Display(elements=elements)):
            choices = [Const(element.value) for element in elements if isinstance(element, n.Constant)]
            if len(choices) == len(elements):
                _narrow_by_values(m, subject, choices, assumed == (symbol == "in"))
        case n.CallExpr(function=n.Name(name="isinstance"), arguments=(subject, cls)):
            if classes := _classes_written(m, cls.value):
                keep(m, subject.value, lambda shape: is_instance(shape, classes) is not (not assumed))
            elif assumed and (name := n.root_name(subject.value)) and (held := peek(m, name)):
                # The class is not known, so neither is what passes for one.
                m.state.cells[variable_named(m, name)] = held.join(
                    Value((Unknown("it is of a class that is not modelled"),))
                )
        case n.CallExpr(function=n.Name(name="hasattr"), arguments=(subject, n.Arg(value=n.Constant(value=str(name))))):
            keep(m, subject.value, lambda shape: _has_attribute(m, shape, name) is not (not assumed))
        case _:
            keep(m, test, lambda shape: truthiness(m, shape) is not (not assumed))


def _has_attribute(m: Machine, shape: Shape, name: str) -> bool | None:
    return m.has_attribute(shape, name) if shape.python_type in (None, object) else hasattr(shape.python_type, name)


def _classes_written(m: Machine, node: n.Expression) -> tuple[type, ...] | None:
    """Only plain names are looked at again, since evaluating anything else could have an effect."""
    is_plain = all(
        isinstance(part, n.Name | n.Attribute | n.Display | n.Binary | n.Constant) for part in n.walk([node])
    )
    return classes_named(m, m.evaluate(node)) if is_plain else None


def _narrow_by_values(m: Machine, subject: n.Expression, choices: list[Const], equal: bool) -> None:
    if equal:
        keep(m, subject, lambda shape: any(may_equal(shape, choice) for choice in choices))
    else:
        keep(m, subject, lambda shape: shape not in choices)


def _narrow_by_key(m: Machine, owner: n.Expression, key: Hashable, present: bool) -> None:
    def allows(shape: Shape) -> bool:
        entries = m.entries(shape)
        return not entries or (
            bool(lookup(entries, constant(key)).shapes) if present else not surely_has(entries, constant(key))
        )

    keep(m, owner, allows)


def keep(m: Machine, subject: n.Expression, allows: Callable[[Shape], bool]) -> None:
    """Narrow a variable, or one field of a variable, to the shapes that pass a test."""
    match subject:
        case n.Name(name=name) | n.Walrus(target=n.Name(name=name)):
            if value := peek(m, name):
                _rebind(m, name, value, value.narrowed(filter(allows, value.shapes)))
        case n.Subscript(owner=n.Name(name=name), key=n.Constant(value=key)):
            _keep_by_field(m, name, key, allows, NOTHING)
        case n.CallExpr(
            function=n.Attribute(owner=n.Name(name=name), name="get"), arguments=(n.Arg(value=n.Constant(value=key)),)
        ):
            _keep_by_field(m, name, key, allows, Value((NONE,)))


def _keep_by_field(m: Machine, name: str, key: Hashable, allows: Callable[[Shape], bool], absent: Value) -> None:
    """Testing a field tells the records of a union apart, and says what that field holds."""
    value = peek(m, name)
    if value is None:
        return
    owners, fields = [], NOTHING
    for shape in value.shapes:
        entries = m.entries(shape)
        if entries is None:
            return
        held = lookup(entries, constant(key))
        held = held if surely_has(entries, constant(key)) else held.join(absent)
        if passing := [each for each in held.shapes if allows(each)]:
            owners.append(shape)
            fields = fields.join(Value(tuple(passing)))
    tested = (*(pair for pair in value.tested if pair[0] != key), (key, fields.shapes))
    _rebind(m, name, value, Value(tuple(owners), value.provenance, tested))


def _rebind(m: Machine, name: str, old: Value, new: Value) -> None:
    if not new.shapes:
        m.state.off_schema = m.state.off_schema or OFF_SCHEMA
    elif len(new.shapes) < len(old.shapes) or new.tested != old.tested:
        m.state.cells[variable_named(m, name)] = new

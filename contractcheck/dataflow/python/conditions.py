"""Evaluates a test, and splits the state into the two that its outcomes lead to."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from contractcheck.dataflow.domain.callables import Callee, Library, ToolFunction
from contractcheck.dataflow.domain.control import within
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Entries, Items
from contractcheck.dataflow.domain.merging import merge, outcome_of_paths
from contractcheck.dataflow.domain.provenance import (
    NO_ORIGINS,
    NO_TAINTS,
    Absence,
    Origins,
    Output,
    ProgramLiteral,
    Provenance,
    Taints,
    bounded,
    derived,
    guesses_among,
    taints_among,
    without_guesses,
)
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, constant
from contractcheck.dataflow.engine.machine import Machine, evaluates
from contractcheck.dataflow.facts import TESTED, ConstantTest
from contractcheck.dataflow.python.comparisons import compare, may_equal, truth
from contractcheck.dataflow.python.failures import foresee
from contractcheck.dataflow.python.key_searches import as_guess, fields_named, keep_passing, searched
from contractcheck.dataflow.python.kinds import AnyClass, classes_named, is_instance, unanimous
from contractcheck.dataflow.python.members import attributes_of, definition_of, has_attribute
from contractcheck.dataflow.python.names import peek, variable_named
from contractcheck.dataflow.python.payloads import note_test
from contractcheck.dataflow.python.special import as_tested, lacks_methods
from contractcheck.dataflow.python.stores import lookup, surely_has
from contractcheck.dataflow.python.subscripts import declared_records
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
    if isinstance(shape, Box) and shape.cls is not ITERATOR and m.is_emptied_by_guesses(shape):
        return False
    if isinstance(shape, Callee) or shape.python_type is ITERATOR:
        return None if isinstance(shape, Library) else True
    if isinstance(shape, Box) and shape.definition and shape.cls is object:
        return lacks_methods(m, Value((shape,)), "__bool__", "__len__") or None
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
    search = searched(m, test, outcome_of) if m.notes.key_variables else None
    guess = as_guess(m, search, test) if search else None
    value, absent, absent_when = (guess, [], False) if guess else _evaluated(m, test)
    if (
        isinstance(test, n.Name | n.Attribute)
        and value.shapes
        and all(
            isinstance(s, ToolFunction) and s.tool.python_name.rpartition(".")[2] == test.name for s in value.shapes
        )
    ):
        value = value.with_provenance(
            foresee(m, ConstantTest(test.site, m.freeze(value, test.site), None, True), value.provenance)
        )
    deciding = as_tested(m, value, test.site) if m.world.has_classes else value
    outcome = outcome_of(m, deciding)
    if outcome:
        note_test(m, value, test.site, TESTED)
    elif outcome is None:
        m.notes.vetted.update(value.provenance.of_kind(ProgramLiteral))
    when_true, when_false = fork(m, deciding, outcome)
    for state, assumed in ((when_true, True), (when_false, False)):
        if state.alive:
            m.state = state
            state.control |= frozenset(map(Absence, absent)) if assumed is absent_when else NO_ORIGINS
            if search:
                keep_passing(m, search, assumed)
            _narrow(m, test, assumed)
    return Split(value, outcome, when_true, when_false)


def _evaluated(m: Machine, test: n.Expression) -> tuple[Value, list[Output], bool]:
    """A test's value; the declared parts whose presence it tests; and its outcome when they are missing or empty."""
    if not isinstance(test, n.Compare):
        value = subject = m.evaluate(test)
        match test:
            case n.CallExpr(function=n.Name(name="isinstance"), arguments=(n.Arg(value=n.Name(name=name)), _)):
                subject = peek(m, name) or value
        if m.notes.key_variables and not subject.provenance.copied:
            return value, fields_named(subject), False
        is_flag = all(shape.python_type is bool for shape in subject.shapes)
        return value, [] if is_flag or not subject.provenance.copied else subject.provenance.of_kind(Output), False
    left, right = m.evaluate(test.left), m.evaluate(test.right)
    value = compare(m, test.operator, left, right, (test.left.site, test.right.site), test.site)
    is_positive = test.operator in ("==", "is", "in")
    if test.operator in ("in", "not in") and left.constant and (records := declared_records(m, right)):
        return value, [o for each in records for o in lookup(each, left).provenance.of_kind(Output)], not is_positive
    is_for_none = any(NONE in part.shapes for part in reachable(m.state, [right])) and not right.provenance.has(Output)
    found = fields_named(left) if m.notes.key_variables and not left.provenance.copied else []
    return value, found or left.provenance.of_kind(Output) if is_for_none else [], is_positive


def fork(m: Machine, value: Value, outcome: bool | None) -> tuple[State, State]:
    """A side that the program's own constants exclude is dead. One that only a schema excludes is still walked."""
    control = deciders(m, value)
    taints = NO_TAINTS if outcome is None else guesses_among(control)
    m.state.forks += outcome is None
    m.state.control = bounded(m.state.control | (without_guesses(control) if taints else control))
    when_true, when_false = m.state, m.state.copy()
    if outcome is not None:
        taken, excluded = (when_true, when_false) if outcome else (when_false, when_true)
        if taints or value.provenance.has(Output):
            rule_out(excluded, taken, taints)
        else:
            excluded.alive = False
    return when_true, when_false


def rule_out(excluded: State, taken: State, taints: Taints) -> None:
    excluded.off_schema = excluded.off_schema or OFF_SCHEMA
    excluded.ruled_out_by |= taints
    taken.guarded_by |= taints


def deciders(m: Machine, value: Value) -> Origins:
    """What the outcome of a test depends on. Literals are of no interest there."""
    influences = tested_provenance(m, value).influences
    m.recorder.consume(influences)
    m.recorder.test(influences)
    return frozenset([origin for origin in influences if type(origin) is not ProgramLiteral])


def tested_provenance(m: Machine, value: Value) -> Provenance:
    """Whether a container is empty depends on how it was filled, and not on what its elements hold."""
    contents = [m.content(shape) for shape in value.shapes if isinstance(shape, Box) and not shape.declared]
    inner = [part for content in contents for part in content.values()]
    if not inner:
        return derived([value.provenance])
    filled = derived(
        part.provenance if part.is_placeholder else part.provenance.without(taints_among(part.provenance.origins))
        for part in inner
    )
    return derived([value.provenance, filled])


def _split_logical(m: Machine, test: n.Logical) -> Split:
    goes_on_when, outer, guard = test.operator == "and", m.state.control, m.state.guarded_by
    stopped, paths, outcomes = [], [], []
    for operand in test.operands:
        chosen_by = m.state.control - outer
        part = split(m, operand)
        stops, m.state = (part.when_false, part.when_true) if goes_on_when else (part.when_true, part.when_false)
        value = part.value.under(chosen_by)
        if operand is test.operands[-1]:
            paths.append((stops if stops.is_real or not m.state.alive else m.state, value))
        else:
            paths.append((stops, value.narrowed(s for s in value.shapes if _may_stop(m, s, goes_on_when))))
        stopped.append(stops)
        outcomes.append(part.outcome)
        if not m.state.alive:
            break
    outcome = (not goes_on_when) if (not goes_on_when) in outcomes else unanimous(outcomes)
    # What follows an operand that surely decides is no alternative to it.
    last = outcomes.index(outcome) if outcome is (not goes_on_when) else len(paths)
    value = outcome_of_paths([path for at, path in enumerate(paths) if at <= last or path[0].ruled_out_by])
    decided = merge(stopped[0], stopped[1:])
    if not value.provenance.taints:
        decided.guarded_by = m.state.guarded_by = guard
    return Split(value, outcome, *((m.state, decided) if goes_on_when else (decided, m.state)))


def _may_stop(m: Machine, shape: Shape, goes_on_when: bool) -> bool:
    """A container that only missed guesses leave empty is what `or` would have given, had they been right."""
    return truthiness(m, shape) is not goes_on_when or (isinstance(shape, Box) and m.is_emptied_by_guesses(shape))


@evaluates(n.Logical)
def evaluate_test(m: Machine, node: n.Expression) -> Value:
    outer = m.state.control
    test = split(m, node)
    m.state = merge(test.when_true, [test.when_false])
    m.state.control = outer
    return test.value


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
            classes = _classes_written(m, cls.value)
            keep(m, subject.value, lambda shape: is_instance(shape, classes) is not (not assumed))
            if assumed and AnyClass in classes and (name := n.root_name(subject.value)) and (held := peek(m, name)):
                # The class is not known, so neither is what passes for one.
                m.state.cells[variable_named(m, name)] = held.join(
                    Value((Unknown("it is of a class that is not modelled"),))
                )
        case n.CallExpr(function=n.Name(name="hasattr"), arguments=(subject, n.Arg(value=n.Constant(value=str(name))))):
            keep(m, subject.value, lambda shape: _has_attribute(m, shape, name) is not (not assumed))
        case _:
            keep(m, test, lambda shape: truthiness(m, shape) is not (not assumed))


def _has_attribute(m: Machine, shape: Shape, name: str) -> bool | None:
    is_builtin = shape.python_type not in (None, object, Exception) and not definition_of(shape)
    return hasattr(shape.python_type, name) if is_builtin else has_attribute(m, shape, name)


def _classes_written(m: Machine, node: n.Expression) -> tuple[type, ...]:
    """Only plain names are looked at again, since evaluating anything else could have an effect."""
    is_plain = all(
        isinstance(part, n.Name | n.Attribute | n.Display | n.Binary | n.Constant) for part in n.walk([node])
    )
    return classes_named(m, m.evaluate(node)) if is_plain else (AnyClass,)


def _narrow_by_values(m: Machine, subject: n.Expression, choices: list[Const], equal: bool) -> None:
    if equal:
        keep(m, subject, lambda shape: any(may_equal(shape, choice) for choice in choices))
    else:
        keep(m, subject, lambda shape: shape not in choices)


def _narrow_by_key(m: Machine, owner: n.Expression, key: Hashable, present: bool) -> None:
    def allows(shape: Shape) -> bool:
        entries = None if shape.python_type is object else m.entries(shape)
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
        case n.Attribute(owner=n.Name(name=name), name=attribute):
            _keep_by_attribute(m, name, attribute, allows)


def _keep_by_attribute(m: Machine, name: str, attribute: str, allows: Callable[[Shape], bool]) -> None:
    """What the test shows holds until something is stored on the object."""
    value = peek(m, name) or NOTHING
    for shape in value.shapes:
        if (own := attributes_of(m, shape)) and attribute in own.fields:
            passing, key = tuple(filter(allows, own.fields[attribute].shapes)), (attribute, own)
            if (
                passing
                and isinstance(shape, Box)
                and shape.attributes
                and not shape.many
                and len(value.shapes) == 1
                and attribute not in own.optional
            ):
                m.state.cells[shape.attributes] = own.with_field(attribute, own.fields[attribute].narrowed(passing))
            elif passing:
                value = replace(value, tested=(*(pair for pair in value.tested if pair[0] != key), (key, passing)))
                m.state.cells[variable_named(m, name)] = value


def _keep_by_field(m: Machine, name: str, key: Hashable, allows: Callable[[Shape], bool], absent: Value) -> None:
    """Testing a field tells the records of a union apart, and says what that field holds."""
    value = peek(m, name)
    if value is None:
        return
    owners, fields = [], NOTHING
    for shape in value.shapes:
        entries = m.entries(shape)
        if entries is None or shape.python_type is object or definition_of(shape):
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

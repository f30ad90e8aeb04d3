"""Comparisons, membership and `isinstance`, and when a schema makes them constant."""

import operator
from collections.abc import Callable
from typing import Any

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import KEYS_VIEW, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, Provenance, Taint, derived
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.values import Value, constant, is_settled, join_all
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import ConstantTest, Mistake, Misuse, ResultUse
from contractcheck.dataflow.python.catalogue import real_class
from contractcheck.dataflow.python.failures import doubt, fail, foresee
from contractcheck.dataflow.python.foreign import foreign_operation
from contractcheck.dataflow.python.iteration import is_envelope, iterate
from contractcheck.dataflow.python.kinds import ForeignClass, is_instance, unanimous
from contractcheck.dataflow.python.operators import own_operation, refuse_operands
from contractcheck.dataflow.python.payloads import note_as_line, note_test
from contractcheck.dataflow.python.samples import folded, trial
from contractcheck.dataflow.python.special import defines, dispatch, lacks_methods, touch
from contractcheck.dataflow.python.stores import lookup, refuse_unhashable, surely_has
from contractcheck.dataflow.python.subscripts import declared_records, read_softly
from contractcheck.english.words import closest
from contractcheck.program.source import Site
from contractcheck.shapes.shape import BOOL, NONE, Const, Shape, Shapes

Sites = tuple[Site, Site]

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in"}
_FAMILIES: dict[type | None, str] = {
    **dict.fromkeys((int, float, bool), "number"),
    **{str: "text", list: "list", tuple: "tuple", dict: "dict", type(None): "none"},
}


def truth(outcome: bool | None, provenance: Provenance) -> Value:
    return Value((BOOL,), provenance) if outcome is None else constant(outcome, provenance)


def compare(m: Machine, symbol: str, left: Value, right: Value, sites: Sites, site: Site) -> Value:
    if m.world.has_classes and (own := _compared_by_class(m, symbol, left, right, sites, site)):
        return own
    if not symbol.startswith("is") and (result := foreign_operation(m, symbol, left, right, sites, site)):
        return result
    left, right = _comparable(m, left), _comparable(m, right)
    for guessed, other in ((left, right), (right, left)):
        for taint in () if guessed.is_placeholder and symbol.endswith("in") else guessed.provenance.of_kind(Taint):
            parts = reachable(m.state, [other])
            taint.compared_with.update(s.value for part in parts for s in part.shapes if isinstance(s, Const))
    if symbol in _ORDERINGS:
        return _order(m, symbol, left, right, sites, site)
    positive = _NEGATIONS.get(symbol, symbol)
    if positive == "in":
        note_as_line(m, right, left, "searched with `in`")
    elif right.shapes == (NONE,):
        note_test(m, left, sites[0], "compared with `None`")
    else:
        note_as_line(m, left, right, "compared with a longer text")
    if positive == "in":
        result = _contains(m, right, left, sites, site, symbol == positive)
    else:
        result = _equals(m, left, right, sites, site, symbol == positive)
        is_singleton = all(shape.python_type in (type(None), bool, type) for shape in right.shapes)
        if positive == "is" and result.constant == Const(True) and not (is_singleton and left.shapes == right.shapes):
            result = result.narrowed([BOOL])
    return (
        result if symbol == positive or not result.constant else constant(not result.constant.value, result.provenance)
    )


def _compared_by_class(m: Machine, symbol: str, left: Value, right: Value, sites: Sites, site: Site) -> Value | None:
    positive = _NEGATIONS.get(symbol, symbol)
    if positive == "in" and defines(m, right, "__contains__"):
        found: Value | None = dispatch(
            m, right, ["__contains__"], site, [left], lambda rest: compare(m, "in", left, rest, sites, site)
        )
    elif positive == "in" and (defines(m, right, "__iter__") or lacks_methods(m, right, "__contains__", "__getitem__")):
        found = compare(
            m, "in", left, m.allocate(site, list, iterate(m, right, sites[1], "searched with `in`")), sites, site
        )
    elif positive in ("in", "is"):
        touch(m, [left, right] if positive == "in" else [])
        return None
    elif (found := own_operation(m, compare, symbol, left, right, sites, site)) or symbol != "!=":
        return found
    else:
        found = own_operation(m, compare, "==", left, right, sites, site)
    if found is None:
        return None
    outcome = unanimous(shape.value if isinstance(shape, Const) else None for shape in found.shapes)
    return truth(None if outcome is None else outcome == (symbol == positive), found.provenance)


def _comparable(m: Machine, value: Value) -> Value:
    """A class is a constant, so that `type(r) is dict` is decided."""
    value = m.opened(value, objects=True)
    shape = value.shapes[0] if len(value.shapes) == 1 else None
    if isinstance(shape, Box) and shape.cls is type and shape.definition:
        return value.narrowed([Const(shape.definition.stand_in)])
    if any(isinstance(each, Box) and each.declared and each.is_object for each in value.shapes):
        return m.opened(value)
    return value.narrowed([Const(cls)]) if isinstance(shape, Library) and (cls := real_class(shape.name)) else value


def _order(m: Machine, symbol: str, left: Value, right: Value, sites: Sites, site: Site) -> Value:
    provenance = m.provenance_of(left, right)
    if results := folded(_ORDERINGS[symbol], [left, right]):
        return truth(unanimous(results), provenance)
    if trial(m, _ORDERINGS[symbol], [left, right]) == []:
        return refuse_operands(m, symbol, left, right, sites, site)
    for operand, operand_site in zip((left, right), sites, strict=True):
        doubt(m, operand, operand_site, f"compared with `{symbol}`")
    # Comparing unknowns may give an array or a query, not a boolean.
    return Value((left.unknown or right.unknown or BOOL,), provenance)


def may_equal(left: Shape, right: Shape) -> bool:
    if isinstance(left, Const) and isinstance(right, Const):
        return bool(left.value == right.value)
    families = _FAMILIES.get(left.python_type), _FAMILIES.get(right.python_type)
    if None in families:
        return NONE not in (left, right) or None in (left.python_type, right.python_type)
    return families[0] == families[1]


def _overlap(left: Shapes, right: Shapes) -> bool:
    return not left or not right or any(may_equal(mine, theirs) for mine in left for theirs in right)


def _equals(m: Machine, left: Value, right: Value, sites: Sites, site: Site, positive: bool) -> Value:
    provenance = m.provenance_of(left, right)
    if _overlap(left.shapes, right.shapes):
        _note_open(m, site, left, right)
        is_sure = left.constant is not None and right.constant is not None
        return (
            Value((shape,), provenance)
            if (shape := left.unknown or right.unknown) and NONE not in right.shapes
            else truth(is_sure or None, provenance)
        )
    for subject, other, subject_site in ((left, right, sites[0]), (right, left, sites[1])):
        if _is_ruled_out(m, subject, other):
            fact = _constant_test(m, subject, other, subject_site, site, not positive)
            return _never(m, fact, provenance)
    m.recorder.vary(site)
    return constant(False, provenance)


def _never(m: Machine, test: ResultUse, provenance: Provenance, tests_kind: bool = False) -> Value:
    """The outcome of a test that the schema makes false."""
    return constant(False, foresee(m, test, provenance, tests_kind))


def declared_shapes(value: Value) -> Shapes:
    """What the schemas allow for a value that is part of a result, whatever tests it has passed since."""
    if not value.provenance.copied or value.provenance.has(Taint):
        return ()
    return tuple(shape for output in value.provenance.of_kind(Output) for shape in output.declared)


def _is_ruled_out(m: Machine, subject: Value, other: Value) -> bool:
    declared = declared_shapes(subject)
    if not declared or _overlap(declared, other.shapes):
        return False
    # A test for nothing asks whether the value is there, and guesses nothing about it.
    return not all(_is_empty(m, shape) for shape in other.shapes)


def _is_empty(m: Machine, shape: Shape) -> bool:
    content = m.content(shape) if isinstance(shape, Box) else None
    if isinstance(content, Entries):
        return content.is_closed and not content.fields
    return content.exact == () if isinstance(content, Items) else isinstance(shape, Const) and not shape.value


def _constant_test(
    m: Machine, subject: Value, other: Value, subject_site: Site, site: Site, outcome: bool
) -> ConstantTest:
    choices = {str(shape.value): shape for shape in declared_shapes(subject) if isinstance(shape, Const)}
    near = closest(str(other.constant.value), choices) if other.constant else None
    return ConstantTest(
        site, m.freeze(subject, subject_site), m.freeze(other, site), outcome, choices[near] if near else None
    )


def _follows_failure(*values: Value) -> bool:
    """A test of what a failure has left does not show that a shared helper also meets data that it suits."""
    return any(all(map(is_settled, value.shapes)) for value in values)


def _note_open(m: Machine, site: Site, *values: Value) -> None:
    if not _follows_failure(*values):
        m.recorder.vary(site)
    if not any(NONE in value.shapes and value.constant for value in values):
        for value in values:
            if value.provenance.copied:
                m.recorder.discriminate(value.provenance.of_kind(Output))


def _contains(m: Machine, owner: Value, key: Value, sites: Sites, site: Site, positive: bool) -> Value:
    key_site, owner_site = sites
    owner = (
        m.opened(m.notes.viewed.get(owner.shapes[0], owner))
        if [each.python_type for each in owner.shapes] == [KEYS_VIEW]
        else owner
    )
    provenance = derived([m.provenance_of(key), _own_provenance(m, owner)])
    if results := folded(operator.contains, [owner, key]):
        return truth(unanimous(results), provenance)
    if failure := refuse_unhashable(m, owner, key, key_site):
        return failure
    outcomes = [_holds(m, shape, key) for shape in owner.shapes]
    if all(outcome == "raises" for outcome in outcomes):
        if any(shape.python_type is str for shape in owner.shapes):
            return fail(m, key, key_site, "looked for in a string", site)
        return fail(m, owner, owner_site, "searched with `in`", site)
    doubt(m, owner, owner_site, "searched with `in`")
    outcome = unanimous(each for each in outcomes if each != "raises")
    records = declared_records(m, owner)
    if records and outcome is False and key.constant:
        return constant(False, read_softly(m, owner, key, constant(False), owner_site, key_site, "in").provenance)
    if (
        len(owner.shapes) == 1
        and records
        and is_envelope(records[0])
        and not key.constant
        and not key.unknown
        and not all(isinstance(s, Const) for s in key.shapes)
    ):
        fact = Misuse(site, m.freeze(owner, owner_site), Mistake.ENVELOPE_AS_ROWS, "searched with `in`")
        return _never(m, fact, provenance)
    if (
        outcome is False
        and not records
        and (impossible := _impossible_member(m, owner, key, sites, site, not positive))
    ):
        return _never(m, impossible, provenance)
    if not _follows_failure(owner, key):
        m.recorder.vary(key_site, key.constant.value if key.constant else None)
        _note_open(m, site, key)
    return truth(outcome, provenance)


def _own_provenance(m: Machine, owner: Value) -> Provenance:
    """Membership looks at a dict's keys, not at what it holds."""
    keys = [entries.rest_key for shape in owner.shapes if (entries := m.entries(shape))]
    return derived([owner.provenance, *(key.provenance for key in keys)]) if keys else m.provenance_of(owner)


def _holds(m: Machine, shape: Shape, key: Value) -> bool | str | None:
    if shape.python_type is object:
        return None
    content = m.content(shape) if isinstance(shape, Box) else None
    if isinstance(content, Entries):
        return True if surely_has(content, key) else None if lookup(content, key).shapes else False
    if isinstance(content, Items):
        members = [_comparable(m, each) for each in content.exact or ()]
        if key.constant and any(each.constant == key.constant for each in members):
            return True
        element = join_all(members) if members else m.opened(content.element, objects=True)
        return None if element.shapes and _overlap(element.shapes, key.shapes) else False
    if shape.python_type is str:
        return None if any(each.python_type in (str, None) for each in key.shapes) else "raises"
    return None if shape.python_type is None or hasattr(shape.python_type, "__contains__") else "raises"


def _impossible_member(
    m: Machine, owner: Value, key: Value, sites: Sites, site: Site, outcome: bool
) -> ConstantTest | Misuse | None:
    contents = [m.content(shape) for shape in owner.shapes if isinstance(shape, Box)]
    if len(contents) != 1 or not isinstance(contents[0], Items) or not contents[0].element.shapes:
        return None
    element = contents[0].element
    if _is_ruled_out(m, element, key):
        if declared_records(m, element) and key.constant:
            name = key.constant.value
            return Misuse(site, m.freeze(owner, sites[1]), Mistake.LIST_AS_RECORD, "searched for a key with `in`", name)
        return _constant_test(m, element, key, sites[1], site, outcome)
    return _constant_test(m, key, element, sites[0], site, outcome) if _is_ruled_out(m, key, element) else None


def test_instance(m: Machine, subject: Value, classes: tuple[type, ...], subject_site: Site, site: Site) -> Value:
    provenance = derived([subject.provenance])
    outcome = unanimous(is_instance(shape, classes) for shape in subject.shapes)
    declared = declared_shapes(subject)
    # Tools report failures as text or exceptions, so a test for those is a probe.
    expects_data = {ForeignClass} != set(classes) <= {list, tuple, dict, int, float, bool, ForeignClass}
    if (
        outcome is False
        and expects_data
        and declared
        and all(is_instance(shape, classes) is False for shape in declared)
    ):
        test = ConstantTest(site, m.freeze(subject, subject_site), None, False)
        return _never(m, test, provenance, tests_kind=True)
    if outcome is not False:
        _note_open(m, site, subject)
    m.recorder.vary(site)
    return truth(outcome, provenance)

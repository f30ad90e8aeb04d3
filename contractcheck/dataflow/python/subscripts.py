"""Reading by key, index or slice, and what it means when a key is not declared."""

from collections import deque
from collections.abc import Hashable

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import (
    NO_TAINTS,
    Absence,
    Output,
    ProgramLiteral,
    Provenance,
    Taint,
    Taints,
    derived,
    taints_among,
)
from contractcheck.dataflow.domain.values import (
    NOTHING,
    OFF_SCHEMA,
    Value,
    constant,
    is_settled,
    join_all,
    recover,
    unknown,
)
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Access, FieldRead, Mistake, Misuse
from contractcheck.dataflow.python.failures import doubt, fail, foresee, note_null, raise_from
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.iteration import part_of_unknown, taken_from
from contractcheck.dataflow.python.members import class_in, instead_of_attribute
from contractcheck.dataflow.python.payloads import character_of, pick_apart
from contractcheck.dataflow.python.results import as_data
from contractcheck.dataflow.python.samples import folded
from contractcheck.dataflow.python.special import defines, dispatch, lacks_methods
from contractcheck.dataflow.python.stores import (
    lookup,
    may_be_index,
    refuse_float,
    refuse_unhashable,
    surely_has,
    with_entry,
)
from contractcheck.program.source import Site
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY
from contractcheck.shapes.shape import INT, NONE, STR, Const, Scalar, Shape, Unknown, literal_text

_INDEXABLE = (list, tuple, range)


def read_item(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site) -> Value:
    # Most reads are of a field that a tool's record has, and none of what follows applies to those.
    record = owner.shapes[0] if len(owner.shapes) == 1 and key.constant else None
    is_record = type(record) is Box and record.declared and record.cls is dict and m.entries(record)
    if is_record and record and (item := _item_of(m, record, owner, key, key_site)):
        _note_read(m, owner, key, owner_site, key_site, "subscript")
        return _chosen_by(m, key, _as_tested(m, owner, key, item))
    if item := special(m, "__getitem__", Passed(owner, owner_site), key_site, Passed(key, key_site)):
        return item
    if defines(m, owner, "__getitem__"):
        return dispatch(
            m, owner, ["__getitem__"], key_site, [key], lambda rest: read_item(m, rest, key, owner_site, key_site)
        )
    if m.world.has_classes and (cls := class_in(owner)) and cls.node:  # A generic class, with its type arguments.
        return owner
    if lacks_methods(m, owner, "__getitem__"):
        name = key.constant.value if key.constant else None
        return fail(m, owner, owner_site, "indexed", key_site, key=name, remedy=instead_of_attribute(m, owner, name))
    owner, key = m.opened(as_data(owner)), m.opened(key, objects=True)
    if key.shapes == (Scalar(slice),):
        return read_slice(m, owner, [key.narrowed([INT])], owner_site, key_site)
    if failure := refuse_unhashable(m, owner, key, key_site):
        return failure
    only = m.content(box) if len(owner.shapes) == 1 and isinstance(box := owner.shapes[0], Box) else None
    if isinstance(only, Items) and only.ruled_out_by and may_be_index(key):
        return fail(m, only.element, owner_site, "an empty list is indexed", key_site, exception="IndexError")
    found = [value for shape in owner.shapes if (value := _item_of(m, shape, owner, key, key_site)) is not None]
    if not found:
        return _refuse(m, owner, key, owner_site, key_site)
    note_null(m, owner, owner_site, "indexed")
    _note_read(m, owner, key, owner_site, key_site, "subscript")
    if (
        owner.shapes == (STR,)
        and key.constant in (Const(0), Const(-1))
        and (first := character_of(m, owner, owner_site))
    ):
        return join_all(found).narrowed([first])
    return _chosen_by(m, key, _as_tested(m, owner, key, join_all(found)))


def _item_of(m: Machine, shape: Shape, owner: Value, key: Value, site: Site) -> Value | None:
    if isinstance(shape, Unknown):
        name = key.constant.value if key.constant else ANY_KEY
        return part_of_unknown(shape, owner, name if isinstance(name, str) else ANY_ELEMENT)
    if entries := m.entries(shape):
        assert isinstance(shape, Box)
        found = lookup(entries, key)
        if entries.factory is not None:
            return taken_from(owner, _defaulted(m, shape, entries.factory, key, found, site))
        return taken_from(owner, found) if found.shapes and not _is_position(entries, key) else None
    cls = shape.python_type
    if cls not in (*_INDEXABLE, deque, str, bytes):
        return (
            unknown("its items are not modelled", m.provenance_of(owner))
            if cls is None or hasattr(cls, "__getitem__")
            else None
        )
    if not may_be_index(key):
        return None
    if isinstance(shape, Box):
        return _element_of(m, shape, owner, key)
    provenance = derived([owner.provenance])
    characters = folded(lambda text, index: text[index], [owner, key])
    return (
        join_all(constant(each, provenance) for each in characters)
        if characters
        else Value((STR if cls is str else INT,), provenance)
    )


def _element_of(m: Machine, box: Box, owner: Value, key: Value) -> Value | None:
    items = m.content(box)
    assert isinstance(items, Items)
    index = key.constant.value if key.constant else None
    if items.exact is not None and isinstance(index, int):
        if -len(items.exact) <= index < len(items.exact):
            return taken_from(owner, items.exact[index])
        if box.declared or owner.provenance.has(Taint):
            return None
    return taken_from(owner, items.element) if items.element.shapes else Value((OFF_SCHEMA,), owner.provenance)


def _is_position(entries: Entries, key: Value) -> bool:
    """`mapping[0]`, where a tool's keys are text."""
    is_json = entries.declared is not None and entries.declared[1].keys is None and STR in entries.rest_key.shapes
    return is_json and key.constant in (Const(0), Const(-1)) and len(entries.rest_key.shapes) == 1


def _defaulted(m: Machine, box: Box, factory: Value, key: Value, found: Value, site: Site) -> Value:
    entries = m.entries(box)
    if entries and surely_has(entries, key):
        return found
    made = m.call(factory, [], site)
    if (entries := m.entries(box)) is not None:
        m.update(box, with_entry(entries, key, found.join(made)))
    return found.join(made)


def _as_tested(m: Machine, owner: Value, key: Value, found: Value) -> Value:
    for name, shapes in owner.tested:
        if Const(name) == key.constant and not any(m.state.has_stored(s) for s in owner.shapes if isinstance(s, Box)):
            return found.narrowed(shapes)
    return found


def _chosen_by(m: Machine, key: Value, found: Value) -> Value:
    if all(isinstance(shape, Const) for shape in key.shapes) and not key.provenance.has((Output, Taint)):
        if not key.provenance.control:
            return found
        # If guesses picked this key out of several, it is their fallback.
        picked_by = taints_among(key.provenance.control) if found.provenance.has(Output) else NO_TAINTS
        recover(picked_by, found.provenance.outputs)
        return found.under(key.provenance.control - picked_by)
    # Keys that are used as keys were meant to be keys.
    as_keys = {taint for taint in key.provenance.of_kind(Taint) if isinstance(taint.use, Misuse) and not key.unknown}
    for taint in as_keys:
        m.recorder.vary(taint.site)
    return found.under(key.provenance.influences - as_keys)


def _note_read(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site, access: Access) -> None:
    """Record a read that can succeed: declared, or past what the schema says."""
    name = known.value if (known := key.constant) else None
    if not all(map(is_settled, owner.shapes)):
        m.recorder.vary(key_site, name)
    records = [entries for shape in owner.shapes if (entries := m.entries(shape))]
    # A dict that is made of something unknown may be a copy of a result.
    unseen = (
        part for part in (owner, *(entries.rest for entries in records if entries.rest_key.unknown)) if part.unknown
    )
    if m.state.off_schema or not (owner.provenance.has(Output) or any(part.may_be_a_result for part in unseen)):
        return
    m.notes.uses_results = True
    if not isinstance(name, str):
        doubt(m, owner, owner_site, "indexed")
        _doubt_key(m, owner, key, owner_site, key_site, access)
        return
    is_declared = any(
        name in each.fields or not (each.rest.unknown or (each.is_closed and owner.unknown)) for each in records
    )
    reason = None
    if not is_declared:
        shape = owner.unknown or next((entries.rest_key.unknown for entries in records), None)
        if shape and is_settled(shape):
            return
        reason = shape.reason if shape else "the schema allows keys that it does not list"
    m.record(FieldRead(key_site, m.freeze(owner, owner_site), name, access, is_declared, unknown_reason=reason))


def _doubt_key(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site, access: Access) -> None:
    """Record a key that is not known, where only certain ones will do."""
    is_computed = any(not isinstance(shape, Const) for shape in key.shapes) and not (
        key.unknown and is_settled(key.unknown)
    )
    records = [m.entries(shape) for shape in owner.shapes]
    is_closed = all(entries and entries.declared and entries.is_closed for entries in records)
    may_miss = is_computed or (access == "subscript" and _may_be_undeclared(m, owner, key))
    if may_miss and (is_closed or (key.unknown and all(shape.python_type is str for shape in owner.shapes))):
        subject = m.freeze(owner, owner_site)
        m.record(Misuse(key_site, subject, Mistake.WRONG_KIND, "indexed", unknown_reason="the key is not known"))


def _may_be_undeclared(m: Machine, owner: Value, key: Value) -> bool:
    """Whether one of several known keys is no field's, and the program has neither a test nor a handler for that."""
    if key.constant or m.tries or not m.notes.vetted.isdisjoint(key.provenance.of_kind(ProgramLiteral)):
        return False
    fields = {name for entries in declared_records(m, owner) for name in entries.fields}
    return any(isinstance(shape, Const) and shape.value not in fields for shape in key.shapes)


def declared_records(m: Machine, owner: Value) -> list[Entries]:
    return [entries for shape in owner.shapes if (entries := m.entries(shape)) and entries.declared]


def _refuse(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site) -> Value:
    name = key.constant.value if key.constant else None
    by_name = all(shape.python_type is str for shape in key.shapes)
    action = f"indexed with `{literal_text(name)}`" if key.constant else f"indexed with {m.freeze(key, key_site).kind}"
    if key.provenance.has(Taint) or (key.constant and key.provenance.taints and name is None):
        return fail(m, key, key_site, "used as an index")
    if declared_records(m, owner):
        if by_name:
            names = [shape.value for shape in key.shapes if isinstance(shape, Const)]
            return missing_field(m, owner, names[0], owner_site, key_site, "subscript")
        if all(shape.python_type is int for shape in key.shapes):
            return fail(m, owner, owner_site, action, key_site, mistake=Mistake.ENVELOPE_AS_ROWS, exception="KeyError")
    if any(m.entries(shape) for shape in owner.shapes):
        if (m.tries or not key.constant) and not owner.provenance.has(
            Taint
        ):  # A lookup table of the program's own, which it may expect to miss.
            return m.failure(m.provenance_of(owner))
        return fail(m, owner, owner_site, action, key_site, exception="KeyError", key=name)
    if failure := refuse_float(m, key, key_site):
        return failure
    is_list = any(shape.python_type in (list, tuple) for shape in owner.shapes)
    mistake = Mistake.LIST_AS_RECORD if is_list and by_name else Mistake.WRONG_KIND
    return fail(m, owner, owner_site, action, key_site, mistake=mistake, key=name)


def missing_field(
    m: Machine,
    owner: Value,
    name: Hashable,
    owner_site: Site,
    key_site: Site,
    access: Access,
    exception: str = "KeyError",
) -> Value:
    """A read of an undeclared key that raises."""
    if m.state.off_schema:
        return m.failure(owner.provenance)
    read = FieldRead(key_site, m.freeze(owner, owner_site), name, access, False, raises=True)
    return raise_from(m, read, "AttributeError" if access == "attribute" else exception, _in_place_of_part(owner))


def _in_place_of_part(owner: Value) -> Provenance:
    """What stands in for a missing field depends on the record, and is not made of it."""
    return Provenance(control=owner.provenance.influences, copied=False, trail=owner.provenance.trail)


def read_softly(
    m: Machine, owner: Value, key: Value, absent: Value, owner_site: Site, key_site: Site, access: Access
) -> Value:
    """`owner.get(key, absent)` on dicts. An undeclared key raises nothing, and always gives `absent`."""
    key = m.opened(key, objects=True)
    if failure := refuse_unhashable(m, owner, key, key_site):
        return failure
    records = [entries for shape in owner.shapes if (entries := m.entries(shape))]
    found = join_all(taken_from(owner, lookup(entries, key)) for entries in records)
    if found.shapes:
        _note_read(m, owner, key, owner_site, key_site, access)
        if all(surely_has(entries, key) for entries in records):
            recover(absent.provenance.taints, found.provenance.outputs)
        else:
            is_fallback = absent.provenance.has(Taint)
            found = found.join(absent.under(frozenset(map(Absence, found.provenance.outputs if is_fallback else ()))))
        return _chosen_by(m, key, _as_tested(m, owner, key, found))
    name = key.constant.value if key.constant else None
    if not declared_records(m, owner) or not isinstance(name, str):
        # In `r.get("a", {}).get("b")`, the second default is still the first guess's doing.
        missed = m.provenance_of(owner).taints if not owner.provenance.has(Output) else NO_TAINTS
        return stand_in(m, absent, missed, owner)
    if m.state.off_schema:
        return m.failure(owner.provenance)
    read = FieldRead(key_site, m.freeze(owner, owner_site), name, access, False, m.freeze(absent, key_site))
    return stand_in(m, absent, foresee(m, read, absent.provenance).taints, owner)


def stand_in(m: Machine, default: Value, missed: Taints, owner: Value) -> Value:
    """The default that missed guesses give. If it is a tool's data, they are recovered from."""
    whole = m.provenance_of(default)
    if not missed or (whole.has(Output) and not whole.has(Taint)):
        recover(missed, whole.outputs)
        return default
    marked = derived([default.provenance, _in_place_of_part(owner)])
    return default.with_provenance(marked.with_origins(marked.origins | missed))


def read_slice(m: Machine, owner: Value, bounds: list[Value], owner_site: Site, site: Site) -> Value:
    if part := special(m, "__getslice__", Passed(owner, owner_site), site, *(Passed(each, site) for each in bounds)):
        return part
    if defines(m, owner, "__getitem__"):
        part = Value((Scalar(slice),), derived(bound.provenance for bound in bounds))
        return dispatch(
            m, owner, ["__getitem__"], site, [part], lambda rest: read_slice(m, rest, bounds, owner_site, site)
        )
    owner = m.opened(owner)
    doubt(m, owner, owner_site, "sliced")
    pick_apart(m, owner)
    for bound in map(m.opened, bounds) if all(shape.python_type for shape in owner.shapes) else ():
        if bound.shapes and NONE not in bound.shapes and not may_be_index(bound):
            return refuse_float(m, bound, site) or fail(m, bound, site, "used as the end of a slice")
    window = folded(slice, bounds)
    chosen_by = derived(bound.provenance for bound in bounds).influences if not window else frozenset()
    found = NOTHING
    for shape in owner.shapes:
        if isinstance(shape, Box) and shape.cls in _INDEXABLE and isinstance(items := m.content(shape), Items):
            parts = folded(lambda *ends, items=items: items.exact[slice(*ends)], bounds)
            taken = Items.of(parts[0]) if parts and len(parts) == 1 else items.subset()  # type: ignore[arg-type]
            found = found.join(m.allocate(site, shape.cls, taken.map(lambda part: taken_from(owner, part))))
        elif shape.python_type in (str, bytes, None):
            provenance = derived([owner.provenance])
            texts = folded(lambda text, *ends: text[slice(*ends)], [owner, *bounds])
            plain = (
                STR
                if shape.python_type is str
                else shape
                if isinstance(shape, Unknown)
                else Unknown("a slice of it is not modelled")
            )
            found = found.join(
                join_all(constant(text, provenance) for text in texts) if texts else Value((plain,), provenance)
            )
    if found.shapes:
        return found.under(chosen_by)
    mistake = Mistake.ENVELOPE_AS_ROWS if declared_records(m, owner) else Mistake.WRONG_KIND
    return fail(m, owner, owner_site, "sliced", site, mistake=mistake)

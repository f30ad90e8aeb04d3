"""Reading by key, index or slice, and what it means when a key is not declared."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Literal

from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, Taint, derived, taints_among
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, constant, is_settled, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import FieldRead, Mistake, Misuse
from contractcheck.dataflow.python.iteration import part_of_unknown, taken_from
from contractcheck.dataflow.python.misuse import doubt, fail, foresee, handler_excuse
from contractcheck.dataflow.python.samples import folded
from contractcheck.dataflow.python.stores import lookup, refuse_unhashable, surely_has, with_entry
from contractcheck.english.failure import may_explain_failure, speaks_of_failure
from contractcheck.program.source import Site
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY
from contractcheck.shapes.shape import INT, STR, Const, Shape, Unknown, literal_text

Access = Literal["subscript", "attribute", "get", "in"]

_INDEXABLE = (list, tuple, range)


def read_item(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site) -> Value:
    if m.lacks_methods(owner, "__getitem__"):
        name = key.constant.value if key.constant else None
        return fail(m, owner, owner_site, "indexed", key_site, key=name)
    owner, key = m.opened(owner), m.opened(key)
    if failure := refuse_unhashable(m, owner, key, key_site):
        return failure
    found = [value for shape in owner.shapes if (value := _item_of(m, shape, owner, key, key_site)) is not None]
    if not found:
        return _refuse(m, owner, key, owner_site, key_site)
    _note_read(m, owner, key, owner_site, key_site, "subscript")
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
    if cls not in (*_INDEXABLE, str, bytes):
        return (
            unknown("its items are not modelled", m.provenance_of(owner))
            if cls is None or hasattr(cls, "__getitem__")
            else None
        )
    if not any(
        each.python_type in (int, bool, None) or (each.python_type is float and not isinstance(each, Const))
        for each in key.shapes
    ):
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
    if key.constant and not key.provenance.has((Output, Taint)):
        return found.under(key.provenance.control)
    # Keys that are used as keys were meant to be keys.
    as_keys = {o for o in taints_among(key.provenance.origins) if isinstance(m.ledger.foregone.get(o.site), Misuse)}
    m.ledger.varied.update(origin.site for origin in as_keys)
    return found.under(key.provenance.influences - as_keys)


def _note_read(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site, access: Access) -> None:
    """Record a read that can succeed: declared, or past what the schema says."""
    if not all(isinstance(shape, Unknown) and is_settled(shape) for shape in owner.shapes):
        m.ledger.varied.add(key_site)
    if m.state.off_schema or not owner.provenance.has(Output):
        return
    m.ledger.uses_results = True
    name = key.constant.value if key.constant else None
    if not isinstance(name, str):
        doubt(m, owner, owner_site, "indexed")
        return
    records = [entries for shape in owner.shapes if (entries := m.entries(shape))]
    is_declared = any(name in entries.fields or not entries.rest.unknown for entries in records)
    reason = None
    if not is_declared:
        shape = owner.unknown
        if shape and is_settled(shape):
            return
        reason = shape.reason if shape else "the schema allows keys that it does not list"
    m.record(FieldRead(key_site, m.freeze(owner, owner_site), name, access, is_declared, unknown_reason=reason))


def declared_records(m: Machine, owner: Value) -> list[Entries]:
    return [entries for shape in owner.shapes if (entries := m.entries(shape)) and entries.declared]


def _refuse(m: Machine, owner: Value, key: Value, owner_site: Site, key_site: Site) -> Value:
    name = key.constant.value if key.constant else None
    by_name = all(shape.python_type is str for shape in key.shapes)
    action = f"indexed with `{literal_text(name)}`" if key.constant else f"indexed with {m.freeze(key, key_site).kind}"
    if key.provenance.has(Taint):
        return fail(m, key, key_site, "used as an index")
    if declared_records(m, owner):
        if by_name:
            names = [shape.value for shape in key.shapes if isinstance(shape, Const)]
            return missing_field(m, owner, names[0], owner_site, key_site, "subscript", key.provenance.trail != ())
        if all(shape.python_type is int for shape in key.shapes):
            return fail(m, owner, owner_site, action, key_site, mistake=Mistake.ENVELOPE_AS_ROWS, exception="KeyError")
    if any(m.entries(shape) for shape in owner.shapes):
        if m.tries or not key.constant:  # A lookup table of the program's own, which it may expect to miss.
            return m.failure(m.provenance_of(owner))
        return fail(m, owner, owner_site, action, key_site, exception="KeyError", key=name)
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
    tries_several: bool = False,
) -> Value:
    """A read of an undeclared key that raises."""
    if m.state.off_schema:
        return m.failure(owner.provenance)
    if _reads_failure_reply(m, owner, name):
        return Value((OFF_SCHEMA,), owner.provenance)
    exception = "AttributeError" if access == "attribute" else "KeyError"
    excuse = handler_excuse(
        m, owner, exception, tries_several or (not key_site.text.startswith(("'", '"')) and access != "attribute")
    )
    m.record(FieldRead(key_site, m.freeze(owner, owner_site), name, access, False, raises=True, excuse=excuse))
    return m.failure(owner.provenance.adding(Taint(key_site)))


def _reads_failure_reply(m: Machine, owner: Value, name: Hashable) -> bool:
    """Schemas describe success. Once the program has looked at a result, it may read why the call failed."""
    calls = {output.call for output in owner.provenance.of_kind(Output)}
    has_looked = any(isinstance(origin, Output) and origin.call in calls for origin in m.state.control)
    return has_looked and may_explain_failure(name)


def read_softly(
    m: Machine, owner: Value, key: Value, absent: Value, owner_site: Site, key_site: Site, access: Access
) -> Value:
    """`owner.get(key, absent)` on dicts. An undeclared key raises nothing, and always gives `absent`."""
    key = m.opened(key)
    if failure := refuse_unhashable(m, owner, key, key_site):
        return failure
    records = [entries for shape in owner.shapes if (entries := m.entries(shape))]
    found = join_all(taken_from(owner, lookup(entries, key)) for entries in records)
    if found.shapes:
        _note_read(m, owner, key, owner_site, key_site, access)
        if declared_records(m, owner):
            # `r.get("order_id", r.get("id"))`: alternatives, of which this one is declared.
            m.ledger.excuse(absent.provenance.origins, "a declared field is read first")
            absent = NOTHING if absent.provenance.has(Taint) else absent
        is_sure = all(surely_has(entries, key) for entries in records)
        return _chosen_by(m, key, _as_tested(m, owner, key, found if is_sure else found.join(absent)))
    name = key.constant.value if key.constant else None
    fixed = (
        absent.with_provenance(derived([absent.provenance, owner.provenance])) if declared_records(m, owner) else absent
    )
    if not declared_records(m, owner) or not isinstance(name, str):
        return fixed
    if m.state.off_schema:
        return m.failure(owner.provenance)
    read = FieldRead(key_site, m.freeze(owner, owner_site), name, access, False)
    assumes_success = absent.constant == Const(True) and name.lower() in ("ok", "success")
    if assumes_success or speaks_of_failure(name) or _reads_failure_reply(m, owner, name):
        m.record(replace(read, excuse="it probes for failure"))
        return fixed
    if is_sound_result(absent):
        m.record(replace(read, excuse="it falls back on a declared value"))
        return absent
    return fixed.with_provenance(foresee(m, read, fixed.provenance))


def is_sound_result(value: Value) -> bool:
    """A tool's data, as opposed to a constant or the outcome of an impossible read."""
    is_open = (
        any(not isinstance(shape, Const) and shape is not OFF_SCHEMA for shape in value.shapes) or len(value.shapes) > 1
    )
    return is_open and value.provenance.has(Output) and not value.provenance.has(Taint)


def read_slice(m: Machine, owner: Value, bounds: list[Value], owner_site: Site, site: Site) -> Value:
    owner = m.opened(owner)
    doubt(m, owner, owner_site, "sliced")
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

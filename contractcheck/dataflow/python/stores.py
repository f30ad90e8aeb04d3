"""What a container holds under a key, and storing or removing by key or index."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, constant, join_all
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Mistake
from contractcheck.dataflow.python.escapes import change_unseen, escape
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.members import instead_of_attribute
from contractcheck.dataflow.python.samples import is_float
from contractcheck.dataflow.python.special import defines, dispatch, lacks_methods
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Const

MAX_KEYS = 500

_WHOLE_NUMBER = "make the index an integer: divide with `//`, or wrap it in `int(...)`"


def lookup(entries: Entries, key: Value) -> Value:
    """What the dict may hold under `key`; nothing if it surely lacks it."""
    # What is found under a computed key depends on how the keys were computed.
    found, rest = NOTHING, entries.rest
    if not (entries.declared or entries.is_closed):
        rest = rest.under(entries.rest_key.provenance.influences)
    for shape in key.shapes:
        if isinstance(shape, Const):
            found = found.join(entries.fields.get(shape.value, rest))
        elif shape.python_type not in (list, dict, set):
            found = found.join(join_all(entries.fields.values())).join(rest)
            found = found if found.shapes else Value((OFF_SCHEMA,))
    return found


def surely_has(entries: Entries, key: Value) -> bool:
    return all(
        isinstance(s, Const) and s.value in entries.fields and s.value not in entries.optional for s in key.shapes
    )


def with_entry(entries: Entries, key: Value, value: Value) -> Entries:
    if len(entries.fields) > MAX_KEYS:  # Forgetting them once is cheaper than a scan of them for each store.
        known = join_all(map(constant, entries.fields)), join_all(entries.fields.values())
        entries = replace(entries, fields={}, optional=frozenset()).with_any(*known)
    if not all(isinstance(shape, Const) for shape in key.shapes):
        return entries.with_any(key, value)
    # A known key keeps no provenance of its own, so what is stored under it remembers which result chose it.
    value = value.under(key.provenance.control.union(key.provenance.of_kind(Output)))
    for shape in key.shapes:
        assert isinstance(shape, Const)
        entries = entries.with_field(shape.value, value, surely=len(key.shapes) == 1)
    return entries


def store_item(m: Machine, owner: Value, key: Value, value: Value, owner_site: Site) -> None:
    if defines(m, owner, "__setitem__"):
        dispatch(m, owner, ["__setitem__"], owner_site, [key, value])
        return
    if lacks_methods(m, owner, "__setitem__"):
        remedy = instead_of_attribute(m, owner, key.constant and key.constant.value)
        fail(m, owner, owner_site, "assigned to by key", remedy=remedy)
        return
    if special(
        m, "__setitem__", Passed(owner, owner_site), owner_site, Passed(key, owner_site), Passed(value, owner_site)
    ):
        return
    change_unseen(m, owner)
    owner, key, value = m.opened(owner), m.opened(key, objects=True), value.under(m.state.control)
    surely, accepted = len(owner.shapes) == 1, False
    if refuse_unhashable(m, owner, key, owner_site):
        return
    m.recorder.test(key.provenance.origins)
    # A key that the program itself stores is its own, and looking for it first is no mistake.
    for read in m.recorder.guessed_reads(key.constant.value) if key.constant else ():
        if read.subject.provenance.origins & owner.provenance.origins:
            m.recorder.vary(read.site, read.key)
    for shape in owner.shapes:
        content = m.content(shape) if isinstance(shape, Box) else None
        if isinstance(shape, Box) and isinstance(content, Entries):
            m.update(shape, with_entry(content, key, value), surely)
        elif isinstance(shape, Box) and isinstance(content, Items) and hasattr(shape.cls, "__setitem__"):
            if not may_be_index(key):
                continue
            m.update(shape, _with_element(content, key, value), surely)
        elif shape.python_type is None:
            escape(m, [key, value], "it was stored in a value that is not modelled")
        else:
            continue
        accepted = True
    if not accepted:
        is_list = any(shape.python_type is list for shape in owner.shapes)
        if is_list and all(map(is_float, key.shapes)):
            fail(m, owner, owner_site, "assigned to with a float as the index", remedy=_WHOLE_NUMBER)
            return
        mistake = Mistake.LIST_AS_RECORD if is_list else Mistake.WRONG_KIND
        fail(m, owner, owner_site, "assigned to by key", mistake=mistake)


def _with_element(items: Items, key: Value, value: Value) -> Items:
    index = key.constant.value if key.constant else None
    if items.exact is not None and isinstance(index, int) and -len(items.exact) <= index < len(items.exact):
        return Items.of(value if at == index % len(items.exact) else old for at, old in enumerate(items.exact))
    return items.map(lambda old: old.join(value))


def remove_item(m: Machine, owner: Value, key: Value) -> None:
    for shape in owner.shapes:
        if not isinstance(shape, Box):
            continue
        content = m.content(shape)
        if isinstance(content, Items):
            m.update(shape, content.some())
        elif isinstance(content, Entries) and key.constant:
            m.update(shape, content.without(key.constant.value), len(owner.shapes) == 1)
        elif isinstance(content, Entries):
            m.update(shape, replace(content, optional=frozenset(content.fields)))


def may_be_index(key: Value) -> bool:
    return any(
        each.python_type in (int, bool, float, slice, None, object) and not is_float(each) for each in key.shapes
    )


def refuse_float(m: Machine, index: Value, site: Site) -> Value | None:
    if not index.shapes or not all(map(is_float, index.shapes)):
        return None
    return fail(m, index, site, "used as an index", remedy=_WHOLE_NUMBER)


def refuse_unhashable(m: Machine, owner: Value, key: Value, site: Site) -> Value | None:
    """The failure, if a list or a record is used as the key of a dict or a set."""
    is_hashed = _is_unhashable(m, key) and all(shape.python_type is set or m.entries(shape) for shape in owner.shapes)
    return fail(m, key, site, "used as a key") if is_hashed else None


def hashed(m: Machine, key: Value, site: Site) -> Value:
    """A key of a new dict, or an element of a new set."""
    return fail(m, key, site, "used as a key, or put into a set") if _is_unhashable(m, key) else key


def _is_unhashable(m: Machine, key: Value, depth: int = 0) -> bool:
    box = key.shapes[0] if len(key.shapes) == 1 else None
    if isinstance(box, Box) and box.cls is tuple and not box.definition and not depth:
        return any(_is_unhashable(m, part, 1) for part in getattr(m.content(box), "exact", None) or ())
    return bool(key.shapes) and all(shape.python_type in (list, dict, set) for shape in key.shapes)

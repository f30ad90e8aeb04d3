"""What a value yields when it is looped over or unpacked."""

from collections.abc import Iterable

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import EMPTY, MAX_EXACT, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import KeyOf, Output, Provenance, Taint, derived
from contractcheck.dataflow.domain.values import NOTHING, Value, constant, join_all, placeholder, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Mistake, Misuse
from contractcheck.dataflow.python.failures import doubt, fail, foresee
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.payloads import character_of
from contractcheck.dataflow.python.results import as_data
from contractcheck.dataflow.python.special import defines, dispatch, lacks_methods
from contractcheck.english.words import counted, stems_of
from contractcheck.program.source import Site
from contractcheck.shapes.paths import ANY_ELEMENT, rows_inside
from contractcheck.shapes.shape import INT, STR, Const, Scalar, Shape, Unknown

MAX_ENVELOPE_FIELDS = 6


def iterate(m: Machine, iterable: Value, site: Site, action: str = "looped over") -> Items:
    iterable = _own_iterator(m, iterable, site)
    if lacks_methods(m, iterable, "__iter__", "__getitem__", "__aiter__"):
        has_rows = rows_inside(m.freeze(iterable, site).shapes)
        mistake = Mistake.ENVELOPE_AS_ROWS if has_rows else Mistake.WRONG_KIND
        return Items(None, fail(m, iterable, site, action, mistake=mistake))
    iterable = m.opened(as_data(iterable))
    doubt(m, iterable, site, action)
    options = [items for shape in iterable.shapes if (items := _items_of(m, shape, iterable, site, action))]
    if not options:
        return Items(None, fail(m, iterable, site, action))
    joined = join_items(options)
    if joined.exact == () and (missed := iterable.provenance.taints):
        return Items(None, placeholder(missed))
    return joined


def _own_iterator(m: Machine, iterable: Value, site: Site) -> Value:
    """An object that makes its own iterator is replaced by that."""
    if not defines(m, iterable, "__iter__", "__aiter__"):
        return special(m, "__iter__", Passed(iterable, site), site) or iterable
    made = dispatch(m, iterable, ["__iter__", "__aiter__"], site, (), lambda rest: rest)
    return (
        m.call_with(Value((Library("iter.drain"),)), site, made) if defines(m, made, "__next__", "__anext__") else made
    )


def join_items(options: Iterable[Items]) -> Items:
    first, *others = options
    for other in others:
        joined = first.join(other)
        first = joined if isinstance(joined, Items) else first
    return first


def _items_of(m: Machine, shape: Shape, iterable: Value, site: Site, action: str) -> Items | None:
    if isinstance(shape, Unknown):
        return Items(None, part_of_unknown(shape, iterable, ANY_ELEMENT))
    if isinstance(shape, Box):
        m.notes.uses_results |= shape.declared is not None
        content = m.content(shape)
        if isinstance(content, Items):
            is_as_it_is = content.ruled_out_by or not _marks_parts(iterable)
            return content if is_as_it_is else content.map(lambda element: taken_from(iterable, element))
        assert isinstance(content, Entries)
        return _keys_as_rows(m, content, iterable, site, action)
    provenance = derived([iterable.provenance])
    if isinstance(shape, Const) and isinstance(shape.value, str) and len(shape.value) <= MAX_EXACT:
        return Items.of(constant(character, provenance) for character in shape.value)
    if shape.python_type is str:
        if isinstance(shape, Scalar) and shape.parsed and len(iterable.shapes) == 1:
            provenance = foresee(m, Misuse(site, m.freeze(iterable, site), Mistake.UNPARSED_JSON, action), provenance)
            return Items(None, Value((STR,), provenance))
        return Items(None, Value((character_of(m, iterable, site) or STR,), provenance))
    if shape.python_type is bytes:
        return Items(None, Value((INT,), provenance))
    if shape.python_type is None or hasattr(shape.python_type, "__iter__"):
        return Items(None, unknown("its elements are not modelled", provenance))
    return None


def _keys_as_rows(m: Machine, entries: Entries, owner: Value, site: Site, action: str) -> Items:
    """A bare loop over a tool's record yields its keys, which is rarely what was meant."""
    keys = keys_of(entries, owner)
    if entries.declared and len(owner.shapes) == 1:
        fact = Misuse(site, m.freeze(owner, site), Mistake.ENVELOPE_AS_ROWS, action)
        m.notes.loops_over_keys[site] = fact
        provenance = keys.element.provenance.adding(KeyOf(site))
        return Items(
            None, keys.element.with_provenance(foresee(m, fact, provenance) if is_envelope(entries) else provenance)
        )
    return keys


def is_envelope(entries: Entries) -> bool:
    """A tool's record that holds its rows in a field, and little else; or that is a result with a single field."""
    if entries.declared is None or not entries.is_closed:
        return False
    output, record = entries.declared
    is_a_thing = len(record.fields) > MAX_ENVELOPE_FIELDS or any("id" in stems_of(str(key)) for key in record.fields)
    wraps = (len(record.required) == len(record.fields) == 1 and not output.path) or bool(rows_inside([record]))
    return ANY_ELEMENT not in output.path and not is_a_thing and wraps


def keys_of(entries: Entries, owner: Value) -> Items:
    provenance = derived([owner.provenance])
    known = Items.of(constant(key, provenance) for key in entries.fields)
    return _in_order(entries, known, taken_from(owner, entries.rest_key))


def values_of(entries: Entries, owner: Value) -> Items:
    known = Items.of(taken_from(owner, value) for value in entries.fields.values())
    return _in_order(entries, known, taken_from(owner, entries.rest))


def _in_order(entries: Entries, known: Items, rest: Value) -> Items:
    if entries.is_closed and not entries.optional and not entries.declared:
        return known
    return Items.any_number_of(known.element.join(rest))


def _marks_parts(container: Value) -> bool:
    provenance = container.provenance
    return bool(provenance.trail or provenance.control or provenance.origins)


def taken_from(container: Value, part: Value) -> Value:
    """A part carries on its container's trail, and depends on whatever chose the container."""
    if not part.shapes or not _marks_parts(container):
        return part
    outer, inner = container.provenance, part.provenance
    is_result = outer.copied and not inner.trail and inner.has(Output)
    chosen_by = outer.control | {o for o in outer.origins if not (is_result and isinstance(o, Output))}
    return Value(
        part.shapes, Provenance(inner.origins, inner.control | chosen_by, inner.copied, inner.trail or outer.trail)
    )


def part_of_unknown(shape: Unknown, owner: Value, step: object) -> Value:
    """Without a schema the shape is lost, but the path is not."""
    provenance = owner.provenance
    if provenance.copied:
        origins = frozenset(o.below(step) if isinstance(o, Output) else o for o in provenance.origins)
        provenance = provenance.with_origins(origins)
    return Value((shape.part,), provenance)


def unpack(m: Machine, value: Value, site: Site, target_site: Site, count: int, star: int | None) -> list[Value]:
    """The values for `count` targets; the one at `star` takes a list of the rest."""
    action = f"unpacked into {counted(count, 'name')}"
    value = _own_iterator(m, value, site)
    if lacks_methods(m, value, "__iter__", "__getitem__"):
        return [fail(m, value, site, action, target_site, mistake=Mistake.WRONG_UNPACKING)] * count
    value = m.opened(value)
    doubt(m, value, site, action)
    options = []
    for shape in value.shapes:
        items = None if _is_no_sequence(m, shape, value, count) else _items_of(m, shape, value, site, action)
        if items and (items.exact is None or _has_room(len(items.exact), count, star)):
            options.append(items)
    if not options:
        is_iterable = any(isinstance(shape, Box) or shape.python_type is str for shape in value.shapes)
        exception = "ValueError" if is_iterable else "TypeError"
        return [fail(m, value, site, action, target_site, mistake=Mistake.WRONG_UNPACKING, exception=exception)] * count
    rows = [_distribute(m, items, target_site, count, star) for items in options]
    return [join_all(column) for column in zip(*rows, strict=True)]


def _is_no_sequence(m: Machine, shape: Shape, value: Value, count: int) -> bool:
    """A record, or one of its keys, unpacks without an error only by accident, and never into what was meant."""
    if isinstance(shape, Const | Scalar):
        return count > 1 and shape.python_type is str and value.provenance.has((Taint, KeyOf))
    entries = m.entries(shape)
    return bool(entries and entries.declared and entries.is_closed and count > 1)


def _has_room(length: int, count: int, star: int | None) -> bool:
    return length == count if star is None else length >= count - 1


def _distribute(m: Machine, items: Items, site: Site, count: int, star: int | None) -> list[Value]:
    if items.exact is None:
        return [m.allocate(site, list, items) if index == star else items.element for index in range(count)]
    if star is None:
        return list(items.exact)
    end = len(items.exact) - (count - star - 1)
    return [*items.exact[:star], m.new_list(site, items.exact[star:end]), *items.exact[end:]]


def concatenated(parts: Iterable[Items]) -> Items:
    return sum(parts, EMPTY)


def flattened(m: Machine, outer: Items, site: Site) -> Items:
    if outer.exact is not None:
        return concatenated(iterate(m, part, site) for part in outer.exact)
    return iterate(m, outer.element, site).some() if outer.element is not NOTHING else EMPTY

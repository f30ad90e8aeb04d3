"""Dicts, and their kin in `collections`."""

from collections import Counter, OrderedDict, defaultdict
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import ITEMS_VIEW, KEYS_VIEW, VALUES_VIEW, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import taints_among
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, join_all
from contractcheck.dataflow.library.iterables import or_nothing
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.iteration import join_items, keys_of, unpack, values_of
from contractcheck.dataflow.python.special import defines
from contractcheck.dataflow.python.stores import lookup, remove_item, surely_has, with_entry
from contractcheck.dataflow.python.subscripts import declared_records, read_item, read_softly
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import INT, NONE, NUMBER, STR


def _dicts(call: LibraryCall) -> list[tuple[Box, Entries]]:
    found = [(box, content) for box, content in call.boxes() if isinstance(content, Entries)]
    if not found:
        raise NotModelled
    return found


def _given_entries(call: LibraryCall, index: int) -> Entries:
    """The entries that `dict(...)` and `update(...)` take: a dict or pairs, then keywords."""
    call.takes_anything()
    m, entries = call.m, Entries()
    if source := call.given(index):
        is_pairs = defines(m, source.value, "__iter__") and not defines(m, source.value, "keys")
        value = NOTHING if is_pairs else m.opened(source.value)
        if any(shape.python_type is None or m.entries(shape) for shape in value.shapes):
            entries = as_entries(m, source.value, source.site, f"passed to `{call.short_name}`")
        else:
            pairs = call.items_of(source)
            for pair in (pairs.element,) if pairs.exact is None else pairs.exact:
                key, held = unpack(m, pair, source.site, source.site, 2, None)
                entries = with_entry(entries, m.opened(key, objects=True), held)
            entries = replace(entries, optional=frozenset(entries.fields)) if pairs.exact is None else entries
    for argument in call.arguments:
        if argument.stars == 2:
            entries = entries.with_any(Value((STR,)), argument.value)
        elif argument.keyword:
            entries = entries.with_field(argument.keyword, argument.value, argument.certain)
    return entries


@model("dict", "collections.OrderedDict", "dict.copy")
def _dict(call: LibraryCall) -> Value:
    if call.name == "dict.copy":
        return join_all(call.new(box.cls, entries) for box, entries in _dicts(call))
    return call.new(dict if call.name == "dict" else OrderedDict, _given_entries(call, 0))


@model("collections.defaultdict")
def _defaultdict(call: LibraryCall) -> Value:
    return call.new(defaultdict, replace(_given_entries(call, 1), factory=call.optional(0)))


@model("dict.fromkeys", "collections.OrderedDict.fromkeys")
def _fromkeys(call: LibraryCall) -> Value:
    keys, held, entries = call.items(0), call.optional(1) or NONE_VALUE, Entries()
    if keys.exact is None:
        return call.new(dict, entries.with_any(keys.element, held))
    for key in keys.exact:
        entries = with_entry(entries, key, held)
    return call.new(dict, entries)


@model("dict.get")
def _get(call: LibraryCall) -> Value:
    _dicts(call)
    if any(argument.keyword for argument in call.arguments):
        return fail(
            call.m, call.value(0), call.site, "asked for `.get()` with a keyword", remedy="pass the default by position"
        )
    default = call.given(2)
    absent = default.value if default else NONE_VALUE
    return read_softly(call.m, call.value(0), call.at(1).value, absent, call.at(0).site, call.at(1).site, "get")


def _is_discarded(call: LibraryCall) -> bool:
    return isinstance(call.m.statement, n.Evaluate) and call.m.statement.value.site is call.site


@model("dict.popitem")
def _pop_pair(call: LibraryCall) -> Value:
    pair = join_items(_pairs(call, entries) for _, entries in _dicts(call)).element
    remove_item(call.m, call.value(0), Value((STR,)))
    return or_nothing(pair)


@model("collections.OrderedDict.move_to_end")
def _reorder(call: LibraryCall) -> Value:
    """Only a dict that surely has all its keys is taken to have them in order."""
    remove_item(call.m, call.value(0), Value((STR,)))
    return NONE_VALUE


@model("dict.pop")
def _pop(call: LibraryCall) -> Value:
    m, owner, key, default = call.m, call.value(0), call.at(1).value, call.given(2)
    if default is None:
        found = read_item(m, owner, key, call.at(0).site, call.at(1).site)
    elif _dicts(call) and _is_discarded(call):  # It only drops a key that may not be there.
        found = default.value
    else:
        found = read_softly(m, owner, key, default.value, call.at(0).site, call.at(1).site, "get")
    remove_item(m, owner, key)
    return found


@model("dict.setdefault")
def _setdefault(call: LibraryCall) -> Value:
    key = call.m.opened(call.at(1).value, objects=True)
    default, found = (call.optional(2) or NONE_VALUE).under(call.m.state.control), NOTHING
    is_guess = not _is_discarded(call) and not any(isinstance(shape, Box) for shape in default.shapes)
    if is_guess and key.constant and declared_records(call.m, call.value(0)):
        found = read_softly(call.m, call.value(0), key, default, call.at(0).site, call.at(1).site, "get")
    for box, entries in _dicts(call):
        held = lookup(entries, key)
        if not surely_has(entries, key):
            held = held.join(default)
            call.m.update(box, with_entry(entries, key, held), surely=len(call.value(0).shapes) == 1)
        found = found.join(held)
    return found


@model("dict.update")
def _update(call: LibraryCall) -> Value:
    given, control = _given_entries(call, 1), call.m.state.control
    given = replace(given, fields={key: held.under(control) for key, held in given.fields.items()})
    for box, entries in _dicts(call):
        call.m.update(box, entries.updated(given), surely=len(call.value(0).shapes) == 1)
    return NONE_VALUE


@model("dict.clear")
def _clear(call: LibraryCall) -> Value:
    for box, entries in _dicts(call):
        call.m.update(box, Entries(factory=entries.factory), surely=len(call.value(0).shapes) == 1)
    return NONE_VALUE


def _pairs(call: LibraryCall, entries: Entries) -> Items:
    keys, values = keys_of(entries, call.value(0)), values_of(entries, call.value(0))
    if keys.exact is None or values.exact is None:
        return Items(None, call.new_tuple([keys.element, values.element]))
    return Items.of(call.new_tuple(pair) for pair in zip(keys.exact, values.exact, strict=True))


@model("keys values items", of="dict")
def _view(call: LibraryCall) -> Value:
    owner, dicts = call.value(0), [entries for _, entries in _dicts(call)]
    # The default of a missed guess is no less so for being looked at through a view.
    missed = taints_among(owner.provenance.origins)
    if call.short_name == "items":
        return call.new_like(call.at(0), ITEMS_VIEW, join_items(_pairs(call, each) for each in dicts)).under(missed)
    cls, part = (KEYS_VIEW, keys_of) if call.short_name == "keys" else (VALUES_VIEW, values_of)
    view = call.new_like(call.at(0), cls, join_items(part(entries, owner) for entries in dicts))
    call.m.notes.viewed[view.shapes[0]] = call.m.notes.viewed.get(view.shapes[0], NOTHING).join(owner)
    return view.under(missed)


def _tally(call: LibraryCall, index: int) -> Entries:
    source = call.given(index)
    if source is not None and source.value.shapes == (NONE,):
        return Entries()
    if source is None or all(call.m.entries(shape) for shape in call.m.opened(source.value).shapes):
        return _given_entries(call, index)
    keys = call.items_of(source).element
    return Entries(rest_key=keys, rest=Value((INT,), call.m.provenance_of(keys))) if keys.shapes else Entries()


@model("collections.Counter")
def _counter(call: LibraryCall) -> Value:
    return call.new(Counter, replace(_tally(call, 0), factory=Value((Library("int"),))))


@model("update subtract", of="collections.Counter")
def _count_more(call: LibraryCall) -> Value:
    added = _tally(call, 1)
    keys, counts = keys_of(added, NONE_VALUE).element, call.gives(NUMBER)
    for box, entries in _dicts(call):
        call.m.update(box, entries.with_any(keys, counts))
    return NONE_VALUE


@model("collections.Counter.most_common")
def _most_common(call: LibraryCall) -> Value:
    pairs = join_items(_pairs(call, entries) for _, entries in _dicts(call))
    return call.new(list, pairs.some()).under(call.provenance.influences)


@model("total elements", of="collections.Counter")
def _counted(call: LibraryCall) -> Value:
    if call.short_name == "total":
        return call.delegate("sum", call.delegate("dict.values", call.at(0)))
    return call.new_iterator(call.items(0).some())

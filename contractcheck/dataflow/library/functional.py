"""`itertools`, `functools`, `operator` and `copy`."""

from dataclasses import replace
from itertools import product
from math import prod

from contractcheck.dataflow.domain.callables import Library, Partial
from contractcheck.dataflow.domain.heap import MAX_EXACT, Box, Entries, Items
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, join_all, unknown
from contractcheck.dataflow.library.iterables import or_nothing, spread_over
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.iteration import concatenated, flattened
from contractcheck.dataflow.python.loops import for_each
from contractcheck.dataflow.python.operators import binary
from contractcheck.dataflow.python.subscripts import read_item
from contractcheck.shapes.shape import NUMBER

_ARITHMETIC = {
    "add": "+",
    "concat": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "or_": "|",
    "and_": "&",
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


@model(*_ARITHMETIC, *_COMPARISONS, "getitem", of="operator")
def _operator(call: LibraryCall) -> Value:
    left, right, name = call.at(0), call.at(1), call.short_name
    if name == "getitem":
        return read_item(call.m, left.value, right.value, left.site, right.site)
    apply, symbol = (binary, _ARITHMETIC[name]) if name in _ARITHMETIC else (compare, _COMPARISONS[name])
    return apply(call.m, symbol, left.value, right.value, (left.site, right.site), call.site)


@model("itemgetter attrgetter", of="operator")
def _getter(call: LibraryCall) -> Value:
    call.takes_anything()
    if call.has_spread or not call.arguments:
        raise NotModelled
    return Value((Partial(Value((Library(f"{call.name}.apply"),)), tuple(call.arguments)),))


@model("operator.itemgetter.apply", "operator.attrgetter.apply")
def _apply_getter(call: LibraryCall) -> Value:
    call.takes_anything()
    *keys, owner = call.positional
    parts = []
    for key in keys:
        name = key.value.constant.value if key.value.constant else None
        if "itemgetter" in call.name:
            parts.append(read_item(call.m, owner.value, key.value, owner.site, key.site))
        elif isinstance(name, str) and "." not in name:
            parts.append(read_attribute(call.m, owner.value, name, owner.site, key.site))
        else:
            raise NotModelled
    return parts[0] if len(parts) == 1 else call.new_tuple(parts)


@model("functools.partial")
def _partial(call: LibraryCall) -> Value:
    call.takes_anything()
    function = call.at(0)
    return Value((Partial(function.value, tuple(argument for argument in call.arguments if argument is not function)),))


@model("functools.cache", "functools.lru_cache", "functools.wraps.apply", "functools.total_ordering")
def _unchanged(call: LibraryCall) -> Value:
    """A decorator that leaves behaviour as it is, written with or without options."""
    first = call.given(0)
    return first.value if first and not first.value.constant else Value((Library("functools.cache"),))


@model("functools.wraps")
def _wraps(_: LibraryCall) -> Value:
    return Value((Library("functools.wraps.apply"),))


def _running_totals(call: LibraryCall, function: Value, items: Items, start: Value | None) -> tuple[Value, Value]:
    """The last value of a fold, and any of its values."""
    m, total = call.m, Variable("total")
    if start is None:
        start, items = (
            (items.exact[0], Items.of(items.exact[1:])) if items.exact else (or_nothing(items.element), items)
        )
    seen = [start]
    m.store(total, start)

    def step(element: Value) -> None:
        seen.append(call.apply(function, m.state.get(total) or start, element))
        m.store(total, seen[-1])

    for_each(m, items, call.site, step)
    return m.state.cells.pop(total, start), join_all(seen)


@model("functools.reduce")
def _reduce(call: LibraryCall) -> Value:
    start = call.given(2, "initial")
    return _running_totals(call, call.at(0).value, call.items(1), start.value if start else None)[0]


@model("itertools.accumulate")
def _accumulate(call: LibraryCall) -> Value:
    function = call.optional(1, "func") or Value((Library("operator.add"),))
    return call.new_iterator(
        Items(None, _running_totals(call, function, call.items(0), call.optional(None, "initial"))[1])
    )


@model("itertools.chain")
def _chain(call: LibraryCall) -> Value:
    parts = (call.items_of(each).some() if each.stars else call.items_of(each) for each in call.positional)
    return call.new_iterator(concatenated(parts))


@model("itertools.chain.from_iterable")
def _from_iterable(call: LibraryCall) -> Value:
    return call.new_iterator(flattened(call.m, call.items(0), call.at(0).site))


@model("itertools.starmap")
def _starmap(call: LibraryCall) -> Value:
    return call.new_iterator(spread_over(call, call.at(0).value, call.items(1)))


@model("islice cycle compress", of="itertools")
def _some_of(call: LibraryCall) -> Value:
    chosen_by = call.m.provenance_of(*(argument.value for argument in call.arguments[1:])).influences
    return call.new_iterator(call.items(0).some()).under(chosen_by)


@model("itertools.count")
def _count(call: LibraryCall) -> Value:
    return call.new_iterator(Items(None, call.gives(NUMBER)))


@model("itertools.repeat")
def _repeat(call: LibraryCall) -> Value:
    return call.new_iterator(Items(None, call.at(0).value))


@model("itertools.product")
def _product(call: LibraryCall) -> Value:
    if call.has_spread or len(call.positional) < len(call.arguments):
        raise NotModelled
    columns = [call.items_of(argument) for argument in call.positional]
    exact = [column.exact for column in columns if column.exact is not None]
    if len(exact) == len(columns) and prod(map(len, exact)) <= MAX_EXACT:
        return call.new_iterator(Items.of(call.new_tuple(row) for row in product(*exact)))
    return call.new_iterator(Items(None, call.new_tuple(or_nothing(column.element) for column in columns)))


@model("pairwise combinations permutations combinations_with_replacement batched", of="itertools")
def _groups(call: LibraryCall) -> Value:
    element = call.items(0).element
    group = Items.of([element, element]) if call.short_name == "pairwise" else Items(None, element)
    return call.new_iterator(Items.any_number_of(call.new(tuple, group) if element.shapes else NOTHING))


@model("itertools.zip_longest")
def _zip_longest(call: LibraryCall) -> Value:
    fill = call.optional(None, "fillvalue") or NONE_VALUE
    row = call.new_tuple(call.items(index).element.join(fill) for index in range(len(call.positional)))
    return call.new_iterator(Items(None, row))


@model("itertools.groupby")
def _groupby(call: LibraryCall) -> Value:
    items, key = call.items(0, "iterable").some(), call.optional(1, "key")
    keys = call.map(key, items) if key else items
    return call.new_iterator(keys.map(lambda each: call.new_tuple([each, call.new_iterator(items)])))


@model("copy.copy", "copy.deepcopy")
def _copy(call: LibraryCall) -> Value:
    return _copied(call, call.at(0).value, 4 if call.short_name == "deepcopy" else None)


def _copied(call: LibraryCall, value: Value, depth: int | None) -> Value:
    """With a `depth`, what is inside is copied too, and forgotten below that depth."""

    def inner(part: Value) -> Value:
        return part if depth is None else _copied(call, part, depth - 1)

    copies = []
    for shape in value.shapes:
        content = call.m.content(shape) if isinstance(shape, Box) else None
        if not isinstance(shape, Box):
            copies.append(value.narrowed([shape]))
        elif isinstance(content, Items) and depth != 0 and not shape.definition:
            copies.append(call.new(shape.cls, content.map(inner)))
        elif isinstance(content, Entries) and depth != 0 and not shape.definition:
            fields = {key: inner(held) for key, held in content.fields.items()}
            copies.append(call.new(shape.cls, replace(content, fields=fields, rest=inner(content.rest))))
        else:
            copies.append(unknown("the copy is not followed", call.m.provenance_of(value)))
    return join_all(copies)

"""`itertools`, `functools`, `operator` and `typing`."""

from itertools import product
from math import prod

from contractcheck.dataflow.domain.callables import Library, Partial
from contractcheck.dataflow.domain.heap import ITERATOR, MAX_EXACT, Items
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant, join_all
from contractcheck.dataflow.library.iterables import or_nothing, spread_over
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.iteration import concatenated, flattened
from contractcheck.dataflow.python.loops import for_each
from contractcheck.dataflow.python.members import set_own
from contractcheck.dataflow.python.operators import binary, unary
from contractcheck.dataflow.python.stores import store_item
from contractcheck.dataflow.python.subscripts import read_item
from contractcheck.dataflow.python.targets import augment
from contractcheck.shapes.shape import INT, NUMBER, STR

_ARITHMETIC = {
    "add": "+",
    "concat": "+",
    "xor": "^",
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


@model("dict.__getitem__", "list.__getitem__")
def _item(call: LibraryCall) -> Value:
    return call.delegate("operator.getitem", call.at(0), call.at(1))


@model("iadd iconcat ior", of="operator")
def _in_place(call: LibraryCall) -> Value:
    left, right, symbol = call.at(0), call.at(1), "|" if call.short_name == "ior" else "+"
    return augment(call.m, symbol, left, right, call.site) or left.value


@model("operator.setitem")
def _store(call: LibraryCall) -> Value:
    store_item(call.m, call.at(0).value, call.at(1).value, call.at(2).value, call.at(0).site)
    return NONE_VALUE


@model("operator.neg")
def _negate(call: LibraryCall) -> Value:
    return unary(call.m, "-", call.at(0).value, call.at(0).site, call.site)


@model("operator.methodcaller")
def _method_caller(call: LibraryCall) -> Value:
    call.text(0)
    return _getter(call)


@model("operator.methodcaller.apply")
def _call_method(call: LibraryCall) -> Value:
    *_, owner = call.positional
    return call.method(owner, call.text(0), *(each for each in call.arguments[1:] if each is not owner))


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
        elif isinstance(name, str):
            parts.append(owner.value)
            for step in name.split("."):
                parts[-1] = read_attribute(call.m, parts[-1], step, owner.site, call.site)
        elif any(isinstance(shape, Library) for shape in owner.value.shapes):
            parts.append(call.m.call(Value((Library("getattr"),)), (owner, key), call.site))
        else:
            raise NotModelled
    return parts[0] if len(parts) == 1 else call.new_tuple(parts)


@model("functools.partial")
def _partial(call: LibraryCall) -> Value:
    call.takes_anything()
    function = call.at(0)
    return Value((Partial(function.value, tuple(argument for argument in call.arguments if argument is not function)),))


@model("functools.cache", "functools.lru_cache", "functools.wraps.apply")
def _unchanged(call: LibraryCall) -> Value:
    """A decorator that leaves behaviour as it is, written with or without options."""
    first = call.given(0)
    return first.value if first and not first.value.constant else Value((Library("functools.cache"),))


@model("cast assert_type reveal_type final override no_type_check runtime_checkable NewType.apply", of="typing")
def _annotated(call: LibraryCall) -> Value:
    call.takes_anything()
    return (call.at(1, "val") if call.short_name == "cast" else call.at(0)).value


@model("NewType TypedDict", of="typing")
def _new_type(call: LibraryCall) -> Value:
    return Value((Library("dict" if call.short_name == "TypedDict" else "typing.NewType.apply"),))


@model("functools.wraps")
def _wraps(call: LibraryCall) -> Value:
    call.takes_anything()
    return Value((Library("functools.wraps.apply"),))


@model("functools.update_wrapper")
def _update_wrapper(call: LibraryCall) -> Value:
    call.takes_anything()
    for name in ("__name__", "__qualname__"):
        set_own(call.m, call.at(0).value, name, Value((STR,)))
    return call.at(0).value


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
    is_whole = all(shape.python_type is int for each in call.arguments for shape in each.value.shapes)
    return call.new_iterator(Items(None, call.gives(INT if is_whole else NUMBER)))


@model("itertools.tee")
def _tee(call: LibraryCall) -> Value:
    items = call.items(0)
    if len(call.arguments) > 1:
        return call.new(tuple, Items(None, call.new(ITERATOR, items.some(), many=True)))
    return call.new_tuple([call.new_iterator(items), call.new_iterator(items)])


@model("itertools.repeat")
def _repeat(call: LibraryCall) -> Value:
    return call.new_iterator(Items(None, call.at(0).value))


@model("itertools.product")
def _product(call: LibraryCall) -> Value:
    repeat = (call.optional(None, "repeat") or constant(1)).constant
    columns = [call.items_of(argument) for argument in call.positional]
    if call.has_spread or repeat is None or repeat.value not in range(MAX_EXACT):
        return call.new_iterator(Items(None, call.new(tuple, concatenated(columns).some())))
    columns *= int(repeat.value)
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
    if call.has_spread:
        cells = concatenated(map(call.items_of, call.positional)).element.join(fill)
        return call.new_iterator(Items(None, call.new(tuple, Items(None, cells))))
    row = call.new_tuple(call.items(index).element.join(fill) for index in range(len(call.positional)))
    return call.new_iterator(Items(None, row))


@model("itertools.groupby")
def _groupby(call: LibraryCall) -> Value:
    items, key = call.items(0, "iterable").some(), call.optional(1, "key")
    keys = call.map(key, items) if key else items
    return call.new_iterator(keys.map(lambda each: call.new_tuple([each, call.new_iterator(items)])))

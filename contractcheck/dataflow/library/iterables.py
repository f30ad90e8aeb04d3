"""The builtins that take or make iterables."""

import operator
from collections import deque
from contextlib import suppress
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import EMPTY, ITERATOR, MAX_EXACT, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Origins, Output, derived, taints_among
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, OFF_SCHEMA, Value, constant, join_all, placeholder
from contractcheck.dataflow.facts import COUNTED, Mistake, Misuse
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model
from contractcheck.dataflow.library.pure import check_arguments
from contractcheck.dataflow.python.comparisons import compare, truth
from contractcheck.dataflow.python.conditions import deciders, outcome_of, tested_provenance, truthiness
from contractcheck.dataflow.python.expressions import as_set
from contractcheck.dataflow.python.failures import doubt, fail, foresee, is_json_text
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.iteration import concatenated, is_envelope, iterate
from contractcheck.dataflow.python.loops import mapped
from contractcheck.dataflow.python.operators import binary, refuse_operands
from contractcheck.dataflow.python.samples import FLOAT, folded, trial
from contractcheck.dataflow.python.special import defines, lacks_methods
from contractcheck.shapes.shape import INT, NUMBER, Const, Scalar, Shape

_CONSTRUCTORS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "iter": ITERATOR}


@model(*_CONSTRUCTORS)
def _construct(call: LibraryCall) -> Value:
    cls = _CONSTRUCTORS[call.name]
    if not call.arguments:
        return call.new(cls, EMPTY)
    if len(call.arguments) > 1:  # `iter(function, sentinel)`
        function, results = call.at(0).value, Items(None, NONE_VALUE)
        results = mapped(call.m, results, call.site, lambda _: call.apply(function))
        ends = [call.at(1).value.constant]
        return call.new_iterator(
            results.map(lambda each: or_nothing(each.narrowed(s for s in each.shapes if s not in ends)))
        )
    items = call.items(0)
    if cls in (set, frozenset):
        if trial(call.m, hash, [items.element]) == []:
            return fail(call.m, call.m.opened(items.element), call.at(0).site, "put into a set")
        items = as_set(items)
    return call.new_like(call.at(0), cls, items)


@model("collections.deque")
def _deque(call: LibraryCall) -> Value:
    return call.new(deque, call.items(0, "iterable").some() if call.given(0, "iterable") else EMPTY)


@model("len")
def _len(call: LibraryCall) -> Value:
    if length := special(call.m, "__len__", call.at(0), call.site):
        return length
    m, site = call.m, call.at(0).site
    if lacks_methods(m, call.at(0).value, "__len__"):
        return fail(m, call.at(0).value, site, COUNTED, call.site)
    value = call.value(0)
    doubt(m, value, site, COUNTED)
    sized = [shape for shape in value.shapes if shape.python_type is None or hasattr(shape.python_type, "__len__")]
    if not sized:
        return fail(m, value, site, COUNTED, call.site)
    provenance, lengths = tested_provenance(m, value), [_length(call, shape) for shape in sized]
    entries = m.entries(sized[0])
    if len(value.shapes) == 1 and (is_json_text(value) or (entries and is_envelope(entries))):
        mistake = Mistake.ENVELOPE_AS_ROWS if entries else Mistake.UNPARSED_JSON
        provenance = foresee(m, Misuse(call.site, m.freeze(value, site), mistake, COUNTED), provenance)
    else:
        m.recorder.vary(call.site)
    return Value((INT,), provenance) if None in lengths else join_all(constant(each, provenance) for each in lengths)


def _length(call: LibraryCall, shape: Shape) -> int | None:
    content = call.m.content(shape) if isinstance(shape, Box) else None
    if isinstance(shape, Box) and call.m.is_emptied_by_guesses(shape):
        return 0
    if isinstance(content, Items):
        return None if content.exact is None else len(content.exact)
    if isinstance(content, Entries):
        return len(content.fields) if content.is_closed and not content.optional and not content.declared else None
    return len(shape.value) if isinstance(shape, Const) else None


@model("slice")
def _slice(call: LibraryCall) -> Value:
    return call.gives(Scalar(slice))


@model("range")
def _range(call: LibraryCall) -> Value:
    if failure := check_arguments(call, range):
        return failure
    bounds, provenance = [argument.value for argument in call.arguments], call.provenance
    numbers = None if call.has_spread else folded(lambda *ends: tuple(range(*ends)[: MAX_EXACT + 1]), bounds)
    if numbers and len(numbers) == 1 and isinstance(numbers[0], tuple) and len(numbers[0]) <= MAX_EXACT:
        return call.new(range, Items.of(constant(number, provenance) for number in numbers[0]))
    return call.new(range, Items(None, Value((INT,), provenance)))


@model("enumerate")
def _enumerate(call: LibraryCall) -> Value:
    items, start = call.items(0, "iterable"), call.optional(1, "start") or constant(0)
    position = derived([start.provenance]).under(
        tested_provenance(call.m, call.m.opened(call.at(0, "iterable").value, objects=True)).influences
    )
    if items.exact is not None and start.constant and isinstance(start.constant.value, int):
        pairs = (
            call.new_tuple([constant(at, start.provenance), each])
            for at, each in enumerate(items.exact, start.constant.value)
        )
        return call.new_iterator(Items.of(pairs))
    return call.new_iterator(items.subset().map(lambda each: call.new_tuple([Value((INT,), position), each])))


def zipped(call: LibraryCall, arguments: list[Passed]) -> Items:
    if any(argument.stars for argument in arguments):
        return _transposed(call, arguments)
    columns = [call.items_of(argument) for argument in arguments]
    exact = [column.exact for column in columns if column.exact is not None]
    if len(exact) == len(columns) or () in exact:
        return Items.of(call.new_tuple(row) for row in zip(*exact, strict=False))
    return Items(None, call.new_tuple(column.element for column in columns))


def _transposed(call: LibraryCall, arguments: list[Passed]) -> Items:
    """`zip(*rows)`, for any number of rows."""
    row = call.items_of(arguments[0])
    if len(arguments) > 1:
        raise NotModelled
    return row.map(lambda cell: call.new(tuple, Items(None, cell)))


@model("zip")
def _zip(call: LibraryCall) -> Value:
    return call.new_iterator(zipped(call, call.positional))


def spread_over(call: LibraryCall, function: Value, rows: Items) -> Items:
    def apply(row: Value) -> Value:
        cells = iterate(call.m, row, call.site, "spread with `*`")
        arguments = (
            [Passed(cells.element, call.site, stars=1)]
            if cells.exact is None
            else [Passed(c, call.site) for c in cells.exact]
        )
        return call.m.call(function, arguments, call.site)

    return mapped(call.m, rows, call.site, apply)


@model("map")
def _map(call: LibraryCall) -> Value:
    function = call.at(0).value
    if len(call.positional) == 2:
        return call.new_like(call.at(1), ITERATOR, call.map(function, call.items(1)))
    return call.new_iterator(spread_over(call, function, zipped(call, call.positional[1:])))


@model("filter", "itertools.filterfalse", "itertools.takewhile", "itertools.dropwhile")
def _filter(call: LibraryCall) -> Value:
    items, test = call.items(1), call.optional(0)
    if test is None and call.name == "filter":
        truthy = [each for each in items.exact or () if outcome_of(call.m, each) is not False]
        if items.exact and (missed := items.element.provenance.taints):
            items = Items.of(truthy) if truthy else Items(None, placeholder(missed))
        kept = items.element.narrowed(shape for shape in items.element.shapes if truthiness(call.m, shape) is not False)
        return call.new_like(call.at(1), ITERATOR, Items.any_number_of(kept))
    verdicts = call.map(test, items).element if test else NOTHING
    control = deciders(call.m, verdicts)
    if call.name == "filter" and outcome_of(call.m, verdicts) is False:
        if missed := verdicts.provenance.taints:
            return call.new_iterator(Items(None, placeholder(missed)))
        items = Items(None, Value((OFF_SCHEMA,), items.element.provenance))
    return call.new_like(call.at(1), ITERATOR, items.subset()).under(control)


@model("reversed")
def _reversed(call: LibraryCall) -> Value:
    items = call.items(0)
    return call.new_like(
        call.at(0), ITERATOR, items if items.exact is None else replace(items, exact=items.exact[::-1])
    )


def ordering(
    call: LibraryCall, items: Items, site_of: Passed, key: Value | None = None
) -> tuple[Origins, Value | None]:
    """What decides the order of the elements, and the failure if they have none."""
    key = key or call.optional(None, "key")
    keys = call.map(key, items).element if key else items.element
    is_single = items.exact is not None and len(items.exact) < 2
    if not is_single and defines(call.m, keys, "__lt__", "__gt__"):
        sites = (site_of.site, site_of.site)
        keys = mapped(
            call.m, Items(None, keys), call.site, lambda each: compare(call.m, "<", each, each, sites, call.site)
        ).element
    is_ordered = is_single or not (
        lacks_methods(call.m, keys, "__lt__", "__gt__")
        or trial(call.m, lambda each: operator.lt(each, each), [keys]) == []
    )
    pair = items.exact if is_ordered and not key and len(items.exact or ()) == 2 else None
    if pair and trial(call.m, operator.lt, pair) == []:
        return frozenset(), refuse_operands(call.m, "<", pair[0], pair[1], (call.site, call.site), call.site)
    if not is_ordered:
        action = f"ordered by `{call.short_name}`" + ("" if key else " with no `key=`")
        return frozenset(), fail(
            call.m,
            call.m.opened(keys, objects=True),
            site_of.site,
            action,
            call.site,
            remedy="order by one field, with `key=lambda each: each[...]`",
        )
    influences = call.m.provenance_of(keys).influences
    # Without a key, a tuple's later parts only break ties.
    return influences if key else influences - taints_among(influences) | _leading(call, keys), None


def _leading(call: LibraryCall, keys: Value) -> Origins:
    contents = [call.m.content(shape) for shape in keys.shapes if isinstance(shape, Box)]
    firsts = [content.exact[0] for content in contents if isinstance(content, Items) and content.exact]
    return call.m.provenance_of(*firsts).influences


@model("sorted")
def _sorted(call: LibraryCall) -> Value:
    items = call.items(0)
    control, failure = ordering(call, items, call.at(0))
    if items.exact and len(call.arguments) == 1 and all(each.constant for each in items.exact) and not failure:
        with suppress(TypeError):
            return call.new_like(
                call.at(0), list, Items.of(sorted(items.exact, key=lambda each: getattr(each.constant, "value", 0)))
            )
    return failure or call.new_like(call.at(0), list, items.shuffled()).under(control)


@model("min", "max")
def _extreme(call: LibraryCall) -> Value:
    call.takes_anything()
    if len(call.positional) == 1 and not call.has_spread:
        items = call.items(0)
    elif call.positional:
        items = concatenated(
            Items.any_number_of(each.value) if each.stars else Items.of([each.value]) for each in call.positional
        )
    else:
        raise NotModelled
    control, failure = ordering(call, items, call.positional[0])
    default = call.given(None, "default")
    pick, is_plain = min if call.name == "min" else max, len(call.arguments) == len(call.positional)
    if items.exact and is_plain and (results := folded(lambda *options: pick(options), items.exact)):
        return join_all(constant(result, call.provenance) for result in results)
    return failure or or_nothing(items.element.join(default.value if default else NOTHING)).under(control)


def or_nothing(element: Value) -> Value:
    """Taking an element from an empty container raises; the path goes on only as one that is ruled out."""
    return element if element.shapes else Value((OFF_SCHEMA,))


@model("statistics.median", "statistics.median_low", "statistics.median_high", "statistics.mode")
def _one_of(call: LibraryCall) -> Value:
    element = call.m.opened(call.items(0).element, objects=True)
    if call.short_name != "median":
        return or_nothing(element).with_provenance(call.provenance)
    is_numeric = all(shape.python_type in (int, float) for shape in element.shapes)
    return call.gives(NUMBER) if is_numeric else ordering(call, call.items(0), call.at(0))[1] or harmless(call)


@model("statistics.multimode")
def _modes(call: LibraryCall) -> Value:
    return call.new(list, call.items(0).some()).under(call.provenance.influences)


@model("sum")
def _sum(call: LibraryCall) -> Value:
    items, total = call.items(0), call.optional(1, "start") or constant(0)
    sites, control = (call.site, call.at(0).site), tested_provenance(call.m, call.at(0).value).control
    if defines(call.m, items.element.join(total), "__add__", "__radd__"):
        return call.apply(
            Value((Library("functools.reduce"),)), Value((Library("operator.add"),)), call.new(list, items), total
        )
    if items.exact is not None:
        for element in items.exact:
            total = binary(call.m, "+", total, element, sites, call.site)
        return total.under(control)
    once = binary(call.m, "+", total, items.element, sites, call.site)
    # With no element it is the integer that it starts from.
    shapes = [
        NUMBER if each is FLOAT else Scalar(each.python_type) if isinstance(each, Const) else each
        for each in once.shapes
    ]
    for box in once.shapes:
        if isinstance(box, Box) and isinstance(content := call.m.content(box), Items):
            call.m.update(box, content.some())
    return once.narrowed(dict.fromkeys(shapes)).under(control)


@model("any", "all")
def _any(call: LibraryCall) -> Value:
    items = call.items(0)
    if defines(call.m, items.element, "__bool__", "__len__"):
        items = call.map(Value((Library("bool"),)), items)
    provenance = derived([tested_provenance(call.m, items.element), call.at(0).value.provenance])
    decisive = call.name == "any"
    # What the schema rules out for each element is ruled out for the list, empty or not.
    is_ruled_out = outcome_of(call.m, items.element) is False and provenance.has(Output)
    outcomes = (
        [False if is_ruled_out else None] if items.exact is None else [outcome_of(call.m, each) for each in items.exact]
    )
    return truth(decisive if decisive in outcomes else None if None in outcomes else not decisive, provenance)


@model("bool")
def _bool(call: LibraryCall) -> Value:
    if not call.arguments:
        return constant(False)
    value = call.m.opened(call.at(0).value, objects=True)
    return truth(outcome_of(call.m, value), tested_provenance(call.m, value))


@model("next")
def _next(call: LibraryCall) -> Value:
    if defines(call.m, call.at(0).value, "__next__"):
        drained = call.apply(Value((Library("iter.drain"),)), call.at(0).value)
        return call.apply(Value((Library("next"),)), drained, call.at(1).value)
    source, default = call.value(0), call.given(1)
    if not any(shape.python_type in (ITERATOR, None) for shape in source.shapes):
        return fail(
            call.m,
            source,
            call.at(0).site,
            "passed to `next`, which needs an iterator",
            remedy="wrap it in `iter(...)`",
        )
    items = call.items(0)
    for box in source.shapes:
        if isinstance(box, Box) and isinstance(content := call.m.content(box), Items):
            call.m.update(box, content.some())
    if items.exact:
        return items.exact[0]
    if items.ruled_out_by and default is None:
        return fail(call.m, items.element, call.at(0).site, "`next` finds nothing", exception="StopIteration")
    return or_nothing(items.element.join(default.value if default else NOTHING)).under(source.provenance.control)

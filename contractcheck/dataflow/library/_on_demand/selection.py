"""Picking and placing elements: `bisect`, `heapq` and `random`."""

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import Items
from contractcheck.dataflow.domain.provenance import Opaque
from contractcheck.dataflow.domain.values import Value, constant
from contractcheck.dataflow.library.iterables import or_nothing, ordering
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.library.pure import declare_unchecked
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.failures import leave_open
from contractcheck.dataflow.python.iteration import concatenated
from contractcheck.dataflow.python.samples import FLOAT
from contractcheck.shapes.shape import INT, NONE

declare_unchecked(
    {"random": [(INT, "randint randrange getrandbits"), (FLOAT, "random uniform gauss expovariate"), (NONE, "seed")]}
)


@model("heapq.nsmallest", "heapq.nlargest")
def _top(call: LibraryCall) -> Value:
    items = call.items(1, "iterable")
    control, failure = ordering(call, items, call.at(1, "iterable"), call.optional(2, "key"))
    return failure or call.new(list, items.some()).under(control)


@model("heapq.merge")
def _merge(call: LibraryCall) -> Value:
    items = concatenated(map(call.items_of, call.positional)).some()
    is_alone = len(call.positional) < 2 and not call.has_spread
    control, failure = (frozenset(), None) if is_alone else ordering(call, items, call.positional[0])
    return failure or call.new_iterator(items).under(control)


@model("heapq.heappushpop", "heapq.heapreplace")
def _exchange(call: LibraryCall) -> Value:
    call.delegate("heapq.heappush", call.at(0), call.at(1))
    return call.delegate("heapq.heappop", call.at(0))


@model("bisect bisect_left bisect_right", of="bisect")
def _bisect(call: LibraryCall) -> Value:
    items, sought, key = call.items(0, "a"), call.at(1, "x"), call.optional(None, "key")
    keys = (call.map(key, items.some()) if key else items).element
    sites = (sought.site, call.at(0, "a").site)
    order = compare(call.m, "<", sought.value, keys, sites, call.site) if keys.shapes else sought.value
    return Value((INT,), call.m.provenance_of(order))


@model("insort insort_left insort_right", of="bisect")
def _insort(call: LibraryCall) -> Value:
    done = call.delegate("list.insert", call.at(0, "a"), constant(0), call.at(1, "x"))
    ordering(call, call.items(0, "a"), call.at(1, "x"))
    return done


@model("Random SystemRandom", of="random")
def _generator(_: LibraryCall) -> Value:
    return Value((Library("random"),))


@model("choice choices sample", of="random")
def _draw(call: LibraryCall) -> Value:
    if any(shape.python_type is dict for shape in call.value(0, "population").shapes):
        leave_open(call.m, call.at(0, "population"), f"passed to `{call.short_name}`", "it indexes a dict by position")
    element = call.items(0, "population").element.under(frozenset({Opaque("chance")}))
    if call.optional(None, "weights"):
        call.delegate("sum", call.at(None, "weights"))
    return or_nothing(element) if call.short_name == "choice" else call.new(list, Items.any_number_of(element))

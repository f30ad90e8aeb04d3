"""Methods of lists, tuples, sets and deques."""

from collections.abc import Callable
from dataclasses import replace

from contractcheck.dataflow.domain.heap import EMPTY, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value
from contractcheck.dataflow.library.iterables import or_nothing, ordering
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.python.iteration import concatenated
from contractcheck.dataflow.python.stores import refuse_float, refuse_unhashable
from contractcheck.shapes.shape import BOOL, INT


def _change(call: LibraryCall, change: Callable[[Items], Items]) -> Value:
    boxes = call.boxes()
    for box, content in boxes:
        if isinstance(content, Items):
            changed = change(content)
            call.m.update(box, changed if box.cls is list else changed.some(), surely=len(boxes) == 1)
    return NONE_VALUE


def _stored(call: LibraryCall, items: Items) -> Items:
    return items.map(lambda element: element.under(call.m.state.control))


@model("list.append", "set.add", "collections.deque.append", "collections.deque.appendleft")
def _append(call: LibraryCall) -> Value:
    added = _stored(call, Items.of([call.at(1).value]))
    if (
        failure := refuse_unhashable(call.m, call.value(0), call.at(1).value, call.at(1).site)
        if call.name == "set.add"
        else None
    ):
        return failure
    return _change(call, lambda items: items + added)


@model("list.insert", "collections.deque.insert", "heapq.heappush")
def _insert(call: LibraryCall) -> Value:
    added = _stored(call, Items.of([call.at(2 if call.short_name == "insert" else 1).value]))
    return _change(call, lambda items: (items + added).shuffled())


@model("list.extend", "set.update", "collections.deque.extend", "collections.deque.extendleft")
def _extend(call: LibraryCall) -> Value:
    added = _stored(call, concatenated(call.items(index) for index in range(1, len(call.positional))))
    return _change(call, lambda items: items + added)


@model("list.pop", "set.pop", "collections.deque.pop", "collections.deque.popleft", "heapq.heappop")
def _pop(call: LibraryCall) -> Value:
    items, given = call.items(0), call.optional(1)
    if failure := given and refuse_float(call.m, given, call.at(1).site):
        return failure
    index = -1 if given is None else given.constant.value if given.constant else None
    if (
        call.name == "list.pop"
        and items.exact
        and isinstance(index, int)
        and -len(items.exact) <= index < len(items.exact)
    ):
        rest = list(items.exact)
        taken = rest.pop(index)
        _change(call, lambda _: Items.of(rest))
        return taken
    _change(call, Items.some)
    return or_nothing(items.element)


@model("list.remove", "collections.deque.remove", "collections.deque.rotate")
@model("remove discard difference_update intersection_update", of="set")
def _remove(call: LibraryCall) -> Value:
    call.takes_anything()
    control = call.provenance.influences | call.m.state.control
    return _change(call, lambda items: items.some().map(lambda element: element.under(control)))


@model("list.clear", "set.clear", "collections.deque.clear")
def _clear(call: LibraryCall) -> Value:
    return _change(call, lambda _: EMPTY)


@model("list.sort", "heapq.heapify", "random.shuffle")
def _sort(call: LibraryCall) -> Value:
    control = frozenset() if call.short_name == "shuffle" else ordering(call, call.items(0), call.at(0))[0]
    return _change(call, lambda items: items.shuffled().map(lambda element: element.under(control)))


@model("list.reverse", "collections.deque.reverse")
def _reverse(call: LibraryCall) -> Value:
    return _change(call, lambda items: replace(items, exact=items.exact and items.exact[::-1]))


@model("list.copy", "set.copy", "frozenset.copy", "collections.deque.copy")
def _copy(call: LibraryCall) -> Value:
    return call.new_like(call.at(0), call.boxes()[0][0].cls, call.items(0))


@model("list.index", "list.count", "tuple.index", "tuple.count", "collections.deque.index", "collections.deque.count")
def _position(call: LibraryCall) -> Value:
    call.takes_anything()
    return call.gives(INT)


@model("issubset issuperset isdisjoint", of="set")
@model("issubset issuperset isdisjoint", of="frozenset")
def _relation(call: LibraryCall) -> Value:
    call.items(1)
    call.takes_anything()
    return call.gives(BOOL)


@model("union intersection difference symmetric_difference", of="set")
@model("union intersection difference symmetric_difference", of="frozenset")
def _combine(call: LibraryCall) -> Value:
    parts = [call.items_of(argument) for argument in call.positional]
    return call.new(frozenset if call.name.startswith("frozenset") else set, concatenated(parts).some())

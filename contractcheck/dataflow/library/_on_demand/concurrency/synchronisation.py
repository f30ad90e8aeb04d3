"""Queues, locks and events. Where one may block, other work catches up."""

from collections import deque

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import EMPTY
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant
from contractcheck.dataflow.engine.runs import catch_up
from contractcheck.dataflow.library.iterables import or_nothing
from contractcheck.dataflow.library.model import LibraryCall
from contractcheck.dataflow.library.natives import member, native, nothing, state_of
from contractcheck.dataflow.python.conditions import tested_provenance
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.members import set_own
from contractcheck.dataflow.python.suspended import pending
from contractcheck.shapes.shape import BOOL, INT

_QUEUES = ("Queue", "LifoQueue", "PriorityQueue")
_SIGNALS = ("Lock", "Semaphore", "BoundedSemaphore", "Event", "Condition", "Barrier")

QUEUE = native(*(f"queue.{name}" for name in (*_QUEUES, "SimpleQueue")))
ASYNC_QUEUE = native(*(f"asyncio.{name}" for name in _QUEUES), base=QUEUE)
SIGNAL = native(*(f"threading.{name}" for name in (*_SIGNALS, "RLock")))
ASYNC_SIGNAL = native(*(f"asyncio.{name}" for name in (*_SIGNALS, "timeout", "timeout_at")), base=SIGNAL)


def _perhaps_awaited(call: LibraryCall, result: Value) -> Value:
    return pending(call.m, call.short_name, result, call.site) if call.name.startswith("asyncio") else result


@member(QUEUE, "__init__")
def _init_queue(call: LibraryCall) -> Value:
    set_own(call.m, call.at(0).value, "queue", call.new(deque, EMPTY), is_new=True)
    return NONE_VALUE


@member(QUEUE, "put put_nowait")
@member(ASYNC_QUEUE, "put")
def _put(call: LibraryCall) -> Value:
    call.apply(Value((Library("collections.deque.append"),)), state_of(call, "queue"), call.at(1, "item").value)
    return _perhaps_awaited(call, NONE_VALUE)


@member(QUEUE, "get get_nowait")
@member(ASYNC_QUEUE, "get")
def _get(call: LibraryCall) -> Value:
    catch_up(call.m)
    return _perhaps_awaited(call, or_nothing(iterate(call.m, state_of(call, "queue"), call.site).element))


@member(QUEUE, "empty full qsize")
def _size(call: LibraryCall) -> Value:
    catch_up(call.m)
    return Value((INT if call.short_name == "qsize" else BOOL,), tested_provenance(call.m, state_of(call, "queue")))


@member(QUEUE, "join")
@member(ASYNC_QUEUE, "join")
@member(SIGNAL, "acquire wait __enter__ __aenter__ is_set locked")
@member(ASYNC_SIGNAL, "acquire wait")
def _wait(call: LibraryCall) -> Value:
    catch_up(call.m)
    return _perhaps_awaited(call, Value((BOOL,)))


@member(SIGNAL, "wait_for")
@member(ASYNC_SIGNAL, "wait_for")
def _wait_until(call: LibraryCall) -> Value:
    catch_up(call.m)
    return _perhaps_awaited(call, call.apply(call.at(1, "predicate").value))


@member(SIGNAL, "set notify notify_all")
def _signal(call: LibraryCall) -> Value:
    """The store tells whoever waits that more has happened."""
    set_own(call.m, call.at(0).value, "<set>", constant(True))
    return NONE_VALUE


member(QUEUE, "task_done")(nothing)
member(SIGNAL, "__init__ __exit__ __aexit__ release clear")(nothing)

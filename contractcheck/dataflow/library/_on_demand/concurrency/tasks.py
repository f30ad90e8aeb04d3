"""Tasks, threads and futures: `asyncio`, `threading` and `concurrent.futures`."""

from collections.abc import Callable, Sequence
from functools import partial

from contractcheck.dataflow.domain.callables import Closure, Library, Passed, ToolFunction
from contractcheck.dataflow.domain.heap import EMPTY, ITERATOR, Box, Items
from contractcheck.dataflow.domain.provenance import derived
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import NONE_VALUE, OFF_SCHEMA, RAISED, Pending, Value, constant, join_all
from contractcheck.dataflow.engine import runs
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.library.iterables import spread_over, zipped
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.natives import itself, made, member, native, nothing, state_of
from contractcheck.dataflow.python.calls import spread_keywords
from contractcheck.dataflow.python.comparisons import truth
from contractcheck.dataflow.python.escapes import escape
from contractcheck.dataflow.python.exceptions import exception_info
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.iteration import concatenated, iterate, taken_from
from contractcheck.dataflow.python.kinds import unanimous
from contractcheck.dataflow.python.members import definition_of, get_own, set_own
from contractcheck.dataflow.python.special import dispatch
from contractcheck.dataflow.python.suspended import awaited, deferred, is_async, is_many, pending
from contractcheck.shapes.shape import BOOL, INT, NONE, NUMBER, STR, Scalar, Shape, Unknown

_OF_FUTURES = """cancelling get_context get_coro get_loop get_stack print_stack remove_done_callback set_exception
    set_running_or_notify_cancel uncancel"""
FUTURE = native(
    *("asyncio.Future", "asyncio.Task", "concurrent.futures.Future"),
    stand_in=type("Future", (), dict.fromkeys(_OF_FUTURES.split())),
    is_open=False,
)
GROUP = native("asyncio.TaskGroup")
POOL = native("concurrent.futures.ThreadPoolExecutor", base=GROUP)
LOOP = native("asyncio.AbstractEventLoop", "asyncio.Runner")
THREAD = native("threading.Thread")

_NO_RESULT_YET = Value((OFF_SCHEMA,))


def _started(call: LibraryCall, given: Sequence[Value], body: Callable[[], Value], many: bool = False) -> Value:
    """The future of work that starts here."""
    m, future = call.m, made(call, FUTURE, {"<result>": _NO_RESULT_YET})

    def run() -> Value:
        result = body()
        if m.state.alive:
            set_own(m, future, "<result>", result)
        return result

    runs.start(m, future.shapes[0], call.site, given, run, is_many=many)
    return future


def _as_task(call: LibraryCall, value: Value) -> Value:
    m = call.m
    futures = value.narrowed(shape for shape in value.shapes if definition_of(shape) is FUTURE)
    rest = value.narrowed(shape for shape in value.shapes if shape not in futures.shapes)
    if not any(isinstance(shape, Work) for shape in rest.shapes):
        return futures.join(made(call, FUTURE, {"<result>": awaited(m, rest, call.site)})) if rest.shapes else futures
    many = any(isinstance(shape, Work) and is_many(m, shape) for shape in rest.shapes)
    return futures.join(_started(call, [rest], lambda: awaited(m, rest, call.site), many))


def _wait_for(m: Machine, *futures: Value, are_done: bool = True) -> None:
    runs.catch_up(m)
    for future in futures if are_done else ():
        for shape in future.shapes:
            runs.finish(m, shape, surely=len(future.shapes) == 1)


def _result_of(m: Machine, future: Value) -> Value:
    result = taken_from(future, get_own(m, future, "<result>"))
    return result if result.shapes else m.opened(future)


def _later(call: LibraryCall, finish: Callable[[LibraryCall], Value], given: Sequence[Passed]) -> Value:
    """A coroutine of the library's, which does its work when it is awaited."""
    call.takes_anything()
    name, site = call.name, call.site
    return deferred(
        call.m, name, name, site, given, lambda m, now: finish(LibraryCall(m, f"{name}.later", now, site)), False
    )


@model("asyncio.run")
def _run(call: LibraryCall) -> Value:
    result = awaited(call.m, call.at(0).value, call.site)
    runs.catch_up(call.m)
    return result


@model("anyio.run", "trio.run")
def _run_function(call: LibraryCall) -> Value:
    return call.delegate("asyncio.run", call.m.call(call.value(0), call.positional[1:], call.site))


@model("asyncio.gather")
def _gather(call: LibraryCall) -> Value:
    m, tasks, first_raised = call.m, [], len(call.m.notes.raised)
    for argument in call.positional:
        if all(map(_is_own_collection, argument.value.shapes)):
            call.takes_anything()
            escape(m, [argument.value], "it is passed to `gather` as one argument")
            action = "passed to `asyncio.gather` without `*`"
            return fail(m, argument.value, argument.site, action, remedy="spread it with `*`")
        tasks.append(argument.with_value(_as_task(call, argument.value)))
    keeps_errors = call.optional(None, "return_exceptions")

    def collect(later: LibraryCall) -> Value:
        _wait_for(later.m, *(each.value for each in later.arguments))
        errors = join_all(each for each in later.m.notes.raised[first_raised:] if definition_of(each.shapes[0]))
        parts = []
        for each in later.arguments:
            result = _result_of(later.m, each.value)
            if keeps_errors:
                result = join_all([result, result.narrowed([Scalar(Exception)]), errors])
            parts.append(Items.any_number_of(result) if each.stars else Items.of([result]))
        return later.new(list, concatenated(parts))

    return _later(call, collect, tasks)


def _is_own_collection(shape: Shape) -> bool:
    return shape.python_type in (list, ITERATOR) and not (isinstance(shape, Box) and shape.declared)


@model("asyncio.wait_for", "asyncio.shield")
def _await_within(call: LibraryCall) -> Value:
    return _later(call, lambda later: awaited(later.m, later.arguments[0].value, later.site), [call.at(0, "fut")])


@model("asyncio.sleep")
def _sleep(call: LibraryCall) -> Value:
    runs.catch_up(call.m)
    return Value((Pending(None, call.optional(1, "result") or NONE_VALUE),))


@model("asyncio.to_thread")
def _to_thread(call: LibraryCall) -> Value:
    given = [call.at(0), *call.arguments[1:]]
    return _later(call, lambda later: later.m.call(later.arguments[0].value, later.arguments[1:], later.site), given)


@model("asyncio.create_task", "asyncio.ensure_future", "asyncio.run_coroutine_threadsafe")
def _task(call: LibraryCall) -> Value:
    return _as_task(call, call.at(0, "coro").value)


@model("asyncio.as_completed", "asyncio.wait", "concurrent.futures.as_completed", "concurrent.futures.wait")
def _some_futures(call: LibraryCall) -> Value:
    m, futures = call.m, call.items(0, "fs").map(lambda each: _as_task(call, each))
    _wait_for(m, *(futures.exact or [futures.element]), are_done=len(call.arguments) == 1 and call.short_name == "wait")
    if call.short_name == "as_completed":
        return call.new_like(call.at(0, "fs"), ITERATOR, futures.shuffled())
    parts = [call.new(set, futures.subset()), call.new(set, futures.subset())]
    if call.name == "asyncio.wait":
        return pending(m, call.name, call.new_tuple(parts), call.site)
    cls = call.delegate("collections.namedtuple", constant("DoneAndNotDoneFutures"), constant("done not_done"))
    return call.apply(cls, *parts)


@member(FUTURE, "result __await__")
def _result(call: LibraryCall) -> Value:
    _wait_for(call.m, call.at(0).value)
    return _result_of(call.m, call.at(0).value)


@member(FUTURE, "__init__ set_result")
def _set_result(call: LibraryCall) -> Value:
    result = call.at(1).value if call.short_name == "set_result" else _NO_RESULT_YET
    set_own(call.m, call.at(0).value, "<result>", result)
    return NONE_VALUE


@member(FUTURE, "exception")
def _exception(call: LibraryCall) -> Value:
    _wait_for(call.m, call.at(0).value)
    return call.gives(NONE, RAISED).join(exception_info(call.m)[1])


@member(FUTURE, "add_done_callback")
def _when_done(call: LibraryCall) -> Value:
    future, callback = call.at(0).value, call.at(1).value
    _started(call, [future, callback], lambda: call.apply(callback, future))
    return NONE_VALUE


@member(FUTURE, "done cancel cancelled running")
@member(THREAD, "is_alive")
@member(LOOP, "is_running is_closed")
def _ask(call: LibraryCall) -> Value:
    runs.catch_up(call.m)
    return call.gives(BOOL)


member(FUTURE, "get_name")(lambda call: call.gives(STR))
member(THREAD, "ident native_id", "property")(lambda call: call.gives(INT, NONE))
member(FUTURE, "set_name")(nothing)


@member(GROUP, "__init__")
def _init_group(call: LibraryCall) -> Value:
    if call.given(None, "initializer"):
        raise NotModelled
    set_own(call.m, call.at(0).value, "<started>", call.new(list, EMPTY), is_new=True)
    return NONE_VALUE


member(GROUP, "__enter__ __aenter__")(itself)


@member(GROUP, "__exit__ __aexit__ shutdown")
def _leave_group(call: LibraryCall) -> Value:
    started = iterate(call.m, state_of(call, "<started>"), call.site)
    _wait_for(call.m, *(started.exact or [started.element]), are_done=not call.given(None, "wait"))
    return NONE_VALUE


@member(GROUP, "create_task")
@member(POOL, "submit")
def _add_to_group(call: LibraryCall) -> Value:
    future = _submitted(call, 1) if call.short_name == "submit" else _as_task(call, call.at(1, "coro").value)
    call.apply(Value((Library("list.append"),)), state_of(call, "<started>"), future)
    return future


def _submitted(call: LibraryCall, at: int) -> Value:
    function, given = call.at(at).value, call.arguments[at + 1 :]
    return _started(call, [function, *(each.value for each in given)], lambda: call.m.call(function, given, call.site))


@member(POOL, "map")
def _pool_map(call: LibraryCall) -> Value:
    """Done in order, which is one of the ways in which it may be done."""
    return call.new_iterator(spread_over(call, call.at(1).value, zipped(call, call.positional[2:])))


@model("get_event_loop get_running_loop new_event_loop", of="asyncio")
def _loop(call: LibraryCall) -> Value:
    return made(call, LOOP)


model("asyncio.set_event_loop", "nest_asyncio.apply")(nothing)
member(LOOP, "__init__ __exit__ close")(nothing)
member(LOOP, "__enter__")(itself)
member(LOOP, "time")(lambda call: call.gives(NUMBER))
member(LOOP, "create_future")(lambda call: made(call, FUTURE, {"<result>": _NO_RESULT_YET}))
member(LOOP, "create_task")(lambda call: _as_task(call, call.at(1).value))
member(LOOP, "run_in_executor")(lambda call: _submitted(call, 2))
member(LOOP, "run_until_complete run")(lambda call: call.delegate("asyncio.run", *call.arguments[1:]))


@member(THREAD, "__init__")
def _init_thread(call: LibraryCall) -> Value:
    given = {
        "<target>": call.optional(2, "target"),
        "<args>": call.optional(4, "args"),
        "<kwargs>": call.optional(5, "kwargs"),
    }
    for name, value in given.items():
        set_own(call.m, call.at(0).value, name, value or NONE_VALUE, is_new=True)
    set_own(call.m, call.at(0).value, "name", call.optional(3, "name") or Value((STR,)), is_new=True)
    return NONE_VALUE


@member(THREAD, "run")
def _run_target(call: LibraryCall) -> Value:
    m, site = call.m, call.site
    target, positional, keywords = (state_of(call, f"<{name}>") for name in ("target", "args", "kwargs"))
    items = EMPTY if positional.shapes == (NONE,) else iterate(m, positional, site, "passed as `args`")
    given = call.spread(items)
    given += [] if keywords.shapes == (NONE,) else spread_keywords(m, keywords, site)
    return NONE_VALUE if target.shapes == (NONE,) else m.call(target, given, site)


@member(THREAD, "start")
def _start_thread(call: LibraryCall) -> Value:
    thread = call.at(0).value
    for shape in thread.shapes:
        one = thread.narrowed([shape])
        runs.start(call.m, shape, call.site, [one], partial(dispatch, call.m, one, ["run"], call.site))
    return NONE_VALUE


@member(THREAD, "join")
def _join_thread(call: LibraryCall) -> Value:
    _wait_for(call.m, call.at(0).value, are_done=len(call.arguments) == 1)
    return NONE_VALUE


@model("asyncio.iscoroutine", "inspect.iscoroutine", "inspect.isawaitable")
def _is_awaitable(call: LibraryCall) -> Value:
    value = call.at(0).value

    def is_coroutine(shape: Shape) -> bool | None:
        if isinstance(shape, Unknown) or definition_of(shape):
            return None
        return isinstance(shape, Pending | Work) and not shape.python_type

    outcomes = map(is_coroutine, value.shapes)
    may_be_async = any(is_async(call.m, output.call.tool) is None for output in value.provenance.outputs)
    return truth(None if may_be_async else unanimous(outcomes), derived([value.provenance]))


@model("asyncio.iscoroutinefunction", "inspect.iscoroutinefunction")
def _is_async_function(call: LibraryCall) -> Value:
    def is_async_shape(shape: Shape) -> bool | None:
        if isinstance(shape, ToolFunction):
            return is_async(call.m, shape.tool)
        return shape.function.is_async if isinstance(shape, Closure) else None

    return truth(unanimous(map(is_async_shape, call.at(0).value.shapes)), call.provenance)

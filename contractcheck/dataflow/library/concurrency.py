"""`asyncio` and thread pools. Concurrent work is analysed in the order in which it is written."""

from contractcheck.dataflow.domain.callables import Closure, Library, ToolFunction
from contractcheck.dataflow.domain.heap import ITERATOR, Items
from contractcheck.dataflow.domain.provenance import derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Pending, Value, unknown
from contractcheck.dataflow.library.iterables import spread_over, zipped
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.python.comparisons import truth, unanimous
from contractcheck.dataflow.python.escapes import escape
from contractcheck.dataflow.python.expressions import awaited
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.functions import pending
from contractcheck.dataflow.python.iteration import concatenated
from contractcheck.dataflow.python.tool_calls import is_async
from contractcheck.shapes.shape import Scalar, Shape, Unknown


@model("asyncio.run")
def _run(call: LibraryCall) -> Value:
    return awaited(call.m, call.at(0).value, call.site)


@model("asyncio.gather")
def _gather(call: LibraryCall) -> Value:
    call.takes_anything()
    parts = []
    for argument in call.positional:
        if all(
            shape.python_type in (list, ITERATOR) and not getattr(shape, "declared", None)
            for shape in argument.value.shapes
        ):
            escape(call.m, [argument.value], "it is passed to `gather` as one argument")
            return fail(
                call.m,
                argument.value,
                argument.site,
                "passed to `asyncio.gather` without `*`",
                remedy="spread it with `*`",
            )
        result = awaited(call.m, argument.value, argument.site)
        if call.optional(None, "return_exceptions"):
            result = result.join(Value((Scalar(Exception),), result.provenance))
        parts.append(Items.any_number_of(result) if argument.stars else Items.of([result]))
    return pending(call.m, "asyncio.gather", call.new(list, concatenated(parts)), call.site)


@model("asyncio.wait_for", "asyncio.shield")
def _wait_for(call: LibraryCall) -> Value:
    return pending(call.m, call.name, awaited(call.m, call.at(0).value, call.site), call.site)


@model("asyncio.sleep")
def _sleep(_: LibraryCall) -> Value:
    return NONE_VALUE


@model("asyncio.to_thread")
def _to_thread(call: LibraryCall) -> Value:
    call.takes_anything()
    return pending(call.m, call.name, call.m.call(call.at(0).value, call.arguments[1:], call.site), call.site)


@model("asyncio.as_completed")
def _as_completed(call: LibraryCall) -> Value:
    results = call.items(0).map(lambda each: Value((Pending(None, awaited(call.m, each, call.site)),)))
    return call.new_iterator(results.shuffled())


@model("concurrent.futures.ThreadPoolExecutor")
def _pool(call: LibraryCall) -> Value:
    return Value((Library(call.name),))


@model("concurrent.futures.ThreadPoolExecutor.map")
def _pool_map(call: LibraryCall) -> Value:
    return call.new_iterator(spread_over(call, call.at(0).value, zipped(call, call.positional[1:])))


@model("concurrent.futures.ThreadPoolExecutor.submit")
def _submit(call: LibraryCall) -> Value:
    call.takes_anything()
    result = call.m.call(call.at(0).value, call.arguments[1:], call.site)
    return unknown("a future is not modelled", call.m.provenance_of(result))


@model("asyncio.create_task", "asyncio.ensure_future")
def _task(call: LibraryCall) -> Value:
    """A task runs whether or not it is awaited, and has methods of its own."""
    result = awaited(call.m, call.at(0).value, call.site)
    return Value((Pending(None, result, is_task=True),))


@model("asyncio.iscoroutine", "asyncio.isfuture", "inspect.iscoroutine", "inspect.isawaitable")
def _is_awaitable(call: LibraryCall) -> Value:
    value = call.at(0).value
    outcomes = [None if isinstance(shape, Unknown) else isinstance(shape, Pending) for shape in value.shapes]
    may_be_async = any(is_async(call.m, output.call.tool) is None for output in value.provenance.outputs)
    return truth(None if may_be_async else unanimous(outcomes), derived([value.provenance]))


@model("asyncio.iscoroutinefunction", "inspect.iscoroutinefunction")
def _is_async_function(call: LibraryCall) -> Value:
    def is_async_shape(shape: Shape) -> bool | None:
        if isinstance(shape, ToolFunction):
            return is_async(call.m, shape.tool)
        return shape.function.is_async if isinstance(shape, Closure) else None

    return truth(unanimous(map(is_async_shape, call.at(0).value.shapes)), call.provenance)

"""`contextlib`."""

from contractcheck.dataflow.domain.callables import Library, Namespace, Partial, Passed
from contractcheck.dataflow.domain.heap import EMPTY, Box, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant
from contractcheck.dataflow.library.iterables import or_nothing
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.natives import itself, made, member, native, nothing, state_of
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.exceptions import exception_info
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.loops import for_each
from contractcheck.dataflow.python.managers import GENERATOR
from contractcheck.dataflow.python.members import set_own
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.dataflow.python.suspended import awaited, exhaust
from contractcheck.shapes.shape import Unknown

GENERATED = native("contextlib._GeneratorContextManager")
WRAPPER = native("contextlib.nullcontext")
CLOSING = native("contextlib.closing", "contextlib.aclosing", base=WRAPPER)
MANAGER = native("contextlib.AbstractContextManager", "contextlib.AbstractAsyncContextManager")
STACK = native("contextlib.ExitStack", "contextlib.AsyncExitStack")


@model("contextlib.contextmanager", "contextlib.asynccontextmanager")
def _contextmanager(call: LibraryCall) -> Value:
    return Value((Partial(Value((Library("contextlib.contextmanager.call"),)), (call.at(0),)),))


@model("contextlib.contextmanager.call")
def _call_generator(call: LibraryCall) -> Value:
    call.takes_anything()
    return made(call, GENERATED, {GENERATOR: call.m.call(call.at(0).value, call.arguments[1:], call.site)})


@member(GENERATED, "__enter__ __aenter__")
def _enter_generated(call: LibraryCall) -> Value:
    """Outside a plain `with`, the generator is taken to run beside the block."""
    return or_nothing(iterate(call.m, state_of(call, GENERATOR), call.site).element)


@member(GENERATED, "__exit__ __aexit__")
def _exit_generated(call: LibraryCall) -> Value:
    exhaust(call.m, state_of(call, GENERATOR))
    return NONE_VALUE


@member(WRAPPER, "__init__")
def _wrap(call: LibraryCall) -> Value:
    set_own(call.m, call.at(0).value, "<thing>", call.optional(1, "enter_result") or NONE_VALUE, is_new=True)
    return NONE_VALUE


member(WRAPPER, "__enter__ __aenter__")(lambda call: state_of(call, "<thing>"))
member(WRAPPER, "__exit__ __aexit__")(nothing)


@member(CLOSING, "__exit__ __aexit__")
def _close(call: LibraryCall) -> Value:
    name = "close" if call.short_name == "__exit__" else "aclose"
    return call.apply(read_attribute(call.m, state_of(call, "<thing>"), name, call.site, call.site, is_called=True))


@model("contextlib.suppress")
def _suppress(call: LibraryCall) -> Value:
    """A `with` statement that names it is read as a `try`."""
    return made(call, WRAPPER, {"<thing>": NONE_VALUE})


@member(STACK, "__init__")
def _init_stack(call: LibraryCall) -> Value:
    set_own(call.m, call.at(0).value, "<callbacks>", call.new(list, EMPTY), is_new=True)
    return NONE_VALUE


member(STACK, "__enter__ __aenter__")(itself)
member(MANAGER, "__enter__ __aenter__")(itself)


@member(STACK, "pop_all")
def _pop_all(call: LibraryCall) -> Value:
    """The callbacks may still run, since the block may have been left before this line."""
    callbacks = state_of(call, "<callbacks>")
    items = iterate(call.m, callbacks, call.site)
    for box in callbacks.shapes:
        assert isinstance(box, Box)
        call.m.update(box, items.some())
    return made(call, STACK, {"<callbacks>": call.new(list, items)})


def _push(call: LibraryCall, function: Value, *arguments: Passed) -> None:
    """The arguments are kept beside the function, since they may grow from one pass of a loop to the next."""
    form = constant(tuple((each.keyword, each.stars) for each in arguments))
    entry = call.new_tuple([function, form, *(each.value for each in arguments)])
    call.apply(Value((Library("list.append"),)), state_of(call, "<callbacks>"), entry)


@member(STACK, "callback push_async_callback")
def _callback(call: LibraryCall) -> Value:
    _push(call, call.at(1).value, *call.arguments[2:])
    return call.at(1).value


@member(STACK, "enter_context enter_async_context")
def _enter_context(call: LibraryCall) -> Value:
    m, manager = call.m, call.at(1).value
    enter, leave = ("__aenter__", "__aexit__") if "async" in call.short_name else ("__enter__", "__exit__")
    if all(isinstance(shape, Unknown | Namespace) for shape in manager.shapes):
        return manager
    if not defines(m, manager, enter):
        raise NotModelled
    entered = dispatch(m, manager, [enter], call.site)
    _push(call, call.method_named(call.at(1), leave), *(Passed(each, call.site) for each in exception_info(m)))
    return entered


@member(STACK, "__exit__ __aexit__ close aclose")
def _unwind(call: LibraryCall) -> Value:
    m, callbacks = call.m, state_of(call, "<callbacks>")

    def run(entry: Value) -> Value:
        function, form, *values = iterate(m, entry, call.site).exact or ()
        assert form.constant is not None
        pairs = zip(values, form.constant.value, strict=True)
        given = [Passed(value, call.site, keyword, stars=stars) for value, (keyword, stars) in pairs]
        result = m.call(function, given, call.site)
        return awaited(m, result, call.site) if call.short_name in ("__aexit__", "aclose") else result

    def run_any(entries: Value) -> None:
        options = [entries.narrowed([each]) for each in entries.shapes if each.python_type is tuple]
        m.each_of(options, run)

    items = iterate(m, callbacks, call.site)
    for_each(m, items if items.exact is None else Items.of(items.exact[::-1]), call.site, run_any)
    call.apply(Value((Library("list.clear"),)), callbacks)
    return NONE_VALUE

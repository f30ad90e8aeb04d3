"""Decorators and adapters that decide how the program's functions are called: dispatch, comparison and retries."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.callables import Closure, Library, Partial, Passed, ToolFunction
from contractcheck.dataflow.domain.heap import EMPTY
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model, module_model
from contractcheck.dataflow.library.natives import made, member, native, own_class, state_of
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.kinds import classes_named, is_instance
from contractcheck.dataflow.python.loops import attempts
from contractcheck.dataflow.python.members import find_member, get_own, library_method, set_members, set_own
from contractcheck.dataflow.python.special import dispatch
from contractcheck.dataflow.python.suspended import awaited, deferred, is_async
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import BOOL, Shape

GENERIC = native("functools.singledispatch")
GENERIC_METHOD = native("functools.singledispatchmethod", base=GENERIC)
KEY = native("functools.KeyWrapper", is_open=False)
RETRY_OPTION = native("tenacity.option")

_ORDERINGS = ("__lt__", "__le__", "__gt__", "__ge__")


def _with(name: str, *given: Passed) -> Value:
    return Value((Partial(Value((Library(name),)), given),))


@member(GENERIC, "__init__")
def _singledispatch(call: LibraryCall) -> Value:
    set_own(call.m, call.at(0).value, "<default>", call.at(1).value, is_new=True)
    set_own(call.m, call.at(0).value, "<registered>", call.new(list, EMPTY), is_new=True)
    return NONE_VALUE


@member(GENERIC, "register")
def _register(call: LibraryCall) -> Value:
    first, last = call.at(1).value, call.positional[-1].value
    if len(call.positional) == 2 and isinstance(shape := first.shapes[0], Closure):
        if not isinstance(annotation := shape.function.first_annotation, n.Name | n.Attribute | n.Binary | n.Constant):
            raise NotModelled
        first = call.m.evaluate(annotation)
    elif len(call.positional) == 2:
        return _with(call.name, *call.positional)
    call.apply(Value((Library("list.append"),)), state_of(call, "<registered>"), call.new_tuple([first, last]))
    return last


@member(GENERIC_METHOD, "__get__")
def _bind_generic(call: LibraryCall) -> Value:
    return _with("functools.singledispatchmethod.__call__", call.at(0), call.at(1))


@member(GENERIC, "__call__")
@member(GENERIC_METHOD, "__call__")
def _call_generic(call: LibraryCall) -> Value:
    m, at = call.m, 2 if "method" in call.name else 1
    subject, entries = (
        m.opened(call.at(at).value, objects=True),
        iterate(m, state_of(call, "<registered>"), call.site).exact,
    )
    if entries is None:
        raise NotModelled
    pairs = [iterate(m, entry, call.site).exact or () for entry in entries]
    table = [(cls, function) for named, function in pairs for cls in classes_named(m, named)]
    # The most specific class is tried first.
    table = sorted(table, key=lambda row: -sum(issubclass(row[0], cls) for cls, _ in table))
    chosen: dict[Value, list[Shape]] = {}
    for shape in subject.shapes:
        for cls, function in [*table, (object, state_of(call, "<default>"))]:
            outcome = cls is object or is_instance(shape, (cls,))
            if outcome is not False:
                chosen.setdefault(function, []).append(shape)
            if outcome:
                break
    given = call.arguments

    def run(function: Value) -> Value:
        return m.call(
            function,
            [*given[1:at], given[at]._replace(value=subject.narrowed(chosen[function])), *given[at + 1 :]],
            call.site,
        )

    return m.each_of(list(chosen), run)


@model("functools.cmp_to_key")
def _cmp_to_key(call: LibraryCall) -> Value:
    return _with("functools.cmp_to_key.wrap", call.at(0))


@model("functools.cmp_to_key.wrap")
def _wrap_key(call: LibraryCall) -> Value:
    return made(call, KEY, {"<compare>": call.at(0).value, "obj": call.at(1).value})


@member(KEY, " ".join(_ORDERINGS))
def _compare_keys(call: LibraryCall) -> Value:
    sign = call.apply(state_of(call, "<compare>"), state_of(call, "obj"), get_own(call.m, call.at(1).value, "obj"))
    return compare(call.m, "<", sign, constant(0), (call.site, call.site), call.site)


@model("functools.total_ordering")
def _total_ordering(call: LibraryCall) -> Value:
    cls = own_class(call)
    lacking = [name for name in _ORDERINGS if not find_member(call.m, cls.ancestry, name)]
    root = next((name for name in _ORDERINGS if name not in lacking), None)
    if root is None:
        raise NotModelled
    set_members(
        call.m,
        cls,
        dict.fromkeys(lacking, library_method("functools.total_ordering.derive", Passed(constant(root), call.site))),
    )
    return call.at(0).value


@model("functools.total_ordering.derive")
def _derived_order(call: LibraryCall) -> Value:
    root = call.value(0).constant
    assert root is not None
    return Value((BOOL,), dispatch(call.m, call.at(1).value, [root.value], call.site, [call.at(2).value]).provenance)


@module_model("tenacity", "tenacity.stop", "tenacity.wait")
@member(RETRY_OPTION, "__or__ __and__ __add__")
def _retry_option(call: LibraryCall) -> Value:
    """Of when to stop, wait and retry, only the number of attempts and the tests of a result matter."""
    name, m = call.short_name, call.m
    if name.endswith("_result"):
        return made(call, RETRY_OPTION, {"<test>": call.at(0, "predicate").value})
    is_simple = name.startswith(("stop_", "wait_", "__")) or name.endswith(("_type", "_log"))
    if not is_simple:
        raise NotModelled
    tests = [test for each in call.arguments if (test := get_own(m, each.value, "<test>")).shapes]
    state = {"<test>": tests[0].join(tests[-1])} if tests else {}
    return made(
        call,
        RETRY_OPTION,
        state | ({"<most>": call.at(0, "max_attempt_number").value} if name == "stop_after_attempt" else {}),
    )


@model("tenacity.retry", "backoff.on_exception", "backoff.on_predicate")
def _retry(call: LibraryCall) -> Value:
    m, options = call.m, {each.keyword: each.value for each in call.arguments if each.keyword}
    if call.has_spread or any(
        isinstance(shape, Closure | Partial)
        for key, value in options.items()
        if key != "predicate"
        for shape in value.shapes
    ):
        raise NotModelled
    call.takes_anything()
    most = options.get("max_tries") or get_own(m, options.get("stop", NOTHING), "<most>")
    test = (
        call.optional(1, "predicate")
        if call.short_name == "on_predicate"
        else get_own(m, options.get("retry", NOTHING), "<test>")
    )
    settings = [Passed(each if each and each.shapes else NONE_VALUE, call.site) for each in (most, test)]
    is_bare = call.short_name == "retry" and call.positional
    return (
        _with("retry.call", *settings, call.at(0))
        if is_bare
        else _with("functools.partial", Passed(Value((Library("retry.call"),)), call.site), *settings)
    )


@model("retry.call")
def _call_with_retries(call: LibraryCall) -> Value:
    call.takes_anything()
    most, test, function = (call.at(index).value for index in range(3))
    count = most.constant.value if most.constant and isinstance(most.constant.value, int) else None
    site, shape = call.site, function.shapes[0]
    is_coroutine = (isinstance(shape, Closure) and shape.function.is_async) or (
        isinstance(shape, ToolFunction) and is_async(call.m, shape.tool)
    )

    def retried(m: Machine, given: Sequence[Passed]) -> Value:
        def attempt() -> Value:
            result = m.call(function, given, site)
            result = awaited(m, result, site) if is_coroutine else result
            if not test.constant and m.state.alive:
                m.call_with(test, site, result)
            return result

        return attempts(m, attempt, count)

    given = call.arguments[3:]
    return (
        deferred(
            call.m,
            function.shapes,
            getattr(getattr(shape, "function", None), "name", "retry"),
            site,
            given,
            retried,
            False,
        )
        if is_coroutine
        else retried(call.m, given)
    )

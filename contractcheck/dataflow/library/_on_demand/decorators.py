"""Decorators and adapters that decide how the program's functions are called: dispatch, comparison and retries."""

from collections.abc import Hashable, Sequence

from contractcheck.dataflow.domain.callables import Closure, Library, Partial, Passed, ToolFunction
from contractcheck.dataflow.domain.heap import EMPTY
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant, join_all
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


@member(GENERIC, "__call__")
def _call_generic(call: LibraryCall) -> Value:
    m, subject = call.m, call.m.opened(call.at(1).value, objects=True)
    if (entries := iterate(m, state_of(call, "<registered>"), call.site).exact) is None:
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

    def run(function: Value) -> Value:
        first = call.at(1).with_value(subject.narrowed(chosen[function]))
        return m.call(function, [first, *call.arguments[2:]], call.site)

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
    derived = library_method("functools.total_ordering.derive", Passed(constant(root), call.site))
    set_members(call.m, cls, dict.fromkeys(lacking, derived))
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
    state: dict[Hashable, Value] = {"<test>": join_all(tests)}
    if name == "stop_after_attempt":
        state["<most>"] = call.at(0, "max_attempt_number").value
    return made(call, RETRY_OPTION, state)


@model("tenacity.retry", "backoff.on_exception")
def _retry(call: LibraryCall) -> Value:
    m, options = call.m, {each.keyword: each.value for each in call.arguments if each.keyword}
    has_callbacks = any(isinstance(shape, Closure | Partial) for each in options.values() for shape in each.shapes)
    if call.has_spread or has_callbacks:
        raise NotModelled
    call.takes_anything()
    most = options.get("max_tries") or get_own(m, options.get("stop", NOTHING), "<most>")
    test = get_own(m, options.get("retry", NOTHING), "<test>")
    settings = [Passed(each if each.shapes else NONE_VALUE, call.site) for each in (most, test)]
    if call.short_name == "retry" and call.positional:
        return _with("retry.call", *settings, call.at(0))
    return _with("functools.partial", Passed(Value((Library("retry.call"),)), call.site), *settings)


@model("retry.call")
def _call_with_retries(call: LibraryCall) -> Value:
    call.takes_anything()
    most, test, function = (call.at(index).value for index in range(3))
    count = most.constant.value if most.constant and isinstance(most.constant.value, int) else None
    site, given, name = call.site, call.arguments[3:], _coroutine_name(call.m, function.shapes[0])

    def retried(m: Machine, given: Sequence[Passed]) -> Value:
        def attempt() -> Value:
            result = m.call(function, given, site)
            result = awaited(m, result, site) if name else result
            if not test.constant and m.state.alive:
                m.call_with(test, site, result)
            return result

        return attempts(m, attempt, count)

    return deferred(call.m, function.shapes, name, site, given, retried, False) if name else retried(call.m, given)


def _coroutine_name(m: Machine, shape: Shape) -> str | None:
    """The function's name, if calling it gives a coroutine."""
    if isinstance(shape, Closure) and shape.function.is_async:
        return shape.function.name
    return shape.tool.python_name if isinstance(shape, ToolFunction) and is_async(m, shape.tool) else None

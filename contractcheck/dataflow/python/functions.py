"""The program's own functions and lambdas, interpreted at each call."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from inspect import _ParameterKind as Kind

from contractcheck.dataflow.domain.callables import Closure, Passed
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Step
from contractcheck.dataflow.domain.state import Scope
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import (
    NONE_VALUE,
    NOTHING,
    OFF_SCHEMA,
    Pending,
    Value,
    join_all,
    placeholder,
    untracked,
)
from contractcheck.dataflow.engine.binding import Binding, bind
from contractcheck.dataflow.engine.machine import Machine, calls, evaluates, executes
from contractcheck.dataflow.engine.memory import Frame
from contractcheck.dataflow.facts import Gap, Misuse, ToolCall, UnboundName
from contractcheck.dataflow.python.answers import emit
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.iteration import concatenated, iterate
from contractcheck.dataflow.python.names import bind_name
from contractcheck.dataflow.python.recursion import cut_short, recur, summarised
from contractcheck.dataflow.python.suspended import awaited, deferred
from contractcheck.dataflow.python.tool_names import as_dispatcher, tool_at
from contractcheck.english.plumbing import ARGUMENTS_OF_TOOL, NAME_OF_TOOL
from contractcheck.english.words import names
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import AFTER_FAILURE, STR, Shape, Unknown

MAX_CALL_DEPTH = 24
# How often a function may be under way at once as different closures, as a decorator's wrapper can.
MAX_RECURSION = 3


@contextmanager
def activation(
    m: Machine, key: Hashable, parent: Scope, own_names: frozenset[str], global_names: frozenset[str] = frozenset()
) -> Iterator[Scope]:
    """Enter a scope. Its variables are dropped afterwards, unless a closure may still read them."""
    outer_scope, outer_context = m.scope, m.context
    m.context = m.context.enter((key, parent))
    if Scope not in m.context.made:
        m.context.made[Scope] = Scope(parent, own_names, global_names)
    scope: Scope = m.context.made[Scope]
    m.scope = scope
    yield scope
    m.scope, m.context = outer_scope, outer_context
    if not scope.captured:
        for variable in scope.variables.values():
            m.state.cells.pop(variable, None)


def keep_scope(m: Machine) -> None:
    scope: Scope | None = m.scope
    while scope:
        scope.captured, scope = True, scope.parent


@evaluates(n.Function)
def make_closure(m: Machine, node: n.Function) -> Value:
    defaults = tuple(m.evaluate(parameter.default) if parameter.default else None for parameter in node.parameters)
    keep_scope(m)
    closure = Closure(node, m.scope.for_closures, defaults)
    m.notes.defined.setdefault(node, closure)
    return Value((closure,))


@calls(Closure)
def _call(m: Machine, closure: Closure, arguments: Sequence[Passed], site: Site) -> Value:
    m.notes.entered.add(closure.function)
    if site not in m.open_choices:
        return _call_chosen(m, closure, arguments, site)
    if bind(closure.function.parameters, arguments).fails:
        return Value((OFF_SCHEMA,))
    m.state.forks += 1
    entry, first_fact = m.state.copy(), len(m.recorder.facts)
    given = [m.freeze(each.value, each.site).shapes for each in arguments]
    result = _call_chosen(
        m, closure, [_blurred(each) if _may_pick(m, each.value) else each for each in arguments], site
    )
    misuses = (fact for fact in m.recorder.facts[first_fact:] if isinstance(fact, Misuse) and fact.raises)
    if any(each.subject.shapes in given for each in misuses):
        # This function is for another kind of value, so it is not the one that is picked for these.
        m.state = entry
        del m.recorder.facts[first_fact:]
        result = _call_chosen(m, closure, [_blurred(each) for each in arguments], site)
    # The failure of one function must not hide what the others give.
    return result.narrowed([OFF_SCHEMA]) if result.shapes == (AFTER_FAILURE,) else result


def _call_chosen(m: Machine, closure: Closure, arguments: Sequence[Passed], site: Site) -> Value:
    function = closure.function
    binding = bind(function.parameters, arguments)
    if binding.fails:
        remedy = "match the call to the function's parameters"
        return fail(m, Value((closure,)), function.site, _mismatch(binding), site, remedy=remedy)
    if not (function.is_async or function.is_generator):
        return _invoke(m, closure, binding, site)

    def body(m: Machine, given: Sequence[Passed]) -> Value:
        return _invoke(m, closure, bind(function.parameters, given), site)

    return deferred(m, closure, function.name, site, arguments, body, function.is_generator)


def _may_pick(m: Machine, value: Value) -> bool:
    """Whether the kind of an argument may be what picks a function out of several."""
    return len(set(map(_kind_of, value.shapes))) != 1 or _tests_kinds(m.program)


def _blurred(argument: Passed) -> Passed:
    other = Value((Unknown("it is passed to one of several functions"),))
    return argument.with_value(argument.value.join(other))


def _kind_of(shape: Shape) -> object:
    return shape if isinstance(shape, Box) else shape.python_type


@lru_cache(maxsize=1)
def _tests_kinds(program: n.Module) -> bool:
    for part in n.walk(program.body):
        match part:
            case n.Name(name="type" | "isinstance" | "hasattr") | n.Attribute(name="__class__") | n.Match():
                return True
            case n.Compare(operator="in" | "not in", left=n.Constant()):
                return True
    return False


def _invoke(m: Machine, closure: Closure, binding: Binding[n.Param], site: Site) -> Value:
    """A dispatcher of the program's own is followed, unless its body hands the call to code that is not seen."""
    dispatcher = None if m.host.results == "mcp" else as_dispatcher(m, closure.function.name)
    if not dispatcher or not (arguments := _dispatched(binding)):
        return _interpret(m, closure, binding, site)
    if dispatcher.may_be_namesake and not tool_at(m.registry, str(getattr(arguments[0].value.constant, "value", ""))):
        return _interpret(m, closure, binding, site)
    entry, first_fact = m.state.copy(), len(m.recorder.facts)
    result = _interpret(m, closure, binding, site)
    facts = m.recorder.facts[first_fact:]
    is_unseen = result.unknown or any(isinstance(fact, Gap) for fact in facts)
    if not is_unseen or any(isinstance(f, ToolCall | UnboundName) for f in facts):
        return result
    m.state = entry
    del m.recorder.facts[first_fact:]
    result = m.call(Value((dispatcher,)), arguments, site)
    return awaited(m, result, site) if any(isinstance(shape, Pending) for shape in result.shapes) else result


def _dispatched(binding: Binding[n.Param]) -> list[Passed]:
    """The tool's name and its arguments, without the dispatcher's own, such as a session or a timeout."""
    texts = [each for _, each in binding.bound if isinstance(getattr(each.value.constant, "value", None), str)]
    named = [each for p, each in binding.bound if p.name in NAME_OF_TOOL] or texts
    if not named or not named[0].value.constant or binding.loose:
        return []
    name = named[0]
    holders = [each for p, each in binding.bound if p.name in ARGUMENTS_OF_TOOL and p.kind is not Kind.VAR_KEYWORD]
    keywords = [each for parameter, each in binding.bound if parameter.kind is Kind.VAR_KEYWORD]
    others = [
        each for _, each in binding.bound if each is not name and dict in (s.python_type for s in each.value.shapes)
    ]
    holders = holders or [each for each in others if each not in keywords]
    return [*(replace(each, keyword=None) for each in (name, *holders[:1])), *keywords]


def _interpret(m: Machine, closure: Closure, binding: Binding[n.Param], site: Site) -> Value:
    function = closure.function
    given = {
        parameter.name: _argument(m, parameter, default, binding, site)
        for parameter, default in zip(function.parameters, closure.defaults, strict=True)
    }
    depth = sum(frame.function is function for frame in m.frames)
    if not depth and len(m.frames) <= MAX_CALL_DEPTH:
        return _enter(m, closure, given, site)
    values = {name: value for name, (value, _) in given.items()}
    if closure in m.notes.summaries:
        return recur(m, closure, values)
    if len(m.frames) > MAX_CALL_DEPTH or depth >= MAX_RECURSION:
        m.notes.cut_short.add(site)
        m.note_anchor(site)
        return cut_short(m, closure, list(values.values()))
    if not any(frame.closure == closure for frame in m.frames):
        return _enter(m, closure, given, site)
    return summarised(m, closure, values, lambda now: _enter(m, closure, {k: (v, None) for k, v in now.items()}, site))


def _enter(m: Machine, closure: Closure, given: dict[str, tuple[Value, Step | None]], site: Site) -> Value:
    function = closure.function
    frame, outer_control, statement = Frame(function, closure), m.state.control, m.statement
    if function.is_generator:
        frame.driver, m.notes.driver = m.notes.driver, None
    first_fact = len(m.recorder.facts)
    m.frames.append(frame)
    with activation(m, (site, function), closure.scope, function.own_names, function.global_names):
        for parameter in function.parameters:
            bind_name(m, n.Name(parameter.site, parameter.name), *given[parameter.name], how="parameter")
        m.execute(function.body)
        result = m.rejoin([(m.state, NONE_VALUE.under(m.state.control)), *frame.returns])
    if m.frames.pop().recurs:
        m.lift_bounds(first_fact)
    m.state.control, m.statement = outer_control, statement
    return m.allocate(site, ITERATOR, Items.any_number_of(frame.yielded)) if function.is_generator else result


def _mismatch(binding: Binding[n.Param]) -> str:
    if binding.unknown:
        return f"called with the unknown keyword {names(argument.keyword for argument in binding.unknown)}"
    if binding.missing:
        return f"called without {names(parameter.name for parameter in binding.missing)}"
    return "called with too many arguments"


def _argument(
    m: Machine, parameter: n.Param, default: Value | None, binding: Binding[n.Param], site: Site
) -> tuple[Value, Step | None]:
    given = [argument for bound_to, argument in binding.bound if bound_to is parameter]
    step = None
    if parameter.kind is Kind.VAR_POSITIONAL:
        parts = [Items.any_number_of(each.value) if each.stars else Items.of([each.value]) for each in given]
        parts += [Items.any_number_of(each.value) for each in binding.loose if each.is_positional]
        value = m.allocate((site, parameter.site), tuple, concatenated(parts))
    elif parameter.kind is Kind.VAR_KEYWORD:
        rest = join_all(each.value for each in binding.loose if not each.is_positional)
        optional = frozenset(each.keyword for each in given if not each.certain)
        fields: dict[Hashable, Value] = {each.keyword: each.value for each in given}
        value = m.allocate(
            (site, parameter.site), dict, Entries(fields, optional, Value((STR,)) if rest.shapes else NOTHING, rest)
        )
    elif given and given[-1].certain:
        value, step = given[-1].value, Step(given[-1].site, f"becomes the parameter `{parameter.name}`")
    else:
        value = join_all([*(each.value for each in (*given, *binding.loose)), default or NOTHING])
    return value, step


@executes(n.Return)
def _return(m: Machine, node: n.Return) -> None:
    value = m.evaluate(node.value) if node.value else NONE_VALUE
    frame = m.frames[-1]
    if frame.function is None:
        emit(m, "return", value, (node.value or node).site)
    if m.state.alive and frame.function:
        frame.returns.append((m.state, value.under(m.state.control)))
    elif m.state.alive:
        m.exits.append(m.state)
    m.state = m.state.ended()


@evaluates(n.Yield)
def _yield(m: Machine, node: n.Yield) -> Value:
    value = m.evaluate(node.value) if node.value else NONE_VALUE
    if node.delegates:
        value = iterate(m, value, node.site).element
    elif (driver := m.frames[-1].driver) and m.state.alive:
        return driver(value)
    for box in value.shapes:
        # The consumer sees it as it is now, whatever the generator does to it next.
        if isinstance(box, Box) and box not in m.state.earlier:
            box.many = (box.attributes or box).many = True
    value = placeholder(m.state.ruled_out_by) if m.state.ruled_out_by else value.under(m.state.control)
    m.frames[-1].yielded = m.frames[-1].yielded.join(value)
    work = m.run.given[0].shapes[0] if m.run and m.run.is_generator else None
    if node.delegates or not isinstance(work, Work):
        return untracked("what `yield` gives back is not modelled")
    return m.state.get(work.sent) or Value((OFF_SCHEMA,))

"""Call expressions: evaluates the arguments, and finds out what is being called."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from contractcheck.dataflow.domain.callables import (
    ClientPart,
    Closure,
    Library,
    Namespace,
    Partial,
    Passed,
    Receiver,
    ToolFunction,
)
from contractcheck.dataflow.domain.heap import Box, Entries
from contractcheck.dataflow.domain.provenance import Output, Undefined, Untracked
from contractcheck.dataflow.domain.values import NOTHING, Value, is_settled, unknown
from contractcheck.dataflow.engine.machine import Machine, calls, evaluates
from contractcheck.dataflow.facts import Gap, ReplacedTool, ToolCall
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.classes import instantiate
from contractcheck.dataflow.python.escapes import call_unmodelled, escape
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.iteration import iterate, taken_from
from contractcheck.dataflow.python.members import bound, classes_serving, find_member
from contractcheck.dataflow.python.names import read_name, unbound, unknown_tool, variable_named
from contractcheck.dataflow.python.receivers import member_of_receiver
from contractcheck.dataflow.python.special import lacks_methods
from contractcheck.dataflow.python.syntax import CHANGING_METHODS
from contractcheck.dataflow.python.targets import remember_in
from contractcheck.dataflow.python.tool_names import (
    ANSWER,
    as_dispatcher,
    as_method,
    may_hold_tools,
    names_a_tool,
    note_stranger,
    resembles_a_tool,
    setting,
    written_path,
)
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Unknown


@evaluates(n.CallExpr)
def _call(m: Machine, node: n.CallExpr) -> Value:
    function = node.function
    callee = _callee(m, function)
    arguments: list[Passed] = []
    for each in node.arguments:
        code = each.value
        if each.stars:
            arguments += _spread(m, each.stars, code)
        else:
            arguments.append(Passed(m.evaluate(code), code.site, each.keyword, each.keyword_site, expression=code))
    if m.world.replaced and isinstance(function, n.Name) and variable_named(m, function.name) in m.world.replaced:
        return _call_replaced(m, function, callee, arguments, node.site)
    if isinstance(function, n.Attribute) and function.name in CHANGING_METHODS:
        for argument in arguments:
            remember_in(m, function.owner, argument.value)
    for shape in callee.shapes:
        if shape.python_type in (None, object, type):
            return m.call(callee, arguments, node.site)
    return fail(m, callee, function.site, "called") if callee.shapes else m.call(callee, arguments, node.site)


def _callee(m: Machine, function: n.Expression) -> Value:
    if isinstance(function, n.Name):
        is_protected = m.host.protects_answer and function.name == m.answer_function
        found = read_name(m, function, is_called=True)
        return Value((ANSWER,)) if is_protected and not any(isinstance(s, Closure) for s in found.shapes) else found
    if not isinstance(function, n.Attribute):
        return m.evaluate(function)
    name = n.dotted_name(function)
    if is_unbound := name and m.state.get(variable_named(m, name.partition(".")[0])) is None:
        owner = unbound(m, name, function.site, is_called=True)
    else:
        m.recorder.resolve(function.site)
        owner = m.evaluate(function.owner)
    if owner.unknown and (clients := [s for s in owner.shapes if isinstance(s, Namespace) and s.kind == "client"]):
        owner = owner.narrowed(clients)  # As in `given or Client()`.
    if owner.unknown and (method := _assumed_method(m, owner, function)):
        return method
    if is_unbound and not as_dispatcher(m, function.name):
        return owner
    return read_attribute(m, owner, function.name, function.owner.site, function.name_site, is_called=True)


def _assumed_method(m: Machine, owner: Value, method: n.Attribute) -> Value | None:
    if isinstance(receiver := owner.shapes[0], Receiver) and (
        found := member_of_receiver(m, receiver, owner, method.name, method.name_site)
    ):
        return found if len(owner.shapes) == 1 else None
    if not may_hold_tools(m, owner, method.name):
        return None
    holder, path = written_path(method)
    if tool := as_method(m, owner, path, holder):
        return Value((tool,))
    note_stranger(m, method.name, method.name_site, setting("clients", holder))
    is_meant = resembles_a_tool(m, method.name) and not owner.provenance.has(Undefined)
    return unknown_tool(m, method.name, method.name_site, setting("clients", holder)) if is_meant else None


def _call_replaced(m: Machine, name: n.Name, callee: Value, arguments: list[Passed], site: Site) -> Value:
    """A tool's name that the program has bound itself. A wrapper that reaches the real tool does no harm."""
    bound_at, how = m.world.replaced[variable_named(m, name.name)]
    tool, before = m.registry.get(name.name), len(m.recorder.facts)
    is_intact = any(isinstance(s, ToolFunction) or s == ANSWER for s in callee.shapes)
    if (
        is_intact
        or (callee.unknown and how != "assignment")
        or (how == "parameter" and callee.shapes[0].python_type is None)
    ):
        return m.call(callee, arguments, site)
    result = None
    # Nothing is recorded after a call that surely raises.
    if not (tool and all(map(_only_raises, callee.shapes))) and all(
        isinstance(shape, Closure | Partial | Library) for shape in callee.shapes
    ):
        result = m.call(callee, arguments, site)
        if tool is None or any(isinstance(fact, ToolCall) and fact.tool is tool for fact in m.recorder.facts[before:]):
            return result
    if not m.stale or not callee.unknown:
        m.record(ReplacedTool(bound_at if bound_at.source is m.program.source else site, name.name, how, site))
    return m.failure(unknown("a tool is replaced", m.provenance_of(result or NOTHING)).provenance)


def _only_raises(shape: object) -> bool:
    body = shape.function.body if isinstance(shape, Closure) else ()
    return any(isinstance(each, n.Raise) for each in body) and not any(isinstance(p, n.Return) for p in n.walk(body))


def _spread(m: Machine, stars: int, code: n.Expression) -> Iterator[Passed]:
    value, site = m.evaluate(code), code.site
    if stars == 2:
        yield from spread_keywords(m, value, site, code)
    else:
        items = iterate(m, value, site, "spread with `*`")
        yield from (
            [Passed(items.element, site, stars=1)]
            if items.exact is None
            else (Passed(each, site) for each in items.exact)
        )


def spread_keywords(m: Machine, value: Value, site: Site, code: n.Expression | None = None) -> Iterator[Passed]:
    entries, written = as_entries(m, value, site, "spread with `**`"), _written_entries(code)
    for key, held in entries.fields.items():
        yield Passed(held, site, str(key), certain=key not in entries.optional, source=value, entry=written.get(key))
    if not entries.is_closed:
        yield Passed(entries.rest, site, stars=2, source=value)


def _written_entries(code: n.Expression | None) -> dict[object, n.Expression]:
    match code:
        case n.DictDisplay(entries=entries) if all(key for key, _ in entries):
            return {key.value: value for key, value in entries if isinstance(key, n.Constant)}
        case n.CallExpr(function=n.Name(name="dict"), arguments=arguments):
            return {each.keyword: each.value for each in arguments}
    return {}


def as_entries(m: Machine, value: Value, site: Site, action: str) -> Entries:
    """What a value holds, where it must be a dict."""
    if lacks_methods(m, value, "keys", "__getitem__") and not value.provenance.has(Output):
        failure = fail(m, value, site, action, remedy="it is an object, not a dict")
        return Entries(rest_key=failure, rest=failure)
    value = m.opened(special(m, "__entries__", Passed(value, site), site) or value)
    options = [entries for shape in value.shapes if (entries := m.entries(shape))]
    if any(shape.python_type is None and not isinstance(shape, Closure | ToolFunction) for shape in value.shapes):
        anything = Value((value.unknown or Unknown("its entries are not modelled"),), m.provenance_of(value))
        options.append(Entries(rest_key=anything, rest=anything))
    if not options:
        failure = fail(m, value, site, action)
        return Entries(rest_key=failure, rest=failure)
    joined = options[0]
    for option in options[1:]:
        joined = both if isinstance(both := joined.join(option), Entries) else joined
    return replace(joined, fields={key: taken_from(value, held) for key, held in joined.fields.items()}, factory=None)


@calls(Partial)
def _call_partial(m: Machine, partial: Partial, arguments: Sequence[Passed], site: Site) -> Value:
    overridden = {argument.keyword for argument in arguments if argument.keyword}
    kept = [argument for argument in partial.arguments if argument.keyword not in overridden]
    return m.call(partial.function, [*kept, *arguments], site)


@calls(Namespace)
def _call_namespace(m: Machine, namespace: Namespace, arguments: Sequence[Passed], site: Site) -> Value:
    if namespace.kind == "prefix":
        return unbound(m, namespace.path, site, is_called=True)
    if namespace.kind == "module" or namespace.depth:
        return unknown_tool(m, namespace.path.rpartition(".")[2], site)
    if names_a_tool(m, (argument.value for argument in arguments)):
        m.record(Gap(site, "a client is given a tool's name, so it may call that tool"))
    escape(m, [argument.value for argument in arguments], "what a client does with it is not known", only_reads=True)
    return Value((namespace,))


@calls(ClientPart)
def _call_client_part(m: Machine, part: ClientPart, arguments: Sequence[Passed], site: Site) -> Value:
    return _call_namespace(m, part.group, arguments, site)


@calls(Box)
def _call_box(m: Machine, box: Box, arguments: Sequence[Passed], site: Site) -> Value:
    callee = Value((box,))
    if m.entries(box) and (method := find_member(m, classes_serving(box), "__call__")):
        return m.call(bound(m, method, callee, "", site), arguments, site)
    if box.cls is type and box.definition:
        return instantiate(m, box.definition, arguments, site)
    if lacks_methods(m, callee, "__call__") and site not in m.open_choices:
        return fail(m, callee, site, "called")
    if box.definition:
        m.record(Gap(site, "what is called here may call a tool: its object is not followed"))
    return call_unmodelled(m, "calling an object is not modelled", arguments, callee)


@calls(Value)
def _call_other(m: Machine, callee: Value, arguments: Sequence[Passed], site: Site) -> Value:
    shape = callee.unknown
    if any(each.python_type is type for each in callee.shapes):
        return call_unmodelled(m, "calling a computed class is not modelled", arguments)
    if shape is None:
        return NOTHING if len(callee.shapes) > 1 else m.failure(callee.provenance)
    if is_settled(shape):
        provenance = m.provenance_of(callee, *(argument.value for argument in arguments))
        m.recorder.consume(provenance.influences)
        return Value((shape,), provenance)
    if callee.provenance.has(Untracked):
        m.record(Gap(site, f"what is called here may be a tool: {shape.reason}"))
    return call_unmodelled(m, shape.reason, arguments, callee)

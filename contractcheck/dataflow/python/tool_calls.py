"""Calls of tools: the host's calling convention, and the fact that is recorded."""

from collections.abc import Sequence
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library, Passed, ToolFunction
from contractcheck.dataflow.domain.control import Bound
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import Invocation, Output, Taint
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.domain.values import Value, is_settled
from contractcheck.dataflow.engine.binding import Binding, bind
from contractcheck.dataflow.engine.machine import Machine, calls
from contractcheck.dataflow.facts import Argument, Assumption, Gap, Route, Style, ToolCall
from contractcheck.dataflow.python.calls import spread_keywords
from contractcheck.dataflow.python.positions import bind_in_any_order
from contractcheck.dataflow.python.results import result_of
from contractcheck.dataflow.python.suspended import is_async, pending
from contractcheck.dataflow.python.tool_names import setting, tool_at
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.registry.tool import POSITIONAL_ONLY, VAR_KEYWORD, Parameter, Tool
from contractcheck.shapes.fit import fit
from contractcheck.shapes.shape import NONE, Const, Record, Unknown
from contractcheck.shapes.validation import OPAQUE

_BY_NAME = Route()


@calls(ToolFunction)
def _call(m: Machine, function: ToolFunction, arguments: Sequence[Passed], site: Site) -> Value:
    tool, route = function.tool, Route(assumption=function.assumption) if function.assumption else _BY_NAME
    # With a dispatcher alone, the host's `arguments` is about that.
    style = m.host.arguments if m.host.has_global_tools or not m.host.dispatcher else None
    if tool.may_be_builtin and _is_call_of_builtin(m, tool, arguments):
        return m.call(Value((Library(tool.name),)), arguments, site)
    wanted: Style | None = None
    if function.is_global and not m.host.has_global_tools:
        wanted = "dispatcher" if m.host.dispatcher else "member"
    if function.assumption:
        m.record(
            Assumption(site, f"what is called here is taken for the tool `{tool.python_name}`", function.assumption)
        )
    takes_one_dict = len(tool.parameters) == 1 and tool.parameters[0].kind is POSITIONAL_ONLY
    is_lone = len(arguments) == 1 and arguments[0].is_positional and not arguments[0].stars
    if (
        is_lone
        and not takes_one_dict
        and not arguments[0].value.constant
        and any(_is_dict_of_arguments(m, form, arguments[0]) for form in tool.forms)
    ):
        spread = list(spread_keywords(m, arguments[0].value, arguments[0].site, arguments[0].expression))
        # The dict may also be a request's body, passed whole.
        may_be_body = style != "dict" and tool.overloads and suits(m, tool, arguments)
        if not may_be_body or (style is None and suits(m, tool, spread)):
            wanted = wanted or (None if style in (None, "dict") else style)
            return invoke(m, tool, spread, site, route._replace(kind="dict"), wanted)
    if style == "dict" and arguments and not takes_one_dict:
        wanted = wanted or "dict"
    elif (
        style == "keywords"
        and any(a.is_positional for a in arguments)
        and all(p.takes_keyword for p in tool.parameters)
    ):
        wanted = wanted or "keywords"
    return invoke(m, tool, arguments, site, route, wanted)


def _is_call_of_builtin(m: Machine, tool: Tool, arguments: Sequence[Passed]) -> bool:
    is_iterable = len(arguments) == 1 and not arguments[0].stars and any(each.is_variadic for each in tool.parameters)
    return is_iterable or not suits(m, tool, arguments)


def _is_dict_of_arguments(m: Machine, tool: Tool, argument: Passed) -> bool:
    """Whether `tool({...})` holds all the arguments, and is not the value of the first."""
    value = m.opened(argument.value)
    if m.host.arguments == "dict":
        return any(shape.python_type in (dict, None) for shape in value.shapes)
    dicts = [
        entries
        for shape in value.shapes
        if isinstance(shape, Box) and not shape.declared and (entries := m.entries(shape))
    ]
    if not dicts or len(dicts) < len(value.shapes):
        return False
    keys = {key for entries in dicts for key in entries.fields}
    first = tool.parameters[0] if tool.parameters else None
    if first is None or not any(isinstance(shape, Record | Unknown) for shape in first.schema.shapes):
        return not (first and first.is_variadic) and (
            not keys or not tool.by_keyword or any(key in tool.by_keyword for key in keys)
        )
    own_fields = {key for shape in first.schema.shapes if isinstance(shape, Record) for key in shape.fields}
    return first.name in keys and first.name not in own_fields and all(key in tool.by_keyword for key in keys)


def invoke(
    m: Machine,
    tool: Tool,
    arguments: Sequence[Passed],
    site: Site,
    route: Route,
    wanted: Style | None = None,
    through: Tool | None = None,
) -> Value:
    if tool.routes_by and not wanted and (result := _routed(m, tool, arguments, site, route)):
        return result
    invocation = _invocation(m, tool, site)
    if route.assumption:
        invocation.is_assumed = True
    # A key of a `**` dict that only a path which never runs would have set is not passed.
    arguments = [
        each for each in arguments if each.certain or not each.value.is_placeholder or _is_required(tool, each)
    ]
    form = min(tool.forms, key=lambda form: _faults(m, form, arguments)) if tool.overloads else tool
    binding = _bind(m, form, arguments)
    m.record(_fact(m, invocation, binding, route, wanted))
    m.state.maybe_called |= 1 << invocation.number
    m.state.surely_called |= 1 << invocation.number
    key = (invocation, "result")
    if key not in m.context.made:
        m.context.made[key] = result_of(m, invocation, route, through)
    value: Value = m.context.made[key]
    return pending(m, tool.python_name, value, site) if is_async(m, through or tool) else value


def _routed(m: Machine, router: Tool, arguments: Sequence[Passed], site: Site, route: Route) -> Value | None:
    """The call that a router makes, if it names a tool of the registry. It may reach others as well."""
    if not suits(m, router, arguments):
        return None
    bound = dict(bind(router.parameters, arguments, router.by_keyword).bound)
    name, holder = map(bound.get, router.routes_by)
    spellings = spellings_of(name) if name else []
    prefix = router.python_name.rpartition(".")[0]
    named = (m.registry.get(f"{prefix}.{each}") or tool_at(m.registry, each) for each in spellings)
    tools = [tool for tool in named if tool and not tool.routes_by]
    if name and len(spellings) == 1 and not tool_at(m.registry, spellings[0]) and not tools:
        m.notes.strangers[name.site, spellings[0], setting("dispatcher", router.python_name)] = None
    if not spellings:
        m.record(Gap(site, f"which tool `{router.python_name}` calls here is not known"))
    if not tools or len(tools) < len(spellings):
        return None
    given: list[Passed] = []
    if holder and holder.value.shapes != (NONE,):
        given += spread_keywords(m, holder.value, holder.site, holder.expression)
    route = route._replace(kind="router", dispatcher=router.python_name)
    return m.each_of(tools, lambda tool: invoke(m, tool, given, site, route, through=router))


def spellings_of(name: Passed) -> list[str]:
    """The names that an argument may be, if they are all known."""
    found = [shape.value for shape in name.value.shapes if isinstance(shape, Const) and isinstance(shape.value, str)]
    return found if len(found) == len(name.value.shapes) else []


def _is_required(tool: Tool, argument: Passed) -> bool:
    parameter = tool.by_keyword.get(argument.keyword or "")
    return parameter is not None and parameter.required


def _invocation(m: Machine, tool: Tool, site: Site) -> Invocation:
    found: Invocation | None = m.context.made.get((site, tool))
    if found is None:
        found = m.context.made[site, tool] = Invocation(tool, site, m.world.invocations, bool(m.repetitions))
        m.world.invocations += 1
    return found


def _bind(m: Machine, tool: Tool, arguments: Sequence[Passed]) -> Binding[Parameter]:
    binding = bind(tool.parameters, arguments, tool.by_keyword)
    if tool.order != "given" and m.host.arguments != "python":
        is_confirmed = tool.order == "maybe sorted" and not any(_faults(m, tool, arguments))
        binding = binding if is_confirmed else bind_in_any_order(m, tool, arguments)
    if not tool.lists_parameters:
        return replace(
            binding,
            loose=[*binding.loose, *binding.unknown, *binding.surplus],
            unknown=[],
            perhaps_unknown=[],
            surplus=[],
        )
    if not tool.by_keyword and all(parameter.kind is not VAR_KEYWORD for parameter in tool.parameters):
        binding.unknown += [passed for passed in binding.loose if passed.stars == 2 and not passed.value.unknown]
    if m.host.unknown_keywords == "ignore" and not binding.missing:
        return replace(binding, unknown=[], perhaps_unknown=[])
    return binding


def _faults(m: Machine, form: Tool, arguments: Sequence[Passed]) -> tuple[int, int, bool]:
    """How far a call is from one form of a tool. It is judged by the nearest."""
    binding = bind(form.parameters, arguments, form.by_keyword)
    values = ((m.freeze(m.opened(passed.value, objects=True), passed.site), each) for each, passed in binding.bound)
    misfits = sum(fit(value, parameter.schema).fails for value, parameter in values)
    return len([*binding.unknown, *binding.surplus, *binding.repeated]), misfits, bool(binding.missing)


def suits(m: Machine, tool: Tool, arguments: Sequence[Passed]) -> bool:
    return any(not any(_faults(m, form, arguments)) for form in tool.forms)


def _fact(
    m: Machine, invocation: Invocation, binding: Binding[Parameter], route: Route, wanted: Style | None
) -> ToolCall:
    # Once one position is off, the others are too; their types would only repeat the mistake.
    is_shifted = bool(binding.missing or binding.surplus or binding.repeated)
    is_tentative = invocation.site in m.open_choices
    open_reason = "the program may call another tool here" if is_tentative and binding.fails else None
    if open_reason:
        binding = Binding(binding.bound)
    elif invocation.tool.input.values_of(OPAQUE):
        open_reason = "its input schema cannot be read"
    elif unsure := [each.name for each, passed in binding.bound if each.required and not passed.certain]:
        open_reason = f"what `**` spreads may lack `{unsure[0]}`"

    def argument(passed: Passed, parameter: Parameter | None = None) -> Argument:
        value = m.freeze(m.opened(passed.value, objects=True), passed.site)
        m.recorder.consume(value.provenance.influences)
        is_judged = _is_judged(m, value) and not (is_shifted and passed.is_positional)
        return Argument(
            passed.site,
            value,
            parameter,
            passed.keyword,
            passed.keyword_site,
            _spelling(passed.expression or passed.entry),
            is_judged,
            passed.expression is None,
            isinstance(passed.expression or passed.entry, n.Name),
            is_tentative or (value.constant is not None and not m.notes.vetted.isdisjoint(value.provenance.origins)),
        )

    bound = [argument(passed, parameter) for parameter, passed in binding.bound]
    loose = list(map(argument, binding.loose))
    unknown, surplus = tuple(map(argument, binding.unknown)), tuple(map(argument, binding.surplus))
    repeated = [argument(passed, parameter) for parameter, passed in binding.repeated] if binding.repeated else ()
    return ToolCall(
        invocation.site,
        invocation,
        (*bound, *loose, *unknown, *surplus),
        tuple(binding.missing),
        unknown,
        tuple(map(argument, binding.perhaps_unknown)),
        surplus,
        tuple(repeated),
        open_reason or (_open_reason(invocation.tool, loose) if loose else None),
        wanted,
        m.state.control,
        tuple([loop.site for loop in m.loops]),
        tuple(m.tries),
        m.state.maybe_called,
        m.state.surely_called,
        m.is_reached,
        m.state.ruled_out_by,
        m.state.guarded_by,
        m.state.condition,
        Bound.of(m.repetitions),
        route,
    )


def _is_judged(m: Machine, value: Snapshot) -> bool:
    provenance = value.provenance
    if value.constant:
        return Taint not in map(type, provenance.influences) and not (m.state.off_schema and provenance.has(Output))
    return not (m.state.off_schema or provenance.has(Taint) or any(map(is_settled, value.shapes)))


def _open_reason(tool: Tool, loose: list[Argument]) -> str | None:
    if all(not argument.is_judged for argument in loose):
        return None
    if tool.order != "given" and not any(argument.is_spread for argument in loose):
        return "the registry's keys are sorted, so it does not say which position is which; pass them by keyword"
    return "what `*` or `**` spreads is not known" if tool.lists_parameters else "the tool's schema lists no parameters"


def _spelling(expression: n.Expression | None) -> str | None:
    match expression:
        case n.Name(name=name) | n.Attribute(name=name) | n.Subscript(key=n.Constant(value=str(name))):
            return name
    return None

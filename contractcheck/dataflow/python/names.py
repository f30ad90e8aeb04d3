"""Reading and binding names."""

import builtins
from functools import lru_cache
from itertools import chain, islice

from contractcheck.dataflow.domain.callables import Callee, Library, Namespace, ToolFunction
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import Opaque, Provenance, Step, Undefined
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, constant, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine, evaluates
from contractcheck.dataflow.facts import Assumption, Rebinding, ReplacedTool, UnboundName
from contractcheck.dataflow.python.catalogue import predefined
from contractcheck.dataflow.python.escapes import escape
from contractcheck.dataflow.python.tool_names import as_global, is_client
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import AFTER_FAILURE


def variable_named(m: Machine, name: str) -> Variable:
    scope = m.scope
    variable = (scope.parent and scope.local(name)) or scope.root.variables.get(name)
    if variable is None:
        variable = m.scope.root.variables[name] = Variable(name, _ambient(m, name))
    return variable


def _ambient(m: Machine, name: str) -> Value | None:
    """What a name means before the program binds it."""
    if found := as_global(m, name):
        return Value((found,))
    if name in m.host.predefined or (
        m.host.dispatcher and any(each.startswith(f"{name}.") for each in m.host.dispatchers)
    ):
        return predefined(name)
    if name == "__name__":
        return constant("__main__")
    if name.startswith("__") and name.endswith("__"):
        return untracked(f"`{name}` is the host's to set")
    return Value((Library(name),)) if name in vars(builtins) or name in ("exit", "quit") else None


def peek(m: Machine, name: str) -> Value | None:
    return m.state.get(variable_named(m, name))


@evaluates(n.Name)
def read_name(m: Machine, node: n.Name, is_called: bool = False) -> Value:
    variable = variable_named(m, node.name)
    value = m.state.get(variable)
    if m.run:
        m.run.reads[variable] = None
    if value is None:
        return unbound(m, node.name, node.site, is_called)
    m.recorder.resolve(node.site)
    m.notes.names_read.add(node.name)
    if len(value.shapes) > 1 and variable.initial and not m.host.has_global_tools:
        # That name means a tool only so that a forgotten import can be explained.
        is_stand_in = isinstance(unimported := variable.initial.shapes[0], ToolFunction | Namespace)
        value = value.narrowed(shape for shape in value.shapes if shape != unimported) if is_stand_in else value
    if m.stale and not _is_code(value) and any(scope.variables.get(node.name) is variable for scope in m.stale):
        escape(m, [value], "a function that may run at any time uses it")
        return (unknown if m.is_dormant else untracked)(
            f"`{node.name}` may have changed by the time the function runs", m.provenance_of(value)
        )
    if node.name in m.world.volatile and not _is_code(value) and m.scope.local(node.name) is None:
        escape(m, [value], reason := f"a method that may be called unseen changes `{node.name}`")
        return untracked(reason, m.provenance_of(value))
    return value


def _is_code(value: Value) -> bool:
    return all(isinstance(shape, Callee) or (isinstance(shape, Box) and shape.cls is type) for shape in value.shapes)


def unbound(m: Machine, name: str, site: Site, is_called: bool) -> Value:
    m.notes.unbound_reads += 1
    reason = m.world.hidden_names
    root = name.partition(".")[0]
    if m.run:
        m.run.reads[variable_named(m, root)] = None
    is_set_elsewhere = root in m.world.volatile or (m.stale and any(root in f.global_names for f in m.notes.defined))
    if is_set_elsewhere and not reason and m.scope.local(root) is None:
        reason = "another function may have set it"
    is_captured = any(scope.parent and name in scope.variables for scope in m.stale)
    if m.stale and not reason and (not m.is_dormant or m.world.is_session or is_captured):
        reason = "it may be defined by the time the function runs"
    handlers = [handler for statement in m.tries for handler in statement.handlers if "NameError" in handler.catches]
    if handlers and is_called and not any(map(m.registry.get, n.names_in(*handlers))):
        reason, handlers = reason or "the program is prepared for that", []
    if not handlers:
        is_local = m.scope.local(name) is not None
        latest = islice(chain(reversed(m.state.cells), reversed(m.state.earlier)), 300)
        variables = (cell for cell in latest if isinstance(cell, Variable))
        nearby = tuple(each.name for each in variables if not is_called or "." in name or _may_be_called(m, each))
        m.record(UnboundName(site, name, is_called, is_local, nearby, reason))
    return untracked(reason) if reason else _in_place_of(m, Undefined("a name is not defined", root))


def unknown_tool(m: Machine, name: str, site: Site, assumption: str | None = None) -> Value:
    """A name that a dispatcher, a module of tools or a client is asked for, and that no tool has."""
    facts = no_such_tool(m, name, site, assumption)
    for fact in facts:
        m.record(fact)
    reason = facts[0].unknown_reason
    return untracked(reason) if reason else _in_place_of(m, Opaque("a tool does not exist"))


def no_such_tool(
    m: Machine, name: str, site: Site, assumption: str | None
) -> tuple[UnboundName, *tuple[Assumption, ...]]:
    reason = "several tools have that name, under their prefixes" if len(m.registry.ending_in(name)) > 1 else None
    if not reason and _expects_absence(m, name):
        reason = "the program is prepared for that"
    assumed = [Assumption(site, f"`{name}` is taken to be meant as a tool", assumption)] if assumption else []
    return UnboundName(site, name, is_called=True, unknown_reason=reason, is_tool=True), *assumed


def _expects_absence(m: Machine, name: str) -> bool:
    """Whether the program asks if there is such a tool, or tries another where there is none."""
    handlers = [each for statement in m.tries for each in statement.handlers if "AttributeError" in each.catches]
    has_fallback = any(isinstance(part, n.Attribute) and m.registry.ending_in(part.name) for part in n.walk(handlers))
    return has_fallback or name in _probed_names(m.program)


@lru_cache(maxsize=1)
def _probed_names(program: n.Module) -> set[object]:
    found = set[object]()
    for part in n.walk(program.body):
        match part:
            case (
                n.CallExpr(function=n.Name(name="hasattr"), arguments=(_, n.Arg(value=n.Constant(value=asked))))
                | n.CallExpr(function=n.Name(name="getattr"), arguments=(_, n.Arg(value=n.Constant(value=asked)), _))
                | n.Compare(operator="in" | "not in", left=n.Constant(value=asked))
            ):
                found.add(asked)
            case n.Try() if any(isinstance(each, n.Import | n.Define) for each in n.walk(part.handlers)):
                found.update(each.member for each in part.body if isinstance(each, n.Import))
    return found


def _in_place_of(m: Machine, missing: Opaque) -> Value:
    return Value((OFF_SCHEMA if m.run else AFTER_FAILURE,), Provenance(frozenset({missing}), copied=False))


def _may_be_called(m: Machine, variable: Variable) -> bool:
    held = m.state.get(variable)
    return held is not None and any(isinstance(shape, Callee) or shape.python_type is type for shape in held.shapes)


def bind_name(
    m: Machine, target: n.Name, value: Value, step: Step | None = None, how: Rebinding = "assignment"
) -> None:
    if m.host.clients and is_client(m, target.name) and (value.unknown or how == "definition"):
        value = Value((Namespace(target.name, "client"),))
    provenance = value.provenance.under(m.state.control)
    if step and provenance.trail and provenance.trail[-1].site is not step.site:
        provenance = provenance.through(step)
    variable = variable_named(m, target.name)
    if target.name == m.host.answer_name and m.scope.local(target.name) is None:
        m.notes.answer_site = step.site if step else target.site
    if target.name == m.answer_function or (m.registry.get(target.name) and _hides_tool(m, variable, how)):
        m.world.replaced[variable] = (target.site, how)
    if how == "assignment" and (m.host.protects_tools or m.host.reserved) and _is_protected(m, target.name):
        m.record(ReplacedTool(target.site, target.name, how, None))
    m.store(variable, value.with_provenance(provenance))


def _hides_tool(m: Machine, variable: Variable, how: Rebinding) -> bool:
    """Where tools are imported, so may a namesake be."""
    held = m.state.get(variable) or NOTHING
    hides_global = m.host.has_global_tools and not (how == "import" and m.host.tool_modules)
    return hides_global or any(isinstance(each, ToolFunction) and not each.is_global for each in held.shapes)


def _is_protected(m: Machine, name: str) -> bool:
    is_tool = m.host.protects_tools and name != m.answer_function and m.registry.get(name) is not None
    is_class_attribute = m.scope.for_closures is not m.scope
    return (is_tool or name in m.host.reserved) and not is_class_attribute

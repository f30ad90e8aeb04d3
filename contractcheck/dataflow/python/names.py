"""Reading and binding names, and imports."""

import builtins
import sys
from itertools import chain, islice

from contractcheck.dataflow.domain.callables import Callee, Library, Namespace, ToolFunction
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import Opaque, Provenance, Step
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import OFF_SCHEMA, Value, constant, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.facts import ModuleImport, Rebinding, ReplacedTool, UnboundName
from contractcheck.dataflow.python.catalogue import member_of, predefined
from contractcheck.dataflow.python.escapes import escape
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import AFTER_FAILURE

ANSWER_FUNCTION = "final_answer"
USUAL_DISPATCHER = "call_tool"

_NOT_KEPT = Value((AFTER_FAILURE,), Provenance(frozenset({Opaque("a name is not defined")}), copied=False))


def variable_named(m: Machine, name: str) -> Variable:
    variable = m.scope.local(name) or m.world.module.variables.get(name)
    if variable is None:
        variable = m.world.module.variables[name] = Variable(name, _ambient(m, name))
    return variable


def _ambient(m: Machine, name: str) -> Value | None:
    """What a name means before the program binds it."""
    host, tool = m.host, m.registry.get(name)
    if name == ANSWER_FUNCTION and (tool or host.answer in ("final_answer", "any") or name in host.predefined):
        return Value((Library("host.final_answer"),))
    if tool:
        return Value((ToolFunction(tool),))
    if name == host.dispatcher or (name == USUAL_DISPATCHER and host.name is None):
        return Value((Library("host.call_tool"),))
    if m.registry.is_namespace(name):
        return Value((Namespace(name),))
    if name in host.predefined:
        return predefined(name)
    if name == "__name__":
        return constant("__main__")
    if name.startswith("__") and name.endswith("__"):
        return untracked(f"`{name}` is the host's to set")
    return Value((Library(name),)) if hasattr(builtins, name) or name in ("exit", "quit") else None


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
    return untracked(reason) if reason else Value((OFF_SCHEMA,)) if m.run else _NOT_KEPT


def _may_be_called(m: Machine, variable: Variable) -> bool:
    held = m.state.get(variable)
    return held is not None and any(isinstance(shape, Callee) or shape.python_type is type for shape in held.shapes)


def bind_name(
    m: Machine, target: n.Name, value: Value, step: Step | None = None, how: Rebinding = "assignment"
) -> None:
    provenance = value.provenance.under(m.state.control)
    if step and provenance.trail and provenance.trail[-1].site is not step.site:
        provenance = provenance.through(step)
    variable = variable_named(m, target.name)
    if target.name == ANSWER_FUNCTION or m.registry.get(target.name):
        m.world.replaced[variable] = (target.site, how)
    if how == "assignment" and (m.host.protects_tools or m.host.reserved) and _is_protected(m, target.name):
        m.record(ReplacedTool(target.site, target.name, how, None))
    m.store(variable, value.with_provenance(provenance))


def _is_protected(m: Machine, name: str) -> bool:
    is_tool = m.host.protects_tools and name != ANSWER_FUNCTION and m.registry.get(name) is not None
    is_class_attribute = m.scope.for_closures is not m.scope
    return (is_tool or name in m.host.reserved) and not is_class_attribute


@executes(n.Import)
def _import(m: Machine, node: n.Import) -> None:
    is_optional = any(
        {"ImportError", "ModuleNotFoundError"} & set(h.catches) for each in m.tries for h in each.handlers
    )
    tool = m.registry.get(f"{node.module}.{node.member}") if node.member else None
    is_foreign = node.module.partition(".")[0] not in sys.stdlib_module_names
    if not tool and node.member and is_foreign:
        tool = m.registry.get(node.member)
    if not is_optional and node.module != "__future__":
        m.record(ModuleImport(node.site, node.module, tool))
    if node.target is None:
        m.world.hidden_names = f"`from {node.module} import *` may define it"
        return
    module = node.module if node.member or node.aliased else node.target.name
    if tool:
        value = Value((ToolFunction(tool),))
    elif node.member == ANSWER_FUNCTION and is_foreign:
        value = Value((Library("host.final_answer"),))
    elif node.member:
        value = member_of(module, node.member)
    else:
        value = Value((Namespace(module) if is_foreign and m.registry.is_namespace(module) else Library(module),))
    bind_name(m, node.target, value, how="import")

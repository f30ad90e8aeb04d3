"""Import statements."""

from contractcheck.dataflow.domain.callables import Library, Namespace, ToolFunction
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine, executes
from contractcheck.dataflow.facts import ModuleImport, UnboundName
from contractcheck.dataflow.python.catalogue import member_of
from contractcheck.dataflow.python.names import bind_name
from contractcheck.dataflow.python.tool_names import as_member, as_module
from contractcheck.program import nodes as n

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})


@executes(n.Import)
def _import(m: Machine, node: n.Import) -> None:
    is_optional = any(_IMPORT_ERRORS.intersection(handler.catches) for each in m.tries for handler in each.handlers)
    is_whole = node.member or node.aliased or node.target is None
    module = as_module(m, node.module if is_whole or node.target is None else node.target.name)
    assert isinstance(module, Library | Namespace)
    value = _member(m, module, node.member) if node.member and node.target else Value((module,))
    found = value.shapes[0]
    if not is_optional and node.module != "__future__":
        m.record(ModuleImport(node.site, node.module, found.tool if isinstance(found, ToolFunction) else None))
    if node.target is None:
        _import_all(m, module, node)
        return
    if node.member and isinstance(found, Namespace) and not is_optional and _is_invented(m, found, node):
        m.record(UnboundName(node.target.site, node.member, is_called=True, is_tool=True))
    bind_name(m, node.target, value, how="import")


def _member(m: Machine, module: Library | Namespace, name: str) -> Value:
    if found := as_member(m, module, name):
        return Value((found,))
    return member_of(module.name, name) if isinstance(module, Library) else Value((module.below(name),))


def _import_all(m: Machine, module: Library | Namespace, node: n.Import) -> None:
    """Of all the names, only those that the program uses are bound."""
    if isinstance(module, Library) or m.world.is_session:
        m.world.hidden_names = f"`from {node.module} import *` may define it"
    is_declared = isinstance(module, Namespace)
    for name in sorted(n.names_in(m.program.body)) if is_declared or not m.host.has_global_tools else ():
        if isinstance(found := as_member(m, module, name), ToolFunction):
            bind_name(m, n.Name(node.site, name), Value((found,)), how="import")


def _is_invented(m: Machine, found: Namespace, node: n.Import) -> bool:
    """An unused name beside tools is none of them, and no submodule either. One that is called is found there."""
    if found.kind != "module" or m.registry.is_namespace(node.member or "") or node.target is None:
        return False
    parts = list(n.walk(m.program.body))
    is_used = sum(isinstance(part, n.Name) and part.name == node.target.name for part in parts) > 1
    module = as_module(m, node.module)
    beside = (part.member for part in parts if isinstance(part, n.Import) and part.module == node.module)
    return (
        not is_used
        and isinstance(module, Namespace)
        and any(isinstance(as_member(m, module, name), ToolFunction) for name in beside if name)
    )

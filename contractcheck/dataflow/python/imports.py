"""Import statements."""

from contractcheck.dataflow.domain.callables import ClientPart, Library, Namespace, OwnModule, ToolFunction
from contractcheck.dataflow.domain.values import Value, unknown
from contractcheck.dataflow.engine.machine import Machine, executes
from contractcheck.dataflow.facts import ModuleImport, UnboundName
from contractcheck.dataflow.python.catalogue import member_of
from contractcheck.dataflow.python.modules import member_of_module, own_module, public_names
from contractcheck.dataflow.python.names import bind_name
from contractcheck.dataflow.python.tool_names import as_member, as_module
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

Module = Library | Namespace | OwnModule

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})


@executes(n.Import)
def _import(m: Machine, node: n.Import) -> None:
    is_optional = any(_IMPORT_ERRORS.intersection(handler.catches) for each in m.tries for handler in each.handlers)
    module = _module(m, node.module, node.site)
    if not (node.member or node.aliased) and node.target and node.target.name != node.module:
        module = _module(m, node.target.name, node.site)
    value = _member(m, module, node.member, node.site) if node.member and node.target else Value((module,))
    found = next(iter(value.shapes), None)
    if not is_optional and node.module != "__future__" and not isinstance(module, OwnModule):
        m.record(ModuleImport(node.site, node.module, found.tool if isinstance(found, ToolFunction) else None))
    if node.target is None:
        _import_all(m, module, node)
        return
    is_here = node.site.source is m.program.source and not is_optional
    if node.member and isinstance(found, Namespace) and is_here and _is_invented(m, found, node):
        m.record(UnboundName(node.target.site, node.member, is_called=True, is_tool=True))
    bind_name(m, node.target, value, how="import")


def _module(m: Machine, name: str, site: Site) -> Module:
    found = as_module(m, name)
    return (isinstance(found, Library) and own_module(m, name, site.source)) or found


def _member(m: Machine, module: Module, name: str, site: Site) -> Value:
    if isinstance(module, OwnModule):
        return member_of_module(m, module, name)
    if found := as_member(m, module, name):
        return Value((found,))
    if isinstance(module, Namespace):
        constant = ClientPart(f"`{module.path}.{name}` is no tool", module.below(name))
        return unknown(constant.reason).narrowed([constant]) if name.isupper() else Value((constant.group,))
    below = own_module(m, f"{module.name}{'.' * (module.name[-1] != '.')}{name}", site.source)
    return Value((below,)) if below else member_of(module.name, name)


def _import_all(m: Machine, module: Module, node: n.Import) -> None:
    """Of the tools, only those that the program names are bound."""
    if isinstance(module, OwnModule):
        for name in public_names(m, module):
            bind_name(m, n.Name(node.site, name), member_of_module(m, module, name), how="import")
        return
    if isinstance(module, Library) or m.world.is_session or node.site.source is not m.program.source:
        m.world.hidden_names = f"`from {node.module} import *` may define it"
    is_declared = isinstance(module, Namespace)
    for name in sorted(n.names_in(m.program.body)) if is_declared or not m.host.has_global_tools else ():
        if isinstance(found := as_member(m, module, name), ToolFunction):
            bind_name(m, n.Name(node.site, name), Value((found,)), how="import")


def _is_invented(m: Machine, found: Namespace, node: n.Import) -> bool:
    """An unused name beside tools is none of them, and no submodule either. One that is called is found there."""
    if found.kind != "module" or m.registry.is_namespace(node.member or "") or node.target is None:
        return False
    # Annotations are not kept, so a class or a module may be used unseen.
    if node.target.name[0].isupper() or f"{node.target.name}." in m.program.source.text:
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

"""How a name becomes a tool.

| The program has | It is a tool's | If the host |
|---|---|---|
| `get_order` | global | has `direct_calls` |
| `from servers.crm import get_order`, `crm.get_order` | module's member | lists it in `tool_modules` |
| `Client().orders.list`, `client.get_order` | client's method | lists it in `clients` |
| `call_tool("get_order", ...)`, `session.call_tool(...)` | dispatcher | names it as `dispatcher` |

Where the host says nothing, a module or an unknown object whose member bears a tool's name is assumed to be such a one.
"""

import sys
from collections.abc import Iterable

from contractcheck.dataflow.domain.callables import Dispatcher, Library, Namespace, ToolFunction
from contractcheck.dataflow.domain.provenance import Undefined, Untracked
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.catalogue import may_call_tools
from contractcheck.english.plumbing import may_name_a_tool, names_a_dispatcher
from contractcheck.english.verbs import named_verb
from contractcheck.english.words import closest, stems_of, words_of
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import Const, Shape

USUAL_DISPATCHER = "call_tool"
ANSWER = Library("host.final_answer")

_BUILTIN_METHODS = frozenset(name for cls in (str, dict, list, set) for name in dir(cls))


def is_builtin_method(name: str) -> bool:
    return name in _BUILTIN_METHODS


def setting(key: str, name: str) -> str:
    return f'`{key} = "{name}"`' if key == "dispatcher" else f'`{key} = ["{name}"]`'


def tool_at(registry: Registry, path: str, own_parts: int = 1) -> Tool | None:
    """The one tool that a dotted path ends in. Its last `own_parts` are below the module or client that holds it."""
    parts = path.strip(".").split(".")
    for start in range(len(parts)):
        ending = ".".join(parts[start:])
        if tool := registry.get(ending):
            return tool
        # A prefix that sets tools apart must be written as it is: `invoices.list` is not `orders.list`.
        is_whole = len(parts) - start >= own_parts
        found = [
            each for prefix, each in registry.ending_in(ending) if is_whole or prefix in ("", registry.sole_prefix)
        ]
        if len(found) == 1:
            return found[0]
    return None


def as_global(m: Machine, name: str) -> Shape | None:
    host, tool = m.host, m.registry.get(name)
    if name == m.answer_function or (tool and name == "final_answer"):
        return ANSWER
    if host.dispatcher and name in host.dispatchers:
        return Dispatcher(name)
    if tool:
        return ToolFunction(tool, is_global=True)
    if name == USUAL_DISPATCHER and not host.name and not host.dispatcher:
        return Dispatcher(name)
    if "tool" in name and not host.says_where_tools_are and (dispatcher := as_dispatcher(m, name)):
        return dispatcher
    if name in host.predefined and host.tool_module_of(name):
        return Namespace(name, "module")
    if host.clients and any(name == each.rpartition(".")[2] or each.startswith(f"{name}.") for each in host.clients):
        return Namespace(name, "client")
    return Namespace(name) if m.registry.is_namespace(name) else None


def is_client(m: Machine, name: str | None) -> bool:
    return any(name == each.rpartition(".")[2] for each in m.host.clients)


def as_module(m: Machine, module: str) -> Namespace | Library:
    if declared := m.host.tool_module_of(module.lstrip(".")):
        return Namespace(module.lstrip("."), "module", module.lstrip(".").count(".") - declared.count("."))
    is_prefix = m.registry.is_namespace(module) and module.partition(".")[0] not in sys.stdlib_module_names
    return Namespace(module, "module") if is_prefix else Library(module)


def as_member(m: Machine, holder: Namespace | Library | ToolFunction, name: str) -> Shape | None:
    """What a member of a module, a client or a prefix is, if it has to do with tools."""
    if isinstance(holder, ToolFunction):
        holder = Namespace(holder.tool.python_name)
    path = f"{holder.name if isinstance(holder, Library) else holder.path}.{name}"
    is_global = isinstance(holder, Namespace) and holder.kind == "prefix"
    if tool := m.registry.get(path):
        return ToolFunction(tool, is_global)
    if is_global:
        return Namespace(path) if m.registry.is_namespace(path) else as_dispatcher(m, name, declared_only=True)
    if isinstance(holder, Library):
        return _of_other_module(m, holder.name, name)
    if name == m.answer_function:
        return ANSWER
    if is_client(m, name):
        return Namespace(name, "client")
    if not m.registry.is_namespace(path) and (tool := tool_at(m.registry, path, holder.depth + 1)):
        return as_dispatcher(m, name, declared_only=True) or ToolFunction(tool)
    if as_dispatcher(m, name):
        return Dispatcher(name)
    # Beside the tools, a host may keep its helpers, and classes for their arguments.
    is_class = holder.kind == "client" and name[0].isupper() and name.isalnum() and not m.registry.is_namespace(path)
    return Library(path) if name in m.host.predefined or is_class else None


def _of_other_module(m: Machine, module: str, name: str) -> Shape | None:
    path = f"{module}.{name}".replace("..", ".") if module.endswith(".") else f"{module}.{name}"
    if m.registry.is_namespace(path) or (m.host.tool_modules and m.host.tool_module_of(path.lstrip("."))):
        return as_module(m, path) if m.host.tool_module_of(path.lstrip(".")) else Namespace(path, "module")
    if not module.startswith(".") and module.partition(".")[0] in sys.stdlib_module_names:
        return None
    if is_client(m, name):
        return Namespace(name, "client")
    if name in (m.answer_function, "final_answer"):
        return ANSWER
    if found := as_dispatcher(m, name):
        return found
    if m.registry.is_read_from(module) and (tool := tool_at(m.registry, path)):
        return ToolFunction(tool)
    if _may_assume(m) and may_call_tools(path) and (tool := namesake(m, path)):
        return ToolFunction(tool, assumption=setting("tool_modules", module.strip(".").partition(".")[0]))
    return None


def as_dispatcher(m: Machine, name: str, declared_only: bool = False) -> Dispatcher | None:
    """A function or a method of that name, whatever holds it."""
    if m.host.dispatcher and any(name == each.rpartition(".")[2] for each in m.host.dispatchers):
        return Dispatcher(name, may_be_namesake="tool" not in words_of(name) and name not in m.host.dispatchers)
    if not declared_only and "tool" in name and names_a_dispatcher(name):
        return Dispatcher(name, setting("dispatcher", name), may_be_namesake=True)
    return None


def as_method(m: Machine, owner: Value, path: str, holder: Site | str) -> ToolFunction | None:
    """A member of an object that is not followed, unless the program has a function of that name."""
    name = path.rpartition(".")[2]
    tool = namesake(m, path) if may_hold_tools(m, owner, name) else None
    if tool is None or any(function.name == name for function in m.notes.defined):
        return None
    m.recorder.take_as_predefined(each.name for each in owner.provenance.of_kind(Undefined))
    return ToolFunction(tool, assumption=setting("clients", holder if isinstance(holder, str) else holder.text))


def holds_tools(m: Machine, name: str, module: n.Module) -> bool:
    """Whether a file beside the program is to be taken for the tools' own module."""
    defined = (part.name for part in n.walk(module.body) if isinstance(part, n.Function))
    return m.registry.is_read_from(name) or (_may_assume(m) and any(namesake(m, each) for each in defined))


def names_a_tool(m: Machine, values: Iterable[Value]) -> bool:
    """Whether a tool's name is among the values or inside them, so that what is given them may call it."""
    constants = (
        shape.value for part in reachable(m.state, values) for shape in part.shapes if isinstance(shape, Const)
    )
    return any(isinstance(each, str) and m.registry.get(each) for each in constants)


def may_hold_tools(m: Machine, owner: Value, method: str) -> bool:
    if any(shape.python_type not in (None, type(None)) for shape in owner.shapes):
        return False
    if owner.provenance.has(Undefined):
        return not m.host.says_where_tools_are and not m.host.predefined
    is_parameter = m.is_dormant and not owner.may_be_a_result and not is_builtin_method(method)
    return owner.unknown is not None and (is_parameter or (_may_assume(m) and owner.provenance.has(Untracked)))


def written_path(method: n.Attribute) -> tuple[str, str]:
    """The name of the object whose method it is, and the dotted path from there."""
    parts, owner = [method.name], method.owner
    while isinstance(owner, n.Attribute | n.CallExpr):
        parts += [owner.name] if isinstance(owner, n.Attribute) else []
        owner = owner.owner if isinstance(owner, n.Attribute) else owner.function
    if isinstance(owner, n.Name) and (owner.name != "self" or len(parts) == 1):
        parts.append(owner.name)
    return parts[-1], ".".join(reversed(parts))


def _may_assume(m: Machine) -> bool:
    return not (m.host.tool_modules or m.host.clients)


def namesake(m: Machine, path: str) -> Tool | None:
    return tool_named_by(m.registry, path)


def tool_named_by(registry: Registry, path: str) -> Tool | None:
    """One common word, such as `get` or `list`, is too little to go by, unless it is all of the tool's name."""
    name = path.rpartition(".")[2]
    tool = tool_at(registry, path, own_parts=1 if len(words_of(name)) > 1 else 2)
    return None if tool and is_builtin_method(name) and tool.python_name == name else tool


def note_stranger(m: Machine, name: str, site: Site, holder: str) -> None:
    """A member that is no tool, but is named as one would be."""
    is_own = any(function.name == name for function in m.notes.defined)
    if not _may_assume(m) or is_own or not may_name_a_tool(name) or m.registry.ending_in(name):
        return
    if named_verb(name) or any(map(m.registry.is_named_for, stems_of(name))):
        m.notes.strangers[site, name, holder] = None


def resembles_a_tool(m: Machine, name: str) -> bool:
    """Whether a name that no tool has is nearly one's, where the host does not say what holds the tools."""
    names = (tool.python_name.rpartition(".")[2] for tool in m.registry)
    is_own = any(function.name == name for function in m.notes.defined)
    return _may_assume(m) and not is_own and len(words_of(name)) > 1 and closest(name, names) not in (None, name)

"""The program's own modules. One is interpreted where it is first imported, with globals of its own."""

from contractcheck.dataflow.domain.callables import OwnModule
from contractcheck.dataflow.domain.state import Scope, Variable
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, untracked
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.catalogue import is_third_party
from contractcheck.dataflow.python.tool_names import as_dispatcher, holds_tools
from contractcheck.program.source import Source

_LOADED = "<loaded>"


def own_module(m: Machine, name: str, importer: Source) -> OwnModule | None:
    """None for one that is not at hand, and for one that defines the tools, whose bodies say nothing of them."""
    found = m.world.find_module(name, importer) if m.world.find_module and is_third_party(name) else None
    if found is None or holds_tools(m, name, found):
        return None
    scope = m.notes.modules.setdefault(found.source, Scope(None))
    loaded = scope.variables.setdefault(_LOADED, Variable(_LOADED))
    if m.state.get(loaded) is None:
        scope.variables["__name__"] = Variable("__name__", constant(name))
        m.store(loaded, NONE_VALUE)
        outer = m.scope, m.context, m.statement
        m.scope, m.context = scope, m.context.enter(scope)
        m.execute(found.body)
        m.scope, m.context, m.statement = outer
    return OwnModule(name, scope, found.source)


def member_of_module(m: Machine, module: OwnModule, name: str) -> Value:
    if dispatcher := as_dispatcher(m, name, declared_only=True):
        return Value((dispatcher,))
    variable = module.scope.variables.get(name)
    if variable and m.state.has_stored(variable) and (value := m.state.get(variable)):
        return value
    below = own_module(m, f".{name}", module.source) if (module.source.path or "").endswith("__init__.py") else None
    return Value((below,)) if below else untracked(f"`{module.name}` is not seen to define `{name}`")


def public_names(m: Machine, module: OwnModule) -> list[str]:
    return [name for name, each in module.scope.variables.items() if name[0].isalpha() and m.state.has_stored(each)]

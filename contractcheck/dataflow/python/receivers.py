"""What a method's `self` is known to have, where no object of its class is seen to be made."""

import builtins

from contractcheck.dataflow.domain.callables import Closure, Namespace, Partial, Passed, Receiver, ToolFunction
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.tool_names import as_member, is_client
from contractcheck.english.plumbing import manages_a_client
from contractcheck.program import nodes as n
from contractcheck.program.source import Site


def member_of_receiver(m: Machine, receiver: Receiver, owner: Value, name: str, site: Site) -> Value | None:
    """A client that the class keeps, or one of its methods. One that a subclass may replace is left open."""
    match [each for function, each in m.notes.methods.items() if function.name == name]:
        case [(cls, closure)] if cls is receiver.cls and _gives_something(closure):
            return Value((Partial(Value((closure,)), (Passed(owner, site),)),))
        case []:
            bases = ((n.dotted_name(each.value) or "").rpartition(".")[2] for each in receiver.cls.bases)
            base = next((each for each in bases if is_client(m, each)), None)
            if base and isinstance(tool := as_member(m, Namespace(base, "client"), name), ToolFunction):
                return Value((tool,))
    client = client_kept(m, receiver.cls, name)
    return Value((Namespace(client, "client"),)) if client else None


def _gives_something(method: Closure) -> bool:
    returns = (part.value for part in n.walk(method.function.body, n.Function) if isinstance(part, n.Return))
    return any(not hasattr(builtins, name) for name in n.names_in(*returns))


def client_kept(m: Machine, cls: n.Class, name: str) -> str | None:
    parts = list(n.walk(cls.body)) if m.host.clients else []
    annotated = {part.name: part.annotated for part in parts if isinstance(part, n.Param)}
    sources = [annotation for field, annotation in cls.annotated if field == name]
    sources += [
        part.value
        for part in parts
        if isinstance(part, n.Assign) and f"self.{name}" in map(n.dotted_name, part.targets)
    ]
    for source in (each.value if isinstance(each, n.Await) else each for each in sources):
        for option in source.operands if isinstance(source, n.Logical) else (source,):
            is_call = isinstance(option, n.CallExpr)
            path = n.dotted_name(option.function if isinstance(option, n.CallExpr) else option) or ""
            maker, _, last = (annotated.get(path) or path).rpartition(".")
            found = maker.rpartition(".")[2] if is_call and manages_a_client(last) else last
            if is_client(m, found):
                return found
    return None

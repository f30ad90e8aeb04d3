"""Class statements, and making objects. A base that is not modelled makes the whole class unknown."""

from collections.abc import Hashable, Sequence

from contractcheck.dataflow.domain.callables import Closure, Library, Namespace, Passed
from contractcheck.dataflow.domain.heap import Box, Definition, Entries
from contractcheck.dataflow.domain.values import Value, constant, untracked
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.python.escapes import call_unmodelled, hide
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.functions import activation
from contractcheck.dataflow.python.members import bound, class_in, definition_of, find_member, new_object
from contractcheck.dataflow.python.names import bind_name, peek
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

# Bases that add nothing to what an object does.
_INERT = frozenset("object ABC ABCMeta Generic Protocol Iterable Callable Sized Hashable".split())
_ABSTRACT = _INERT - {"object", "Generic"}
_MIXINS: dict[str, type] = {"str": str, "int": int}
# What the abstract base classes look for.
_PROTOCOL = frozenset("__iter__ __next__ __len__ __contains__ __call__ __aiter__ __anext__ __await__".split())


@executes(n.Define)
def _define(m: Machine, node: n.Define) -> None:
    decorators = [(m.evaluate(decorator), decorator.site) for decorator in node.decorators]
    value = m.evaluate(node.value)
    for decorator, site in reversed(decorators):
        value = m.call_with(decorator, site, value)
    if isinstance(node.value, n.Class) and (shape := value.unknown):
        # Its objects may hold results, and its constructor may refuse them.
        value = untracked(shape.reason, value.provenance)
    bind_name(m, node.target, value, how="definition")


@evaluates(n.Class)
def _class(m: Machine, node: n.Class) -> Value:
    given = [Passed(m.evaluate(_unsubscripted(each.value)), each.site, each.keyword) for each in node.bases]
    options = [each for each in given if each.keyword not in (None, "metaclass")]
    bases = [each.value for each in given if each not in options]
    members = _run_body(m, node)
    for shape in (shape for member in members.values() for shape in member.shapes):
        if isinstance(shape, Closure) and [each.name for each in shape.function.parameters[:1]] == ["self"]:
            m.notes.methods[shape.function] = node, shape
    bases = [_client_class(m, base, node.site) or base for base in bases]
    names = [_library_name(base) for base in bases]
    parents = [parent for base in bases if (parent := class_in(base)) and not m.opened(base, objects=True).unknown]
    if "TypedDict" in names or (Library("dict") in (s for base in bases for s in base.shapes) and _is_typed(m, node)):
        return Value((Library("dict"),))
    mixins = [_MIXINS[name] for name in names if name in _MIXINS and any(parent.meta for parent in parents)]
    is_known = len(parents) + len(mixins) + sum(name in _INERT for name in names) == len(bases)
    made = new_class(m, node.site, node.name, parents, members, mixins) if is_known else None
    if made is None or "__getattribute__" in members or _shares_private_names(node, made.above):
        hide(m, node)
        return untracked(f"the class `{node.name}` builds on something that is not modelled")
    made.node, made.options["is_protocol"] = node, "Protocol" in names
    if not _ABSTRACT.isdisjoint(names):
        made.options["is_abstract"] = True
    for name, member in members.items():
        if defines(m, member, "__set_name__"):
            dispatch(m, member, ["__set_name__"], node.site, [made.value, constant(name)])
    if hook := find_member(m, made.above, "__init_subclass__"):
        hook = bound(m, hook, made.value, "", node.site, on_class=True)
        m.call(hook, [Passed(made.value, node.site), *options], node.site)
    return made.value


def _client_class(m: Machine, base: Value, site: Site) -> Value | None:
    """A declared client as a base. It takes any arguments, and answers for whatever its subclasses do not define."""
    client = base.shapes[0] if len(base.shapes) == 1 else None
    if not isinstance(client, Namespace) or client.kind != "client":
        return None
    made = new_class(m, site, client.path, (), {"__init__": base}, key=client)
    assert made is not None
    made.is_open, made.options["client"] = True, client
    return made.value


def _unsubscripted(base: n.Expression) -> n.Expression:
    return base.owner if isinstance(base, n.Subscript) else base


def _library_name(base: Value) -> str | None:
    shape = base.shapes[0] if len(base.shapes) == 1 else None
    return shape.name.rpartition(".")[2] if isinstance(shape, Library) else None


def _is_typed(m: Machine, node: n.Class) -> bool:
    """A `TypedDict` stands for `dict`, so only spelling tells one that extends another from a subclass of `dict`."""
    return all(n.dotted_name(_unsubscripted(base.value)) != "dict" for base in node.bases)


def _shares_private_names(node: n.Class, above: Sequence[Definition]) -> bool:
    """Python keeps the `__name` of each class apart, which the analysis does not."""
    classes = [node, *(each.node for each in above if each.node)]
    used = [name for each in classes for name in _private_names(each)] if len(classes) > 1 else []
    return len(used) > len(set(used))


def _private_names(node: n.Class) -> set[str]:
    names = node.own_names | {part.name for part in n.walk(node.body) if isinstance(part, n.Attribute)}
    return {name for name in names if name.startswith("__") and not name.endswith("__")}


def _run_body(m: Machine, node: n.Class) -> dict[Hashable, Value]:
    outer = m.scope
    with activation(m, node.site, outer, node.own_names) as scope:
        scope.for_closures = outer
        for name, variable in scope.variables.items():
            # `date = date.today()` in a class body reads the outer name.
            m.scope = outer
            variable.initial, m.scope = peek(m, name), scope
        m.execute(node.body)
        own = set(scope.variables.values())
        return {cell.name: held for cell, held in m.state.cells.items() if cell in own}


def new_class(
    m: Machine,
    site: Site,
    name: str,
    parents: Sequence[Definition],
    members: dict[Hashable, Value],
    mixins: Sequence[type] = (),
    key: Hashable = None,
) -> Definition | None:
    """None if Python cannot put the bases in order."""
    try:
        bases = (*mixins, *(parent.stand_in for parent in parents))
        stand_in = type(name, bases, dict.fromkeys(_PROTOCOL.intersection(members), id))
    except (TypeError, ValueError):
        return None
    m.world.has_classes = True
    holder = m.allocate((site, key, "members"), dict, Entries(members))
    value = m.allocate((site, key, *parents), type, Entries({"members": holder}))
    box = value.shapes[0]
    assert isinstance(box, Box) and isinstance(holder.shapes[0], Box)
    if box.definition is None:
        known = {each.stand_in: each for parent in parents for each in parent.ancestry}
        above = tuple(known[cls] for cls in stand_in.__mro__ if cls in known)
        fields = next((each.fields for each in above if each.fields), ())
        box.definition = Definition(name, stand_in, value, holder.shapes[0], above, fields=fields)
    return box.definition


def instantiate(m: Machine, definition: Definition, arguments: Sequence[Passed], site: Site) -> Value:
    if any(m.entries(each.holder) is None for each in definition.ancestry):
        made = call_unmodelled(m, reason := f"the class `{definition.name}` is not modelled", arguments)
        return untracked(reason, made.provenance)
    if maker := find_member(m, definition.ancestry, "__new__"):
        maker = bound(m, maker, definition.value, "", site, on_class=True)
        made = m.call(maker, [Passed(definition.value, site), *arguments], site)
    else:
        made = new_object(m, site, definition, Entries())
    own = made.narrowed(shape for shape in made.shapes if definition_of(shape) is definition)
    if own.shapes and (initialiser := find_member(m, definition.ancestry, "__init__")):
        m.call(bound(m, initialiser, own, "", site), arguments, site)
    elif not maker and any(not each.stars for each in arguments):
        return fail(m, definition.value, site, "given arguments, and has no `__init__`", remedy="give it an `__init__`")
    return made

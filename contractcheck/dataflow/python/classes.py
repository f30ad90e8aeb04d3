"""The program's simple classes: plain ones, dataclasses and named tuples. Any other base makes a class unknown."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from inspect import _ParameterKind as Kind
from typing import Literal

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Box, Definition, Entries, Items
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all, unknown, untracked
from contractcheck.dataflow.engine.binding import bind
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.python.attributes import class_member
from contractcheck.dataflow.python.escapes import call_unmodelled
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.functions import activation
from contractcheck.dataflow.python.names import bind_name, peek
from contractcheck.english.words import names
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

# With one of these, attributes are no longer what was last stored.
_HOOKS = frozenset(
    {"__getattr__", "__getattribute__", "__setattr__", "__setitem__", "__iadd__", "__new__", "__init_subclass__"}
)


@executes(n.Define)
def _define(m: Machine, node: n.Define) -> None:
    decorators = [(m.evaluate(decorator), decorator.site) for decorator in node.decorators]
    value = m.evaluate(node.value)
    for decorator, site in reversed(decorators):
        value = m.call_with(decorator, site, value)
    bind_name(m, node.target, value, how="definition")


@evaluates(n.Class)
def _class(m: Machine, node: n.Class) -> Value:
    bases = [shape for base in node.bases for shape in m.evaluate(base).shapes]
    outer = m.scope
    with activation(m, node.site, outer, node.own_names) as scope:
        scope.for_closures = outer
        for name, variable in scope.variables.items():
            # `date = date.today()` in a class body reads the outer name.
            m.scope = outer
            variable.initial, m.scope = peek(m, name), scope
        m.execute(node.body)
        members: dict[Hashable, Value] = {
            name: held for name, v in sorted(scope.variables.items()) if (held := m.state.cells.get(v))
        }
    known = {shape.name.rpartition(".")[2] for shape in bases if isinstance(shape, Library)}
    parents = [shape.definition for shape in bases if isinstance(shape, Box) and shape.definition]
    if "TypedDict" in known:
        return Value((Library("dict"),))
    if (
        known - {"object", "NamedTuple"}
        or len(parents) + len(known) < len(bases)
        or not _HOOKS.isdisjoint(members)
        or _is_intricate(node)
    ):
        m.notes.hidden.update(part for part in n.walk(node.body) if isinstance(part, n.Function))
        return untracked(f"the class `{node.name}` builds on something that is not modelled")
    kind: Literal["plain", "dataclass", "namedtuple"] = (
        "namedtuple" if "NamedTuple" in known else parents[0].kind if parents else "plain"
    )
    fields = tuple(
        dict.fromkeys(
            [*(name for parent in parents if parent.kind != "plain" for name in parent.fields), *node.annotated]
        )
    )
    return new_class(
        m,
        node.site,
        Definition(node.name, kind, fields, tuple(box for p in parents for box in p.members)),
        Entries(members),
    )


def _is_intricate(node: n.Class) -> bool:
    """Setters, and dataclass fields that are not simply the constructor's parameters in order."""
    parts = list(n.walk(node.body, stop=n.Function))
    has_setter = any(isinstance(part, n.Attribute) and part.name in ("setter", "deleter") for part in parts)
    return (
        has_setter
        or node.has_pseudo_fields
        or any(isinstance(part, n.Arg) and part.keyword in ("init", "kw_only") for part in parts)
    )


def new_class(m: Machine, site: Site, definition: Definition, members: Entries) -> Value:
    holder = m.allocate((site, "members"), dict, members).shapes[0]
    assert isinstance(holder, Box)
    return m.allocate(
        site, type, Entries({"members": Value((holder,))}), replace(definition, members=(holder, *definition.members))
    )


def instantiate(m: Machine, cls: Box, arguments: Sequence[Passed], site: Site) -> Value:
    definition = cls.definition
    assert definition is not None
    if any(m.entries(holder) is None for holder in definition.members):
        return call_unmodelled(m, f"the class `{definition.name}` is not modelled", arguments)
    if definition.kind == "namedtuple":
        return m.allocate((site, cls), tuple, Items.of(_field_values(m, cls, arguments, site).values()), definition)
    has_own_init = _member(m, definition, "__init__") is not None
    is_generated = definition.kind == "dataclass" and not has_own_init
    fields = _field_values(m, cls, arguments, site) if is_generated else {}
    instance = m.allocate((site, cls), object, Entries(fields), definition)
    box = instance.shapes[0]
    assert isinstance(box, Box)
    if initialiser := class_member(
        m, instance, box, definition.members, "__post_init__" if is_generated else "__init__", site
    ):
        m.call(initialiser, [] if is_generated else arguments, site)
    return instance


def _member(m: Machine, definition: Definition, name: str) -> Value | None:
    found = (entries.fields.get(name) for holder in definition.members if (entries := m.entries(holder)))
    return next((value for value in found if value), None)


def _field_values(m: Machine, cls: Box, arguments: Sequence[Passed], site: Site) -> dict[Hashable, Value]:
    assert cls.definition is not None
    parameters = [n.Param(site, name, Kind.POSITIONAL_OR_KEYWORD, None) for name in cls.definition.fields]
    binding = bind(parameters, arguments)
    if binding.unknown or binding.surplus:
        extra = names(each.keyword for each in binding.unknown) or "more values than it has fields"
        fail(m, Value((cls,)), site, f"given {extra}", remedy=f"pass only {names(cls.definition.fields)}")
    values: dict[Hashable, Value] = {}
    for parameter in parameters:
        given = [argument for bound_to, argument in binding.bound if bound_to is parameter]
        value = join_all(argument.value for argument in given)
        if not given or not given[-1].certain:
            value = join_all(
                [value, *(each.value for each in binding.loose), _default(m, cls.definition, parameter.name, site)]
            )
        values[parameter.name] = value if value.shapes else unknown(f"`{parameter.name}` is not given")
    return values


def _default(m: Machine, definition: Definition, name: str, site: Site) -> Value:
    default = _member(m, definition, name) or NOTHING
    shape = default.shapes[0] if default.shapes else None
    if isinstance(shape, Partial) and shape.function.shapes == (Library("dataclasses.default_factory"),):
        outer, m.context = m.context, m.context.enter((site, name))
        default, m.context = m.call(shape.arguments[0].value, [], site), outer
    return default

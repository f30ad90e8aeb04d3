"""The attributes of objects and classes that have a definition."""

from contractcheck.dataflow.domain.callables import Decorated, Library, Partial, Passed, Super
from contractcheck.dataflow.domain.heap import Box, Definition, Entries, Items
from contractcheck.dataflow.domain.provenance import Assumed
from contractcheck.dataflow.domain.values import NOTHING, Value, constant, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import FieldRead
from contractcheck.dataflow.python.escapes import call_unmodelled
from contractcheck.dataflow.python.iteration import taken_from
from contractcheck.dataflow.python.members import (
    attributes_of,
    bound,
    classes_serving,
    find_member,
    has_attribute,
    set_own,
)
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.program.source import Site


def inherited(m: Machine, shape: Super, name: str, site: Site) -> Value:
    """`super().name`. Above all the classes stands `object`, or the container that they build on."""
    owner, cls = shape.owner, shape.owner.shapes[0].python_type
    if member := find_member(m, shape.above, name):
        is_static = cls is type and name != "__init_subclass__"
        return bound(m, member, owner, name, site, on_class=is_static)
    base = cls.__name__ if cls in (dict, list) and not hasattr(object, name) else "object"
    function = Value((Library(f"{base}.{name}"),))
    return function if name == "__new__" else Value((Partial(function, (Passed(owner, site),)),))


def defined_attribute(m: Machine, definition: Definition, owner: Value, name: str, site: Site) -> Value | None:
    """None if the class has nothing to say, so that the attribute is missing or is that of a builtin base."""
    shape = owner.shapes[0]
    member = find_member(m, definition.ancestry, name)
    if shape.python_type is type:
        found = bound(m, member, owner, name, site, on_class=True) if member else _of_class(m, definition, name, site)
    else:
        found, is_sure = _stored(m, definition, owner, name, site)
        if member and not is_sure:
            found = found.join(bound(m, member, owner, name, site))
    if found.shapes:
        return found
    if name == "__class__":
        return definition.value
    if name == "__dict__" and isinstance(shape, Box) and shape.attributes:
        return taken_from(owner, Value((shape.attributes,)))
    is_builtin = shape.python_type not in (object, type) and hasattr(shape.python_type, name)
    if not is_builtin and defines(m, owner, "__getattr__"):
        return dispatch(m, owner, ["__getattr__"], site, [constant(name)])
    if is_builtin or has_attribute(m, shape, name) is False or (shape.python_type is tuple and name[0] != "_"):
        return None
    reason = f"`.{name}` of a `{definition.name}` is not modelled"
    if name.startswith("__") or shape.python_type is type:
        return unknown(reason, m.provenance_of(owner))
    return call_unmodelled(m, reason, [Passed(owner, site)])


def _of_class(m: Machine, definition: Definition, name: str, site: Site) -> Value:
    if name in ("__name__", "__qualname__"):
        return constant(definition.name)
    if name == "__annotations__" and definition.node and definition.node.annotated:
        kinds = {field: unknown("an annotation is not modelled") for field, _ in definition.node.annotated}
        return m.allocate((site, definition), dict, Entries(dict(kinds.items())))
    member = find_member(m, classes_serving(definition.value.shapes[0]), name)
    if member and isinstance(shape := member.shapes[0], Decorated) and shape.binding == "property":
        return m.call_with(shape.function, site, definition.value)
    return NOTHING


def _stored(m: Machine, definition: Definition, owner: Value, name: str, site: Site) -> tuple[Value, bool]:
    """What the object itself holds under that name, and whether it surely does."""
    box = owner.shapes[0]
    if not isinstance(box, Box):
        return NOTHING, False
    fields = [field.name for field in definition.fields]
    if box.cls is tuple and name in fields and isinstance(items := m.content(box), Items):
        return taken_from(owner, items.exact[fields.index(name)] if items.exact else items.element), True
    own, is_member = attributes_of(m, box), find_member(m, definition.ancestry, name)
    if own is None:
        return (m.opened(Value((box.attributes,))) if box.attributes and not is_member else NOTHING), False
    held = own.fields.get(name) or (NOTHING if is_member else own.rest)
    assumed = held.provenance.of_kind(Assumed)
    if assumed and len(held.provenance.origins) <= 2 and not m.state.off_schema:
        m.record(FieldRead(site, m.freeze(owner, site), name, "attribute", False, unknown_reason=assumed[0].reason))
    for key, shapes in owner.tested:
        held = held.narrowed(shapes) if key == (name, own) else held
    return taken_from(owner, held), name in own.fields and name not in own.optional


def store_defined(
    m: Machine, definition: Definition, owner: Value, name: str, value: Value, site: Site, surely: bool
) -> bool:
    """Whether the object takes the attribute."""
    shape = owner.shapes[0]
    if shape.python_type is type:
        if entries := m.entries(definition.holder):
            m.update(definition.holder, entries.with_field(name, value), surely)
        return True
    member = find_member(m, definition.ancestry, name) or NOTHING
    hook = member.shapes[0] if member.shapes else None
    if isinstance(hook, Decorated) and hook.binding == "property":
        if hook.setter:
            m.call_with(hook.setter, site, owner, value)
        elif name.startswith("_") and isinstance(hook.function.shapes[0], Library):
            # The library's public properties are read-only, but its special ones, such as `__cause__`, are not.
            call_unmodelled(m, f"setting `.{name}` is not modelled", [Passed(value, site)])
        else:
            return False
        return True
    if defines(m, member, "__set__"):
        dispatch(m, member, ["__set__"], site, [owner, value])
    elif name == "__dict__" or not isinstance(shape, Box) or not shape.attributes:
        call_unmodelled(m, f"setting `.{name}` is not modelled", (), owner, value)
    else:
        set_own(m, owner, name, value, surely)
    return True

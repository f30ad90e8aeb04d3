"""Finds and binds the members of classes. The library's modelled classes are looked into just as the program's are."""

from abc import ABCMeta
from collections.abc import Hashable, Iterable, Mapping
from enum import Enum

from contractcheck.dataflow.domain.callables import Closure, Decorated, Library, Namespace, Partial, Passed, Super
from contractcheck.dataflow.domain.heap import Box, Content, Definition, Entries
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, join_all, untracked
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.providers import load_models_for
from contractcheck.english.words import closest, names
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Const, Shape

# The library's classes that are modelled, by each of their dotted names.
NATIVES: dict[str, Definition] = {}


def native_named(name: str) -> Definition | None:
    load_models_for(name)
    return NATIVES.get(name)


def definition_of(shape: Shape) -> Definition | None:
    """The class of an object; for a class, the class itself."""
    if isinstance(shape, Box):
        return shape.definition
    if type(shape) is Const and isinstance(shape.value, Enum):
        return getattr(shape.value, "__definition__", None)
    return None


def class_in(value: Value) -> Definition | None:
    """The class that a value is, if it surely is that one."""
    shape = value.shapes[0] if len(value.shapes) == 1 else None
    if isinstance(shape, Library):
        return native_named(shape.name)
    return shape.definition if isinstance(shape, Box) and shape.cls is type else None


def classes_serving(shape: Shape) -> tuple[Definition, ...]:
    """Where Python looks for the special methods of a value."""
    definition = definition_of(shape)
    if definition and shape.python_type is type:
        definition = next((each.meta for each in definition.ancestry if each.meta), None)
    return definition.ancestry if definition else ()


def find_member(m: Machine, classes: Iterable[Definition], name: str) -> Value | None:
    for definition in classes:
        entries = m.entries(definition.holder)
        if entries is None:
            return untracked(f"the class `{definition.name}` has been handed to code that is not modelled")
        if name in entries.fields:
            return entries.fields[name]
    return None


def client_behind(m: Machine, shape: Shape, name: str) -> Namespace | None:
    """The declared client that an object's class builds on, if the object leaves that attribute to it."""
    definition = definition_of(shape)
    classes = shape.above if isinstance(shape, Super) else definition.ancestry if definition else ()
    client = next((each.options["client"] for each in classes if "client" in each.options), None)
    if not isinstance(client, Namespace) or name in ("__class__", "__dict__", "__name__"):
        return None
    own = attributes_of(m, shape) if isinstance(shape, Box) and shape.attributes else Entries()
    return None if own is None or not own.is_closed or name in own.fields or find_member(m, classes, name) else client


def members_of(m: Machine, definition: Definition) -> dict[str, Value]:
    """With those that it inherits, the furthest first."""
    holders = [m.entries(each.holder) or Entries() for each in reversed(definition.ancestry)]
    return {str(name): member for holder in holders for name, member in holder.fields.items()}


def set_members(m: Machine, definition: Definition, members: Mapping[str, Value | None]) -> None:
    """A member that is None is removed."""
    if entries := m.entries(definition.holder):
        merged: dict[Hashable, Value | None] = dict([*entries.fields.items(), *members.items()])
        m.store(definition.holder, Entries({name: held for name, held in merged.items() if held}))


def library_method(name: str, *given: Passed) -> Value:
    function = Value((Library(name),))
    return Value((Decorated(Value((Partial(function, given),)) if given else function, "method"),))


def bound(m: Machine, member: Value, owner: Value, name: str, site: Site, on_class: bool = False) -> Value:
    """What a member of a class is, when it is read from `owner`."""
    return join_all(_bound(m, member.narrowed([shape]), owner, name, site, on_class) for shape in member.shapes)


def _bound(m: Machine, member: Value, owner: Value, name: str, site: Site, on_class: bool) -> Value:
    shape, definition = member.shapes[0], definition_of(owner.shapes[0])
    if isinstance(shape, Closure) or (isinstance(shape, Library) and shape.name.startswith("dict.")):
        return member if on_class else _with_first(member, owner, site)
    cls = definition.value if definition else owner
    if isinstance(shape, Box) and (getter := find_member(m, classes_serving(shape), "__get__")):
        return m.call_with(getter, site, member, NONE_VALUE if on_class else owner, cls)
    if not isinstance(shape, Decorated):
        return member
    if shape.binding == "classmethod":
        return _with_first(shape.function, cls, site)
    if shape.binding == "classproperty":
        return m.call_with(shape.function, site, cls)
    if shape.binding == "staticmethod" or (shape.binding == "method" and on_class):
        return shape.function
    if shape.binding == "method":
        return _with_first(shape.function, owner, site)
    if on_class:
        return member
    value = m.call_with(shape.function, site, owner)
    if shape.binding == "cached_property":
        set_own(m, owner, name, value)
    return value


def _with_first(function: Value, first: Value, site: Site) -> Value:
    return Value((Partial(function, (Passed(first, site),)),))


def new_object(
    m: Machine,
    key: Hashable,
    definition: Definition,
    attributes: Entries,
    cls: type = object,
    held: Content | None = None,
) -> Value:
    """With `held`, the object is also a container of the class `cls`."""
    m.world.has_classes = True
    own = m.allocate((key, definition, "__dict__"), dict, attributes)
    made = m.allocate((key, definition), cls, held or Entries({"__dict__": own}), definition)
    assert isinstance(made.shapes[0], Box) and isinstance(own.shapes[0], Box)
    made.shapes[0].attributes = own.shapes[0]
    return made


def attributes_of(m: Machine, shape: Shape) -> Entries | None:
    return m.entries(shape.attributes) if isinstance(shape, Box) and shape.attributes else None


def get_own(m: Machine, owner: Value, name: str) -> Value:
    """What is stored on the objects themselves; nothing where that is not."""
    return join_all(own.fields.get(name, NOTHING) for shape in owner.shapes if (own := attributes_of(m, shape)))


def set_own(m: Machine, owner: Value, name: str, value: Value, surely: bool = True, is_new: bool = False) -> None:
    """A constructor's store `is_new`: it is made on each of the objects that a box may stand for."""
    for shape in owner.shapes:
        if isinstance(shape, Box) and shape.attributes and (own := m.entries(shape.attributes)):
            if is_new and shape.attributes.many:
                m.store(shape.attributes, own.with_field(name, own.fields.get(name, NOTHING).join(value)))
            else:
                m.update(shape.attributes, own.with_field(name, value), surely and len(owner.shapes) == 1)


def has_attribute(m: Machine, shape: Shape, name: str) -> bool | None:
    """None unless the shape is an object whose class settles the question."""
    if definition := definition_of(shape):
        return _has_own_attribute(m, shape, definition, name)
    entries = m.entries(shape) if isinstance(shape, Box) and shape.is_object and shape.declared else None
    if entries is None or entries.declared is None or hasattr(object, name) or name == "__dict__":
        return None
    return name in entries.fields or name in entries.declared[1].methods or (False if entries.is_closed else None)


def _has_own_attribute(m: Machine, shape: Shape, definition: Definition, name: str) -> bool | None:
    own = attributes_of(m, shape)
    if member := find_member(m, (*definition.ancestry, *classes_serving(shape)), name):
        return None if member.unknown else True
    if own and name in own.fields:
        return None if name in own.optional else True
    if isinstance(shape, Box) and (m.entries(shape) is None or (shape.attributes and not (own and own.is_closed))):
        return None
    # A private name is spelled differently outside its class, and those of the library's classes are not listed.
    is_private = "__" in name or (name.startswith("_") and not all(each.node for each in definition.ancestry))
    is_open = definition in m.world.lost or any(each.is_open for each in definition.ancestry)
    is_served = hasattr(definition.stand_in, name) or find_member(m, classes_serving(shape), "__getattr__")
    is_tuple_field = issubclass(definition.stand_in, tuple) and any(each.name == name for each in definition.fields)
    is_of_metaclass = definition.option("is_abstract") and hasattr(ABCMeta, name)
    is_of_class = shape.python_type is type and (is_tuple_field or is_of_metaclass)
    return None if is_private or is_open or is_served or is_of_class else False


def instead_of_attribute(m: Machine, owner: Value, name: object) -> str | None:
    """The remedy for an attribute or a key that an object lacks."""
    if not owner.shapes or (definition := definition_of(shape := owner.shapes[0])) is None:
        return None
    own = [str(each) for each in (attributes_of(m, shape) or Entries()).fields] or [f.name for f in definition.fields]
    known = dict.fromkeys([*own, *members_of(m, definition)])
    public = [each for each in known if each.isidentifier() and not each.startswith("_")]
    if name in public:
        return f"it is an object: write `.{name}`"
    if near := closest(str(name), public):
        return f"did you mean `.{near}`?"
    return f"use one of its attributes: {names([each for each in public if each in own] or public)}" if public else None

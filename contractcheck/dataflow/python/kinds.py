"""Which classes a value names, and whether a shape is an instance of one of them."""

from collections.abc import Iterable
from functools import lru_cache

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.catalogue import may_call_tools, real_class
from contractcheck.dataflow.python.members import definition_of, native_named
from contractcheck.dataflow.python.samples import is_float
from contractcheck.shapes.shape import Const, Record, Shape

_PROTOCOL_METHODS = frozenset({"__iter__", "__len__", "__contains__", "__call__"})
_CONCRETE = frozenset({"builtins", "collections", "collections.abc", "datetime", "numbers", "re"})
_DATA = (dict, list, tuple, set, str, int, float, bool, type(None))


class AnyClass:
    """Stands for a class of which nothing is known."""


class ForeignClass:
    """Stands for a class of the library that is not modelled. No plain data is of such a class."""


def unanimous(outcomes: Iterable[object]) -> bool | None:
    found = {None if outcome is None else bool(outcome) for outcome in outcomes}
    return found.pop() if len(found) == 1 else None


def classes_named(m: Machine, value: Value, depth: int = 0) -> tuple[type, ...]:
    """The classes in the second argument of `isinstance`."""
    shape = value.shapes[0] if len(value.shapes) == 1 and depth < 4 else None
    if isinstance(shape, Library):
        return (_library_class(shape.name),)
    if isinstance(shape, Const) and isinstance(shape.value, type | None):
        return (shape.value or type(None),)
    if isinstance(shape, Box) and isinstance(items := m.content(shape), Items) and items.exact:
        return tuple(cls for each in items.exact for cls in classes_named(m, each, depth + 1))
    if isinstance(shape, Box) and shape.cls is type and shape.definition and m.entries(shape):
        return (AnyClass if shape.definition.options.get("is_protocol") else shape.definition.stand_in,)
    return (AnyClass,)


def _library_class(name: str) -> type:
    if cls := real_class(name):
        return cls
    if (native := native_named(name)) and not native.is_open:
        return native.stand_in
    # In a module that is not known, a name may be an alias of a builtin class.
    return AnyClass if may_call_tools(name) or name.startswith(("typing", "abc.", "types.")) else ForeignClass


def class_of(shape: Shape) -> type | None:
    """For an object, a stand-in that has the name and the special methods of its real class."""
    if (definition := definition_of(shape)) and shape.python_type is not type:
        return definition.stand_in
    record = shape.declared if isinstance(shape, Box) else None
    if isinstance(record, Record) and record.class_name and not record.rest and "__getitem__" not in record.methods:
        return _stand_in(record.class_name, record.methods & _PROTOCOL_METHODS)
    return shape.python_type


@lru_cache(maxsize=256)
def _stand_in(name: str, methods: frozenset[str]) -> type:
    return type(name if name.isidentifier() else "object", (), dict.fromkeys(methods, id))


def is_instance(shape: Shape, classes: tuple[type, ...]) -> bool | None:
    cls = class_of(shape)
    if cls is None or cls in (object, type):
        return None
    # JSON has one kind of number, and a host may hand over either class for it.
    options = (int, float) if cls is float and not is_float(shape) else (cls,)
    outcome = unanimous(issubclass(option, classes) for option in options)
    return outcome if outcome or _is_settled_by_class(shape, cls, classes) else None


def _is_settled_by_class(shape: Shape, cls: type, classes: tuple[type, ...]) -> bool:
    if AnyClass in classes:
        return False
    if definition := definition_of(shape):
        return ForeignClass not in classes or all(each.node for each in definition.ancestry)
    if cls is Exception:
        return not any(each is ForeignClass or issubclass(each, BaseException) for each in classes)
    # What a tool's object is made from is not known, and the program may have its own class of that name.
    if cls in _DATA:
        return True
    is_concrete = all(each.__module__ in _CONCRETE for each in classes)
    return ForeignClass not in classes and (is_concrete or shape.python_type is not object)

"""How a class of the library is modelled: as a class whose methods are models, so that a program can extend it."""

from collections.abc import Callable, Hashable, Mapping
from typing import Literal

from contractcheck.dataflow.domain.callables import Decorated, Library
from contractcheck.dataflow.domain.heap import Box, Definition, Entries
from contractcheck.dataflow.domain.values import NONE_VALUE, Value
from contractcheck.dataflow.library.model import LibraryCall, LibraryModel, NotModelled, model
from contractcheck.dataflow.python.classes import instantiate
from contractcheck.dataflow.python.members import NATIVES, class_in, definition_of, get_own, new_object

Binding = Literal["method", "property", "staticmethod", "classmethod", "classproperty"]


def native(
    *names: str, base: Definition | None = None, stand_in: type | None = None, is_open: bool = True
) -> Definition:
    """Declare a class by its dotted names. Its state is kept in attributes that no program can spell, as `<result>`."""
    short, members = names[0].rpartition(".")[2], Entries({})
    stand_in = stand_in or type(short, (base.stand_in,) if base else (), {})
    holder, above = Box(dict, materialise=lambda _: members), base.ancestry if base else ()
    definition = Definition(short, stand_in, Value((Library(names[0]),)), holder, above, is_open=is_open)
    NATIVES.update(dict.fromkeys(names, definition))

    def construct(call: LibraryCall) -> Value:
        call.takes_anything()
        return instantiate(call.m, definition, call.arguments, call.site)

    model(*names)(construct)
    return definition


def member(cls: Definition, names: str, binding: Binding = "method") -> Callable[[LibraryModel], LibraryModel]:
    """Register a model for the space-separated members of a class. It vouches for all their arguments."""

    def register(function: LibraryModel) -> LibraryModel:
        def vouching(call: LibraryCall) -> Value:
            call.takes_anything()
            return function(call)

        owner, members = cls.value.shapes[0], cls.holder.initial
        assert isinstance(owner, Library) and isinstance(members, Entries) and isinstance(members.fields, dict)
        for name in names.split():
            model(f"{owner.name}.{name}")(vouching)
            members.fields[name] = Value((Decorated(Value((Library(f"{owner.name}.{name}"),)), binding),))
        return function

    return register


def nothing(_: LibraryCall) -> Value:
    return NONE_VALUE


def itself(call: LibraryCall) -> Value:
    return call.at(0).value


def made(call: LibraryCall, cls: Definition, attributes: Mapping[Hashable, Value] | None = None) -> Value:
    return new_object(call.m, call.fresh_key(), cls, Entries(attributes or {}))


def state_of(call: LibraryCall, name: str) -> Value:
    """A part of the receiver's state."""
    if not (held := get_own(call.m, call.at(0).value, name)).shapes:
        raise NotModelled
    return held


def own_class(call: LibraryCall, index: int = 0) -> Definition:
    """The class that an argument is, or is an object of."""
    value = call.at(index).value
    found = {class_in(value) or definition_of(shape) for shape in value.shapes}
    if len(found) != 1 or (definition := found.pop()) is None:
        raise NotModelled
    return definition


def keywords_of(call: LibraryCall) -> dict[str, object]:
    """The options that are given by keyword, each a constant."""
    options = {each.keyword: each.value.constant for each in call.arguments if not each.is_positional}
    if None in options or None in options.values():
        raise NotModelled
    return {str(name): option.value for name, option in options.items() if option}

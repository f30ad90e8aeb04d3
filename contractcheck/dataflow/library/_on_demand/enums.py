"""Enums. Their members are constants of a real enum that is built from the program's literals."""

import enum
from typing import Any

from contractcheck.dataflow.domain.callables import Closure, Decorated, Library
from contractcheck.dataflow.domain.heap import MAX_EXACT, Definition, Entries, Items
from contractcheck.dataflow.domain.provenance import derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, is_settled, join_all
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.natives import member, native, own_class
from contractcheck.dataflow.python.comparisons import may_equal
from contractcheck.dataflow.python.failures import fail, handler_for, leave_open
from contractcheck.dataflow.python.members import find_member, set_members
from contractcheck.english.words import names
from contractcheck.shapes.shape import BOOL, Const, literal_text

META = native("enum.EnumType")
ENUM = native("enum.Enum", is_open=False)
STR_ENUM = native("enum.StrEnum", base=ENUM, stand_in=type("StrEnum", (str, ENUM.stand_in), {}), is_open=False)
INT_ENUM = native("enum.IntEnum", base=ENUM, stand_in=type("IntEnum", (int, ENUM.stand_in), {}), is_open=False)
ENUM.meta = META

_AUTO = Value((Library("enum.auto.value"),))
# With one of these, the members are no longer what the real enum's are.
_HOOKS = frozenset("__new__ __init__ __eq__ __hash__ __bool__ _generate_next_value_ _ignore_".split())


@model("enum.auto")
def _auto(_: LibraryCall) -> Value:
    return _AUTO


@model("Enum StrEnum IntEnum", of="enum")
def _from_a_call(_: LibraryCall) -> Value:
    raise NotModelled


@model("enum.unique")
def _unique(call: LibraryCall) -> Value:
    return call.at(0).value


@member(ENUM, "__init_subclass__", "staticmethod")
def _make_members(call: LibraryCall) -> Value:
    m, cls = call.m, own_class(call)
    own = (m.entries(cls.holder) or Entries()).fields
    public = {str(name): held for name, held in own.items() if not str(name).startswith("_")}
    given = {name: held for name, held in public.items() if not isinstance(held.shapes[0], Closure | Decorated)}
    are_literals = all(each.constant or each.shapes == _AUTO.shapes for each in given.values())
    if not are_literals or len(given) > MAX_EXACT or not _HOOKS.isdisjoint(own):
        raise NotModelled
    if "members" not in cls.options:
        values = {name: held.constant.value if held.constant else enum.auto() for name, held in given.items()}
        cls.options["members"] = _real_enum(call, cls, values)
    members = _real(cls).__members__
    set_members(m, cls, {name: constant(each, given[name].provenance) for name, each in members.items()})
    return NONE_VALUE


def _real_enum(call: LibraryCall, cls: Definition, values: dict[str, object]) -> type:
    mixin = next((each for each in (str, int) if issubclass(cls.stand_in, each)), None)
    base: Any = enum.StrEnum if STR_ENUM in cls.above else enum.IntEnum if INT_ENUM in cls.above else enum.Enum
    try:
        real: Any = base(cls.name, values, type=mixin if base is enum.Enum else None)
    except (TypeError, ValueError):
        raise NotModelled from None
    real.__definition__, real.serves_as = cls, mixin or enum.Enum
    real.has_own_text = any(find_member(call.m, cls.ancestry, name) for name in ("__str__", "__format__"))
    return real  # type: ignore[no-any-return]


def _real(cls: Definition) -> Any:
    if "members" not in cls.options:
        raise NotModelled
    return cls.options["members"]


def _members(call: LibraryCall, cls: Definition) -> dict[str, Value]:
    return {name: find_member(call.m, [cls], name) or constant(each) for name, each in _real(cls).__members__.items()}


@member(ENUM, "name value _name_ _value_", "property")
def _part(call: LibraryCall) -> Value:
    owner = call.at(0).value
    parts = (getattr(shape.value, call.short_name) for shape in owner.shapes if isinstance(shape, Const))
    provenance = derived([owner.provenance]) if "name" in call.short_name else owner.provenance
    return join_all(constant(part, provenance) for part in parts)


@member(META, "__iter__")
def _iterate(call: LibraryCall) -> Value:
    members = _members(call, own_class(call))
    return call.new_iterator(Items.of(members[each.name] for each in _real(own_class(call))))


@member(META, "__len__")
def _len(call: LibraryCall) -> Value:
    return constant(len(_real(own_class(call))))


member(META, "__contains__")(lambda call: call.gives(BOOL))


@member(META, "__members__", "property")
def _by_name(call: LibraryCall) -> Value:
    return call.new(dict, Entries(dict(_members(call, own_class(call)).items())))


@member(META, "__call__ __getitem__")
def _look_up(call: LibraryCall) -> Value:
    if len(call.arguments) != 2:
        raise NotModelled
    return look_up(call, own_class(call), call.at(1).value, by_name=call.short_name == "__getitem__")


def look_up(call: LibraryCall, cls: Definition, key: Value, by_name: bool = False, exception: str = "") -> Value:
    """The members that a value, or a name, may stand for."""
    m, key, argument = call.m, call.m.opened(key, objects=True), call.arguments[-1].with_value(key)
    spellings = [(Const(name if by_name else each.value), Const(each)) for name, each in _real(cls).__members__.items()]
    matches = {
        shape: [each for spelled, each in spellings if shape == each or may_equal(shape, spelled)]
        for shape in key.shapes
    }
    members = dict.fromkeys(each for options in matches.values() for each in options)
    found = Value(tuple(members), derived([key.provenance]) if by_name else key.provenance)
    exception, action = exception or ("KeyError" if by_name else "ValueError"), f"looked up in `{cls.name}`"
    if not by_name and (hook := find_member(m, cls.ancestry, "_missing_")) and isinstance(hook.shapes[0], Decorated):
        fallbacks = [None, hook.shapes[0].function]
        return m.each_of(fallbacks, lambda each: m.call_with(each, call.site, cls.value, key) if each else found)
    if not found.shapes:
        listed = names(literal_text(each.value) for each, _ in spellings)
        remedy = f"its {'names' if by_name else 'values'} are {listed}"
        return fail(m, key, argument.site, action, exception=exception, remedy=remedy)
    lacking = [shape for shape, options in matches.items() if not options]
    if lacking and not handler_for(m, exception):
        leave_open(m, argument, action, f"that has no member for {lacking[0].describe()}", is_whole=True)
    return key if key.unknown and is_settled(key.unknown) else found

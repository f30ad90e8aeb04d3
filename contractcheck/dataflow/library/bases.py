"""The builtin classes that programs extend: `object`, `dict`, `list` and the exceptions; and `SimpleNamespace`."""

import builtins
from collections import abc

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import EMPTY, Box, Entries, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, RAISED, Value
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.natives import itself, member, native, nothing, own_class
from contractcheck.dataflow.python.attributes import store_plainly
from contractcheck.dataflow.python.exceptions import exception_info
from contractcheck.dataflow.python.iteration import concatenated, taken_from
from contractcheck.dataflow.python.members import NATIVES, library_method, new_object, set_members, set_own
from contractcheck.dataflow.python.special import dispatch
from contractcheck.dataflow.python.stores import lookup, store_item, surely_has
from contractcheck.shapes.shape import NONE

# The builtins call these without looking whether a subclass has its own.
_OF_CONTAINERS = frozenset("getitem setitem delitem iter contains len".split())
# The abstract bases that add methods, each with those that give the object itself.
_ABSTRACT = {"Iterator": "__iter__", "AsyncIterator": "__aiter__", "Mapping": "", "MutableMapping": "", "Sequence": ""}
_EXCEPTIONS = {
    name: cls for name, cls in vars(builtins).items() if isinstance(cls, type) and issubclass(cls, BaseException)
}

EXCEPTION = native("BaseException", stand_in=BaseException, is_open=False)
for _name in _EXCEPTIONS.keys() - {"BaseException"}:
    native(_name, base=EXCEPTION, stand_in=_EXCEPTIONS[_name], is_open=False)
NAMESPACE = native("types.SimpleNamespace", "argparse.Namespace", "threading.local", is_open=False)
# `dict(...)` and `list(...)` have models of their own, so these are only declared as bases.
DICT, LIST = native("dict.base", stand_in=dict, is_open=False), native("list.base", stand_in=list, is_open=False)
NATIVES.update(dict=DICT, list=LIST)
for _name, _methods in _ABSTRACT.items():
    _base = native(f"collections.abc.{_name}", f"typing.{_name}", stand_in=getattr(abc, _name))
    member(_base, _methods)(itself)


@model("object.__init__", "object.__init_subclass__")
def _object_init(call: LibraryCall) -> Value:
    call.takes_anything()
    return NONE_VALUE


@model("object.__new__")
def _object_new(call: LibraryCall) -> Value:
    return new_object(call.m, call.site, own_class(call), Entries())


@model("object.__setattr__")
def _object_setattr(call: LibraryCall) -> Value:
    owner, name = call.at(0), call.value(1).constant
    if name is None:
        raise NotModelled
    return store_plainly(call.m, owner.value, str(name.value), call.at(2).value, owner.site, call.at(1).site)


def _exception_state(call: LibraryCall) -> dict[object, Value]:
    given = call.positional[1:]
    parts = (Items.any_number_of(each.value) if each.stars else Items.of([each.value]) for each in given)
    is_group = issubclass(own_class(call).stand_in, BaseExceptionGroup) and len(given) == 2
    return {"args": call.new(tuple, concatenated(parts)), **({"exceptions": given[1].value} if is_group else {})}


@member(EXCEPTION, "__new__", "staticmethod")
def _new_exception(call: LibraryCall) -> Value:
    return new_object(call.m, call.site, own_class(call), Entries(_exception_state(call)))


@model(*(f"{name}.__init__" for name in _EXCEPTIONS))
@member(EXCEPTION, "__init__")
def _init_exception(call: LibraryCall) -> Value:
    call.takes_anything()
    set_own(call.m, call.at(0).value, "args", _exception_state(call)["args"])
    return NONE_VALUE


model("sys.exc_info")(lambda call: call.new_tuple(exception_info(call.m)))
member(EXCEPTION, "add_note")(nothing)
member(EXCEPTION, "__cause__ __context__ __traceback__", "property")(lambda call: call.gives(RAISED, NONE))


@member(NAMESPACE, "__init__")
def _init_namespace(call: LibraryCall) -> Value:
    owner = call.at(0)
    own = tuple(each.attributes for each in owner.value.shapes if isinstance(each, Box) and each.attributes)
    return call.delegate("dict.update", owner.with_value(Value(own)), *call.arguments[1:])


@member(DICT, "__init_subclass__", "staticmethod")
@member(LIST, "__init_subclass__", "staticmethod")
def _extend_container(call: LibraryCall) -> Value:
    node = own_class(call).node
    if node is None or any(name.strip("_") in _OF_CONTAINERS for name in node.own_names if name.startswith("__")):
        raise NotModelled
    if "__missing__" in node.own_names:
        set_members(call.m, own_class(call), {"__getitem__": library_method("dict.base.get_or_make")})
    return NONE_VALUE


@model("dict.base.get_or_make")
def _get_or_make(call: LibraryCall) -> Value:
    m, owner, key = call.m, call.at(0).value, call.m.opened(call.at(1).value, objects=True)
    if (entries := m.entries(owner.shapes[0])) is None:
        raise NotModelled
    found = taken_from(owner, lookup(entries, key))
    if surely_has(entries, key):
        return found
    ways = [lambda: dispatch(m, owner, ["__missing__"], call.site, [key]), *([lambda: found] if found.shapes else [])]
    return m.each_of(ways, lambda way: way())


@member(DICT, "__new__", "staticmethod")
@member(LIST, "__new__", "staticmethod")
def _new_container(call: LibraryCall) -> Value:
    cls, held = (dict, Entries()) if call.name.startswith("dict") else (list, EMPTY)
    return new_object(call.m, call.site, own_class(call), Entries(), cls, held)


@model("dict.__init__", "list.__init__")
@member(DICT, "__init__")
@member(LIST, "__init__")
def _init_container(call: LibraryCall) -> Value:
    call.takes_anything()
    filler = "dict.update" if call.name.startswith("dict") else "list.extend"
    return call.m.call(Value((Library(filler),)), call.arguments, call.site)


@model("dict.__setitem__")
def _setitem(call: LibraryCall) -> Value:
    store_item(call.m, call.at(0).value, call.at(1).value, call.at(2).value, call.at(0).site)
    return NONE_VALUE

"""Finds the methods of a live client, a class or an instance. No method and no property is run."""

import ast
import enum
import functools
import importlib
import inspect
import sys
import textwrap
import types
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from contractcheck.annotations import annotations_of
from contractcheck.registry.python.clients import MOST_NESTED, held_by
from contractcheck.registry.python.module import unquoted

# Takes the dotted name of an attribute whose class cannot be told.
Doubt = Callable[[str], None]

_PROPERTIES = (property, functools.cached_property)
_UNTOLD = object()


def is_client(thing: object) -> bool:
    # A live MCP server has methods too, but they are not its tools.
    is_server = any(hasattr(_class_of(thing), name) for name in ("list_tools", "get_tools"))
    return not is_server and _may_be_client(thing, _homes(thing)) and any(methods_of(thing, lambda _: None))


def methods_of(client: object, doubt: Doubt) -> Iterator[tuple[str, Callable[..., Any]]]:
    homes = _homes(client)

    def walk(thing: object, prefix: str, above: tuple[type, ...]) -> Iterator[tuple[str, Callable[..., Any]]]:
        for name, member in _members(thing).items():
            if member is _UNTOLD:
                doubt(prefix + name)
            elif inspect.isroutine(member) or isinstance(member, functools.partial):
                yield prefix + name, member
            elif _may_be_client(member, homes) and len(above) <= MOST_NESTED:
                cls = _class_of(member)
                if cls is types.SimpleNamespace or cls not in above:
                    yield from walk(member, f"{prefix}{name}.", (*above, cls))

    return walk(client, "", (_class_of(client),))


def _class_of(thing: object) -> type:
    return thing if isinstance(thing, type) else type(thing)


def _package(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _homes(client: object) -> set[str]:
    return set(map(_package, _class_of(client).__mro__))


def _may_be_client(thing: object, homes: set[str]) -> bool:
    """Data is none, and neither is what the client holds of another library, such as its HTTP session."""
    cls = _class_of(thing)
    is_data = issubclass(cls, enum.Enum | BaseException | tuple | list | dict | str) or hasattr(cls, "model_fields")
    is_installed = "-packages" in str(getattr(sys.modules.get(cls.__module__), "__file__", ""))
    is_foreign = _package(cls) in sys.stdlib_module_names or (is_installed and _package(cls) not in homes)
    return cls is types.SimpleNamespace or not (is_data or is_foreign)


def _members(thing: object) -> dict[str, Any]:
    """Its bound methods and what it holds. A class stands in for an instance that is not at hand."""
    members: dict[str, Any] = {}
    for cls in reversed([each for each in _class_of(thing).__mro__ if _package(each) not in sys.stdlib_module_names]):
        namespace = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        for name, hint in annotations_of(cls).items() if thing is _class_of(thing) else ():
            members[name] = _named_class(hint, namespace)
        for name, member in vars(cls).items():
            if isinstance(member, _PROPERTIES):
                members[name] = None if name.startswith("_") else _class_given_by(member)
            elif isinstance(member, staticmethod | classmethod):
                members[name] = member.__get__(None, cls)
            elif isinstance(member, types.MemberDescriptorType):
                members[name] = members.get(name) if isinstance(thing, type) else getattr(thing, name, None)
            elif inspect.isfunction(inspect.unwrap(member) if callable(member) else member):
                members[name] = types.MethodType(member, thing)
                if name in ("__init__", "__post_init__") and isinstance(thing, type):
                    members |= {key: held for key, held in _held(member) if held}
            elif not isinstance(member, type):
                members[name] = member
    if not isinstance(thing, type):
        members |= {key: held for key, held in getattr(thing, "__dict__", {}).items() if not isinstance(held, type)}
    return {name: member for name, member in members.items() if not str(name).startswith("_")}


def _class_given_by(member: "property | functools.cached_property[Any]") -> object:
    getter = member.fget if isinstance(member, property) else member.func
    hint = annotations_of(getter).get("return", _UNTOLD)
    if found := _named_class(hint, getattr(getter, "__globals__", {})):
        return found
    is_untold = hint is _UNTOLD or (isinstance(hint, str) and hint.strip("'\"").isidentifier())
    return next((held for _, held in _held(getter) if held), _UNTOLD if is_untold else None)


def _held(function: Any) -> Iterator[tuple[str, type | None]]:
    with suppress(OSError, TypeError, SyntaxError):  # It has no source.
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        namespace = inspect.unwrap(function).__globals__
        namespace = namespace | dict(_imported_late(node, namespace))
        yield from ((name, _named_class(told, namespace)) for name, told in held_by(node))


def _imported_late(function: ast.stmt, namespace: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """What a function imports from its own package. Generated clients load each part when it is first used."""
    package = namespace.get("__package__") or ""
    for node in ast.walk(function):
        if isinstance(node, ast.ImportFrom) and (node.level or str(node.module).split(".")[0] == package.split(".")[0]):
            with suppress(Exception):  # A module may raise anything.
                module = importlib.import_module("." * node.level + (node.module or ""), package)
                yield from ((alias.asname or alias.name, getattr(module, alias.name, None)) for alias in node.names)


def _named_class(told: object, namespace: dict[str, Any]) -> type | None:
    """The class that an annotation or a constructor's call names."""

    def find(node: ast.expr | None) -> object:
        match unquoted(node):
            case ast.Call(func=inner) | ast.BinOp(left=inner) | ast.Subscript(value=inner):
                return find(inner)
            case ast.Attribute(value=owner, attr=name):
                return inspect.getattr_static(find(owner), name, None)
            case ast.Name(id=name):
                return namespace.get(name) or getattr(sys.modules["builtins"], name, None)
            case ast.Constant(value=str()) as quoted:
                return find(quoted)
        return None

    found = find(ast.Constant(told)) if isinstance(told, str) else find(told) if isinstance(told, ast.expr) else told
    return found if isinstance(found, type) else None

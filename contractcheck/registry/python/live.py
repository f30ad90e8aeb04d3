"""Writes live functions and their types as the stubs that would declare them, so that one reader serves both."""

import dataclasses
import dis
import enum
import functools
import inspect
import math
import sys
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, get_args, get_origin

from contractcheck.annotations import annotations_of, signature_of
from contractcheck.registry.python.classes import DYNAMIC_NAMES

Namespace = Mapping[str, Any]

_TYPING_MODULES = ("builtins", "typing", "typing_extensions", "collections.abc")
_ACCESS = ("__getattr__", "__getitem__", "__iter__")
_CONSTRAINTS = ("ge", "gt", "le", "lt", "multiple_of", "min_length", "max_length", "pattern", "description")


class Stubs:
    """`function` gives the text of one function; `classes` then gives that of every class that was met."""

    def __init__(self) -> None:
        self._names: dict[type, str] = {}
        self._pending: list[type] = []
        self._homes: set[str] = set()

    def function(self, function: Callable[..., Any]) -> str:
        """Raises `ValueError` or `TypeError` where Python cannot tell the signature."""
        signature, inner = signature_of(function), innermost(function)
        self._homes.add(inner.__module__)
        namespace = getattr(inner, "__globals__", {})
        parameters = [
            parameter.replace(
                annotation=self._resolved(parameter.annotation, namespace), default=self._default(parameter.default)
            )
            for parameter in signature.parameters.values()
        ]
        result = function if isinstance(function, type) else signature.return_annotation
        written = inspect.Signature(parameters, return_annotation=self._resolved(result, namespace))
        is_async = any(map(inspect.iscoroutinefunction, (function, inner)))
        return f"{'async ' * is_async}def tool{written}: {inspect.getdoc(inner) or ''!r}"

    def record(self, fields: Any) -> str:
        """The type of a dict, from a TypedDict or from a dict of types."""
        if not isinstance(fields, dict):
            return self._type(fields)
        members = ", ".join(f"{key!r}: {self._type(hint)}" for key, hint in fields.items())
        return f"TypedDict('', {{{members}}})"

    def classes(self) -> Iterator[str]:
        while self._pending:
            cls = self._pending.pop()
            yield self._class(cls, self._names[cls])

    def _resolved(self, hint: object, namespace: Namespace) -> object:
        if hint is inspect.Parameter.empty:
            return hint
        # One at a time, so that a name imported only for type checkers costs one annotation and not all.
        holder = types.SimpleNamespace(__annotations__={"hint": hint})
        try:
            return _Text(self._type(typing.get_type_hints(holder, dict(namespace), include_extras=True)["hint"]))
        except Exception:  # An annotation is an expression, and may raise anything.
            qualifiers = [name for name in ("NotRequired", "ClassVar") if name in str(hint)]
            return _Text(f"{qualifiers[0]}[Any]" if qualifiers else "Any")

    def _type(self, hint: Any) -> str:
        origin, arguments = get_origin(hint), get_args(hint)
        if hint is None or hint is types.NoneType or hint is ...:
            return "..." if hint is ... else "None"
        if origin is Annotated:
            return f"Annotated[{self._type(arguments[0])}, {', '.join(map(_note, arguments[1:]))}]"
        if origin is typing.Union or origin is types.UnionType:
            return f"Union[{', '.join(map(self._type, arguments))}]"
        if _name(origin) == "Literal":
            return f"Literal[{', '.join(map(_literal, arguments))}]"
        if origin is not None:
            is_standard = arguments and origin.__module__ in _TYPING_MODULES
            return f"{_name(origin)}[{', '.join(map(self._type, arguments))}]" if is_standard else self._type(origin)
        if isinstance(hint, typing.NewType):
            return self._type(hint.__supertype__)
        if not isinstance(hint, type):
            return "Any"
        if hint.__module__ in _TYPING_MODULES:
            return _name(hint)
        if hint not in self._names:
            self._names[hint] = _name(hint)
            while list(self._names.values()).count(self._names[hint]) > 1:
                self._names[hint] += "_"
            self._pending.append(hint)
        return self._names[hint]

    def _default(self, value: object) -> object:
        if value is inspect.Parameter.empty:
            return value
        return _Text(_note(value) if _is_field_info(value) else _literal(value))

    def _class(self, cls: Any, name: str) -> str:
        if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag) and "_missing_" not in vars(cls):
            return _block(f"{name}(Enum)", [f"m{at} = {_literal(each.value)}" for at, each in enumerate(cls)])
        if hasattr(cls, "__required_keys__"):
            return f"{name} = {self._typed_dict(cls)}"
        is_model = isinstance(getattr(cls, "model_fields", None), dict) and not cls.__pydantic_root_model__
        is_tuple = issubclass(cls, tuple) and hasattr(cls, "_fields")
        own = [each for each in cls.__mro__[:-1] if not each.__module__.startswith(("pydantic.", *_TYPING_MODULES))]
        is_plain = dataclasses.is_dataclass(cls) or cls.__module__ in self._homes
        extends_built_in = any(each.__module__ == "builtins" for each in cls.__mro__[:-1])
        if not (is_model or is_tuple or (is_plain and not extends_built_in and type(cls) is type)):
            return f"{name} = Any"
        hints = self._hints(cls)
        if is_model:
            hints |= {key: _Text(self._type(info.annotation)) for key, info in cls.model_fields.items()}
        if is_tuple:
            hints = {key: hints.get(key, "Any") for key in cls._fields}
        bases = ["BaseModel"] * is_model + ["NamedTuple"] * is_tuple
        if not is_tuple and (type.__subclasses__(cls) or (is_model and cls.model_config.get("extra") == "allow")):
            bases.append("Unknown")
        lines = [f"{key}: {hint}" for key, hint in hints.items() if key.isidentifier() and not key.startswith("__")]
        lines += [line for each in reversed(own) for line in self._members(each)]
        return _block(f"{name}({', '.join(bases)})", lines)

    def _typed_dict(self, cls: Any) -> str:
        members = []
        for key, hint in self._hints(cls).items():
            # With postponed annotations `__required_keys__` overlooks the qualifiers, which the hints still show.
            is_settled = key in cls.__required_keys__ or str(hint).startswith("Required[")
            members.append(f"{key!r}: {hint}" if is_settled else f"{key!r}: NotRequired[{hint}]")
        extra = getattr(cls, "__extra_items__", None)
        further = f", extra_items={self._type(extra)}" if isinstance(extra, type) else ""
        return f"TypedDict('', {{{', '.join(members)}}}{further})"

    def _hints(self, cls: type) -> dict[str, object]:
        return {
            key: self._resolved(hint, {**_globals(each), cls.__name__: cls})
            for each in reversed(cls.__mro__)
            if not each.__module__.startswith("pydantic.")
            for key, hint in annotations_of(each).items()
        }

    def _members(self, cls: type) -> Iterator[str]:
        for key, member in vars(cls).items():
            if isinstance(member, property | functools.cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                hint = annotations_of(getter).get("return", Any)
                yield "@property"
                yield f"def {key}(self) -> {self._resolved(hint, _globals(cls))}: ..."
            elif inspect.isfunction(member) and key.isidentifier():
                code = member.__code__
                body = [
                    f"self.{step.argval} = ..." for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"
                ]
                # A method that `dataclass` or `namedtuple` wrote adds nothing to the fields.
                if code.co_qualname.endswith(f"{cls.__name__}.{key}") or not key.startswith("__") or key in _ACCESS:
                    yield f"def {key}(self): {'; '.join([*body, *DYNAMIC_NAMES.intersection(code.co_names), '...'])}"
            elif key.isidentifier() and not key.startswith("_") and key != "model_config":
                yield f"{key} = ..."


class _Text(str):
    """Stands in a `Signature` as it is written."""

    def __repr__(self) -> str:
        return str(self)


def innermost(function: Any) -> Any:
    """The function behind decorators, `partial` and `__call__`: it has the docstring and the globals."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return innermost(function.func)
    return function if inspect.isroutine(function) or isinstance(function, type) else function.__call__


def _block(head: str, lines: list[str]) -> str:
    return "\n    ".join([f"class {head}:", *lines, "pass"])


def _globals(cls: type) -> Namespace:
    return getattr(sys.modules.get(cls.__module__), "__dict__", {})


def _name(thing: object) -> str:
    name = "".join(each if each.isalnum() else "_" for each in getattr(thing, "__name__", ""))
    return name if name.isidentifier() else "Any"


def _literal(value: object) -> str:
    is_plain = type(value) in (str, int, bool, types.NoneType) or (type(value) is float and math.isfinite(value))
    return repr(value) if is_plain else "unknown"


def _is_field_info(value: object) -> bool:
    return type(value).__name__ == "FieldInfo"


def _note(note: Any) -> str:
    """An item of `Annotated`'s metadata, or a pydantic `Field`."""
    if isinstance(note, str):
        return repr(note)
    sources = [note, *note.metadata] if _is_field_info(note) else [note]
    options = {key: said for each in sources for key in _CONSTRAINTS if (said := getattr(each, key, None)) is not None}
    written = [f"{key}={_literal(value)}" for key, value in options.items()]
    if _is_field_info(note) and not note.is_required():
        written.append(f"default={_literal(note.default)}")
    return f"Field({', '.join(written)})" if written or _is_field_info(note) else _name(type(note))

"""Stand-ins for results that are objects, whose fields are attributes."""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Any, NoReturn


class Instance(SimpleNamespace):
    """Of a class that has the declared name. Its methods are there, but cannot be called."""


def instance(class_name: str, methods: frozenset[str], attributes: Mapping[str, Any]) -> Instance:
    return _class(class_name, methods)(**attributes)


def methods_of(value: Instance) -> list[str]:
    return [name for name, member in vars(type(value)).items() if member is _method]


@cache
def _class(name: str, methods: frozenset[str]) -> type[Instance]:
    return type(name, (Instance,), {method: _method for method in sorted(methods) if not method.startswith("__")})


def _method(*_: object, **__: object) -> NoReturn:
    raise NotImplementedError("a method of a fake result is not supported in this environment")

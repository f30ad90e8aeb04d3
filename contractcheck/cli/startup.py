"""What makes a command start sooner, and is right only where the whole process is the command's."""

import atexit
import dataclasses
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

_owns_process = False


def own_process() -> None:
    global _owns_process
    if not _owns_process:
        _owns_process = True
        atexit.register(gc.freeze)  # Python would search everything for garbage as it exits.
        if sys.version_info < (3, 13):
            _defer_dataclass_methods()


@contextmanager
def lasting() -> Iterator[None]:
    """For loading modules and registries, which stay to the end: the garbage collector never looks at them."""
    if not (_owns_process and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _defer_dataclass_methods() -> None:
    """Before 3.13, `dataclasses` compiles each method on its own: a third of the start, for methods that few use.

    The function that does so is private, but those versions no longer change. Other packages are left alone.
    """
    create = vars(dataclasses)["_create_fn"]

    def deferred(name: str, *parts: Any, **scopes: Any) -> object:
        make = partial(create, name, *parts, **scopes)
        module = (scopes.get("globals") or {}).get("__name__", "")
        return _Deferred(name, make) if module.startswith(("contractcheck.", "libcst.")) else make()

    vars(dataclasses)["_create_fn"] = deferred


class _Deferred:
    """Stands in for a method, and puts the real one in its place when it is first looked up."""

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self.__name__, self._method = name, cache(make)

    def __call__(self, *arguments: object) -> object:
        """`__repr__` is called through a wrapper."""
        return self._method()(*arguments)

    def __get__(self, instance: object, owner: type) -> object:
        method = self._method()
        for cls in owner.__mro__:
            if vars(cls).get(self.__name__) is self:
                method.__qualname__ = f"{cls.__qualname__}.{self.__name__}"
                setattr(cls, self.__name__, method)
        return method.__get__(instance, owner)

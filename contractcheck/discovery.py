"""Finds the modules of a package, so that a new rule, dialect, host or format needs no list entry."""

import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType


def modules_in(package: str) -> Iterator[ModuleType]:
    """Import each public module below `package`, in name order."""
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if found.name.startswith("_"):
            continue
        name = f"{package}.{found.name}"
        if found.ispkg:
            yield from modules_in(name)
        else:
            yield importlib.import_module(name)


def modules_by_name(package: str) -> dict[str, ModuleType]:
    return {module.__name__.rpartition(".")[2]: module for module in modules_in(package)}

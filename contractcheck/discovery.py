"""Finds the modules of a package, so that a new rule, dialect, host or format needs no list entry; and plugins."""

import importlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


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


def entry_points_in(group: str) -> "Iterable[EntryPoint]":
    """`importlib.metadata` is slow to import, so it is asked only if there may be any."""
    has_other_finders = any(hasattr(each, "find_distributions") and each is not PathFinder for each in sys.meta_path)
    if not has_other_finders and not any(_may_offer(Path(place), group) for place in sys.path):
        return ()
    from importlib.metadata import entry_points

    return entry_points(group=group)


def _may_offer(place: Path, group: str) -> bool:
    try:
        for child in place.iterdir() if place.exists() else ():
            if child.name.lower().endswith(("dist-info", "egg-info")):
                with suppress(FileNotFoundError, NotADirectoryError):
                    if group.encode() in (child / "entry_points.txt").read_bytes():
                        return True
    except (OSError, ValueError):  # As for a zip file.
        return True
    return False

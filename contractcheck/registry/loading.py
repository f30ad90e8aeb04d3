"""Loads a registry from a file or from data, in whichever dialect recognises it."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck.discovery import modules_in
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.registry import dialects
from contractcheck.registry.contracts import Contract, read_overlay
from contractcheck.registry.declarations import check_contracts, with_overlay
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.words import listing

PathOrData = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def load_registry(path_or_data: PathOrData, *more: PathOrData) -> Registry:
    """Read one registry, or merge several. Raises `InputError` with the file, the tool and the place.

    Beside a file `NAME.json` or `NAME.pyi`, an overlay `NAME.contracts.json` is read too.
    """
    sources = [_open(each) for each in (path_or_data, *more)]
    tools = [tool for source in sources for tool in with_overlay(_read(source), _overlay_of(source))]
    registry = Registry(tools, " + ".join(source.name for source in sources))
    check_contracts(registry)
    return registry


def _overlay_of(source: RegistrySource) -> dict[str, Contract]:
    path = source.path and source.path.with_suffix(".contracts.json")
    return read_overlay(parse_json(read_text(path), str(path)), str(path)) if path and os.path.lexists(path) else {}


def _open(path_or_data: PathOrData) -> RegistrySource:
    if not isinstance(path_or_data, str | os.PathLike):
        return RegistrySource("registry", data=path_or_data)
    path = Path(path_or_data)
    text = read_text(path)
    if path.suffix.lower() in (".pyi", ".py"):
        return RegistrySource(str(path), python=text, path=path)
    return RegistrySource(str(path), data=parse_json(text, str(path)), path=path)


def _read(source: RegistrySource) -> list[Tool]:
    for dialect in _dialects():
        if dialect.recognises(source):
            try:
                return list(dialect.read(source))
            except RecursionError:
                raise InputError(f"{source.name}: nested too deeply to read") from None
    raise InputError(f"{source.name}: not a registry; expected {listing((d.looks_like for d in _dialects()), 'or')}")


@cache
def _dialects() -> list[Dialect]:
    return [module.DIALECT for module in modules_in(dialects.__name__)]

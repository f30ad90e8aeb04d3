"""Registry dialects. Each module here defines `DIALECT`, and is found by being here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contractcheck.registry.tool import Tool


@dataclass(frozen=True)
class RegistrySource:
    """A registry as it was given: parsed JSON, or Python text."""

    name: str
    data: Any = None
    python: str | None = None
    path: Path | None = None


@dataclass(frozen=True)
class Dialect:
    looks_like: str
    recognises: Callable[[RegistrySource], bool]
    read: Callable[[RegistrySource], Iterable[Tool]]

"""Registry dialects. Each module here defines `DIALECT`, and is found by being here.

A dialect reads a whole registry, one tool, or a wrapper. A wrapper hands each of its parts back to `tools_in`,
so that any dialect may stand in any wrapper.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck.discovery import modules_in
from contractcheck.english.words import listing
from contractcheck.errors import InputError
from contractcheck.registry.limits import Budget
from contractcheck.registry.problems import Problem, ProblemKind, Reporter, refuse_if_fatal
from contractcheck.registry.schema_faults import json_pointer
from contractcheck.registry.tool import Tool

# `dict` comes first because it is much quicker to test for.
_MAPPINGS = (dict, Mapping)


@dataclass(frozen=True)
class RegistrySource:
    """A registry, or a part of one, as it was given: parsed data, live objects, or Python text."""

    name: str
    data: Any = None
    python: str | None = None
    path: Path | None = None
    pointer: str = ""
    report: Reporter = refuse_if_fatal
    budget: Budget = field(default_factory=Budget)
    # The class or instance in Python source whose methods are asked for.
    member: str = ""

    @property
    def place(self) -> str:
        return f"{self.name}: at {self.pointer or 'the top'}"

    def at(self, key: str | int) -> "RegistrySource":
        pointer = self.pointer + json_pointer([key])
        return RegistrySource(self.name, self.data[key], None, self.path, pointer, self.report, self.budget)

    def get(self, key: str) -> Any:
        """The value of a key, whatever the data is. None if there is none."""
        return self.data.get(key) if isinstance(self.data, _MAPPINGS) else None

    def has(self, *keys: str) -> bool:
        return isinstance(self.data, _MAPPINGS) and not self.data.keys().isdisjoint(keys)

    def note(self, kind: ProblemKind, cause: str, tool: str = "") -> None:
        self.report(Problem(kind, tool, f"{self.place}: {cause}"))


@dataclass(frozen=True)
class Dialect:
    looks_like: str
    recognises: Callable[[RegistrySource], bool]
    read: Callable[[RegistrySource], Iterable[Tool]]
    # Where several recognise a source, the one of the highest rank reads it. General forms rank below zero.
    rank: int = 0


def dialect_of(source: RegistrySource, least_rank: int | None = None) -> Dialect | None:
    for dialect in _dialects():
        if (least_rank is None or dialect.rank >= least_rank) and dialect.recognises(source):
            return dialect
    return None


def tools_in(source: RegistrySource) -> Iterable[Tool]:
    if dialect := dialect_of(source):
        return dialect.read(source)
    if source.has("mcpServers"):
        advice = f"`contractcheck registry pull {source.name} -o tools.json` asks them"
        raise InputError(f"{source.name}: not a registry; it names MCP servers, but not their tools; {advice}")
    forms = listing(dict.fromkeys(dialect.looks_like for dialect in _dialects()), "or", most=20)
    raise InputError(f"{source.place if source.pointer else source.name}: not a registry; expected {forms}")


@cache
def _dialects() -> list[Dialect]:
    return sorted((module.DIALECT for module in modules_in(__name__)), key=lambda dialect: -dialect.rank)

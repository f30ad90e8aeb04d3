"""Reads a settings file. Whatever it does not understand is an error: a typo must not leave a gate open."""

import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from contractcheck.english.words import closest, names
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.hosts.host import Host, load_host
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import Selection
from contractcheck.project.settings.settings import FailOn, Patterns, Settings, SettingsFile
from contractcheck.registry.loading import relative_to

VERSION = 1
PYPROJECT = "pyproject.toml"

_PER_PATH_KEYS = (
    *("registries", "host", "rubric", "select", "extend-select", "ignore", "severity", "fail-on"),
    *("allow-ignore-comments", "allow-headers"),
)
_KEYS = ("version", *_PER_PATH_KEYS, "baseline", "exclude", "overrides")
_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "a table"}


def read_settings(path: Path) -> SettingsFile | None:
    """None for a `pyproject.toml` that has no table for us."""
    try:
        data = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    if path.name != PYPROJECT:
        if "tool" in data:
            raise InputError(f"{path}: the keys go at the top of this file; `[tool.contractcheck]` is for {PYPROJECT}")
        return _settings_file(_Table(data, f"{path}: ", path.parent))
    tools = data["tool"] if isinstance(data.get("tool"), dict) else {}
    if "contractcheck" not in tools:
        if near := [name for name in tools if name.lower().replace("-", "").replace("_", "") == "contractcheck"]:
            raise InputError(f"{path}: unknown table `tool.{near[0]}`; did you mean `tool.contractcheck`?")
        return None
    table = _Table(tools, f"{path}: tool.", path.parent).get("contractcheck", dict)
    return _settings_file(_Table(table, f"{path}: tool.contractcheck.", path.parent))


def read_host(path: Path) -> Host:
    data = parse_json(read_text(path), str(path))
    try:
        return load_host(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _settings_file(table: "_Table") -> SettingsFile:
    # First, since a newer version may well have keys that this one does not know.
    version = table.data.get("version", VERSION)
    if version != VERSION or version is True:
        raise table.fault("version", f"this release reads version {VERSION}, not {version!r}; upgrade contractcheck")
    table.allow(_KEYS)
    overrides = []
    for index, data in enumerate(table.get("overrides", list) or ()):
        if not isinstance(data, dict):
            raise table.fault("overrides", "expected a list of tables")
        override = _Table(data, f"{table.prefix}overrides[{index}].", table.folder)
        override.allow(("paths", *_PER_PATH_KEYS))
        if not (patterns := override.patterns("paths")).lines:
            raise override.fault("paths", "an override needs the patterns of the files that it is for")
        overrides.append((patterns, _settings(override)))
    return SettingsFile(_settings(table), table.patterns("exclude"), tuple(overrides))


def _settings(table: "_Table") -> Settings:
    selection = Selection(
        table.texts("select"),
        table.texts("extend-select") or (),
        table.texts("ignore") or (),
        table.get("severity", dict) or {},
    )
    selection.validate(load_rules(), table.prefix)
    if (fail_on := table.get("fail-on", str)) not in (None, *get_args(FailOn)):
        raise table.fault("fail-on", f"expected {names(get_args(FailOn), 'or')}, not {fail_on!r}")
    registries = table.texts("registries")
    return Settings(
        registries=None if registries is None else tuple(relative_to(table.folder, each) for each in registries),
        host=_host(table),
        rubric=table.path("rubric"),
        fail_on=fail_on,
        baseline=table.path("baseline"),
        allow_ignore_comments=table.get("allow-ignore-comments", bool),
        allow_headers=table.get("allow-headers", bool),
        selections=(selection,),
    )


def _host(table: "_Table") -> Host | None:
    host = table.data.get("host")
    if isinstance(host, str) and host.lower().endswith(".json"):
        return read_host(table.folder / host)
    if isinstance(host, dict):
        host = {key.replace("-", "_"): value for key, value in host.items()}
    try:
        return None if host is None else load_host(host)
    except InputError as error:
        raise InputError(f"{table.prefix}{error}") from error


@dataclass(frozen=True)
class _Table:
    data: dict[str, Any]
    # What goes before a key in a message.
    prefix: str
    folder: Path

    def fault(self, key: str, cause: str) -> InputError:
        return InputError(f"{self.prefix}{key}: {cause}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.data:
            if key not in keys:
                near = closest(key, keys)
                advice = f"did you mean `{near}`?" if near else f"the keys here are {', '.join(keys)}"
                raise self.fault(key, f"unknown key; {advice}")

    def get(self, key: str, kind: type) -> Any:
        value = self.data.get(key)
        if value is not None and not isinstance(value, kind):
            raise self.fault(key, f"expected {_KINDS[kind]}, not {value!r}")
        return value

    def texts(self, key: str) -> tuple[str, ...] | None:
        values = self.get(key, list)
        if values and not all(isinstance(value, str) for value in values):
            raise self.fault(key, "expected a list of texts")
        return None if values is None else tuple(values)

    def path(self, key: str) -> Path | None:
        """Two settings files that name one baseline spell it alike."""
        return None if (written := self.get(key, str)) is None else Path(os.path.normpath(self.folder / written))

    def patterns(self, key: str) -> Patterns:
        return checked_patterns(self.folder, self.texts(key) or (), self.prefix + key)


def checked_patterns(folder: Path, lines: Collection[str], name: str) -> Patterns:
    patterns = Patterns(folder, tuple(lines))
    try:
        patterns.match(folder / "any")
    except (ValueError, re.error) as error:
        raise InputError(f"{name}: not a usable pattern: {error}") from error
    return patterns

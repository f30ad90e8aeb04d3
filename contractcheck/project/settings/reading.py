"""Reads a settings file. Whatever it does not understand is an error: a typo must not leave a gate open."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.files import read_text
from contractcheck.forms import form_faults
from contractcheck.hosts.host import Host, load_host, read_host
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import Selection
from contractcheck.project.settings.settings import Patterns, Settings, SettingsFile
from contractcheck.registry.sources import relative_to
from contractcheck.shapes.paths import dotted

PYPROJECT = "pyproject.toml"
SCHEMA_FILE = Path(__file__).with_name("settings.schema.json")


def read_settings(path: Path) -> SettingsFile | None:
    """None for a `pyproject.toml` that has no table for us."""
    import tomllib

    try:
        data = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    if path.name != PYPROJECT:
        if "tool" in data:
            raise InputError(f"{path}: the keys go at the top of this file; `[tool.contractcheck]` is for {PYPROJECT}")
        return _settings_file(data, path, ())
    tools = data["tool"] if isinstance(data.get("tool"), dict) else {}
    if "contractcheck" not in tools:
        if near := [name for name in tools if name.lower().replace("-", "").replace("_", "") == "contractcheck"]:
            raise InputError(f"{path}: unknown table `tool.{near[0]}`; did you mean `tool.contractcheck`?")
        return None
    return _settings_file(tools["contractcheck"], path, ("tool", "contractcheck"))


def _settings_file(table: Any, path: Path, within: tuple[str, ...]) -> SettingsFile:
    def place(*steps: str | int) -> str:
        return f"{path}: {dotted((*within, *steps)).lstrip('.')}".removesuffix(": ")

    for steps, cause in form_faults(table, SCHEMA_FILE):
        raise InputError(f"{place(*steps)}: {cause}")
    folder, overrides = path.parent, []
    for index, override in enumerate(table.get("overrides", ())):
        prefix = f"{place('overrides', index)}."
        patterns = checked_patterns(folder, override["paths"], f"{prefix}paths")
        overrides.append((patterns, _settings(override, folder, prefix)))
    settings = _settings(table, folder, place() + ("." if within else ": "))
    return SettingsFile(
        settings, checked_patterns(folder, table.get("exclude", ()), place("exclude")), tuple(overrides)
    )


def _settings(table: dict[str, Any], folder: Path, prefix: str) -> Settings:
    """`prefix` goes before a key in a message."""

    def path(key: str) -> Path | None:
        """Two settings files that name one baseline spell it alike."""
        return Path(os.path.normpath(folder / table[key])) if key in table else None

    lists = {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
    selection = Selection(
        lists.get("select"), lists.get("extend-select", ()), lists.get("ignore", ()), table.get("severity", {})
    )
    selection.validate(load_rules(), prefix)
    rubrics = [table["rubric"]] if isinstance(table.get("rubric"), str) else table.get("rubric", ())
    return Settings(
        registries=tuple(relative_to(folder, each) for each in table["registries"]) if "registries" in table else None,
        host=_host(table["host"], folder, prefix) if "host" in table else None,
        rubrics=(tuple(Path(os.path.normpath(folder / each)) for each in rubrics),) if "rubric" in table else (),
        fail_on=table.get("fail-on"),
        baseline=path("baseline"),
        allow_ignore_comments=table.get("allow-ignore-comments"),
        allow_headers=table.get("allow-headers"),
        approve_writes=table.get("hook", {}).get("approve-writes"),
        code_tools=table.get("hook", {}).get("code-tools"),
        selections=(selection,),
    )


def _host(host: str | dict[str, Any], folder: Path, prefix: str) -> Host:
    if isinstance(host, dict):
        host = {key.replace("-", "_"): value for key, value in host.items()}
    elif host.lower().endswith(".json"):
        return read_host(folder / host)
    try:
        return load_host(host)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from error


def checked_patterns(folder: Path, lines: Collection[str], name: str) -> Patterns:
    patterns = Patterns(folder, tuple(lines))
    try:
        patterns.match(folder / "any")
    except (ValueError, re.error) as error:
        raise InputError(f"{name}: not a usable pattern: {error}") from error
    return patterns

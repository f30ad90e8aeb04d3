"""The settings, and how one source of them overrides another."""

import os
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from contractcheck.hosts.host import Host
from contractcheck.linter.selection import Selection

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FailOn = Literal["error", "warning", "undecided"]


@dataclass(frozen=True)
class Settings:
    """None stands for what a source does not say."""

    registries: tuple[str, ...] | None = None
    host: Host | None = None
    # What each source names, the weakest first.
    rubrics: tuple[tuple[Path, ...], ...] = ()
    fail_on: FailOn | None = None
    baseline: Path | None = None
    allow_ignore_comments: bool | None = None
    allow_headers: bool | None = None
    # For the hook: whether a person approves writes, and the argument that holds the code of each MCP tool.
    approve_writes: bool | None = None
    code_tools: dict[str, str] | None = None
    # Each overrides those before it.
    selections: tuple[Selection, ...] = ()

    def overridden_by(self, other: "Settings") -> "Settings":
        said = {each.name: value for each in fields(other) if (value := getattr(other, each.name)) is not None}
        rubrics, selections = self.rubrics + other.rubrics, self.selections + other.selections
        return replace(replace(self, **said), rubrics=rubrics, selections=selections)


@dataclass(frozen=True)
class Patterns:
    """As in a `.gitignore` file that lies in `folder`."""

    folder: Path
    lines: tuple[str, ...] = ()

    def match(self, path: Path) -> bool:
        if not self.lines:
            return False
        # A file may be named through a link to the folder, or be a link within it.
        for spell in (os.path.abspath, os.path.realpath):
            if (file := Path(spell(path))).is_relative_to(folder := spell(self.folder)):
                return self.spec.match_file(file.relative_to(folder))
        return False

    @cached_property
    def spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(line[1:] if line.startswith("./") else line for line in self.lines)


@dataclass(frozen=True)
class SettingsFile:
    settings: Settings = Settings()
    exclude: Patterns = Patterns(Path())
    overrides: tuple[tuple[Patterns, Settings], ...] = ()

    def for_path(self, path: Path | None) -> Settings:
        settings = self.settings
        for patterns, override in self.overrides:
            if path and patterns.match(path):
                settings = settings.overridden_by(override)
        return settings

"""Where a report's findings are, for the formats that point into a repository."""

import os
from pathlib import Path

from contractcheck.program.source import Span
from contractcheck.report import Finding, TraceStep


def repository_root() -> Path:
    """The current folder; but GitHub wants paths from its workspace, whichever folder a step runs in."""
    here, workspace = Path.cwd(), os.environ.get("GITHUB_WORKSPACE")
    return Path(workspace).resolve() if workspace and here.is_relative_to(Path(workspace).resolve()) else here


def from_root(path: str, root: Path) -> Path:
    """Relative to `root` if it lies within, and absolute otherwise."""
    whole = Path(path).parent.resolve() / Path(path).name
    return whole.relative_to(root) if whole.is_relative_to(root) else whole


def span_of(place: Finding | TraceStep) -> Span:
    return Span(place.line, place.column, place.end_line, place.end_column)

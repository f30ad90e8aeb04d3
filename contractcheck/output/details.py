"""What some formats show beyond a report. All of it is plain data, so that it can come from another process."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from contractcheck.output.diagram import Diagram
from contractcheck.program.source import Span
from contractcheck.report import Finding, Report

if TYPE_CHECKING:
    from contractcheck.planning.plan import Plan

# The details that take work. A format lists those it wants as `NEEDS`.
Need = Literal["fixes", "graph", "plan", "cells"]


class Replacement(NamedTuple):
    span: Span
    text: str


@dataclass(frozen=True)
class Suggestion:
    """A fix for the finding of `rule` that starts at `line` and `column`. Places are in the report's `code`."""

    rule: str
    line: int
    column: int
    description: str
    safe: bool
    replacements: tuple[Replacement, ...]


@dataclass(frozen=True)
class Detailed(Report):
    # The file that was read; None for standard input.
    path: str | None = None
    # For a batch's record, its line in that file. The findings' own lines are then within `code`.
    record_line: int | None = None
    # Whether the report makes the run fail, which depends on `--fail-on`.
    shuts_gate: bool = False
    # Whether text shows every reason why an item is undecided.
    is_verbose: bool = False
    task: str | None = None
    fixes: tuple[Suggestion, ...] = ()
    graph: Diagram | None = None
    plan: "Plan | None" = None

    @classmethod
    def of(cls, report: Report, **details: Any) -> Self:
        """The report with more details; those that it has are kept."""
        return cls(**{"shuts_gate": report.verdict in ("fail", "error"), **vars(report), **details})

    def fix_for(self, finding: Finding) -> Suggestion | None:
        place = (finding.rule, finding.line, finding.column)
        return next((fix for fix in self.fixes if (fix.rule, fix.line, fix.column) == place), None)

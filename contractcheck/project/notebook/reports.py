"""Joins the reports on a notebook's cells into one, placed in the notebook's file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import TypeVar

from contractcheck.project.notebook.cells import NotebookCell
from contractcheck.report import Coverage, Finding, Item, Report, TraceStep

Placed = TypeVar("Placed", Finding, TraceStep)

_WORST_FIRST = ("fail", "undecided", "pass")
_STEP = re.compile(r"^step (\d+)(?=, line)")


def joined(cells: Sequence[NotebookCell], reports: Sequence[Report]) -> Report:
    """The cells were the steps of a session, after the kernel's prelude."""
    numbers = {str(step): cell.number for step, cell in enumerate(cells, 2)}

    def in_cells(text: str) -> str:
        return _STEP.sub(lambda found: f"cell {numbers[found[1]]}" if found[1] in numbers else found[0], text)

    findings: list[Finding] = []
    items: dict[str, Item] = {}
    for cell, report in zip(cells, reports, strict=True):
        for finding in _unreported(report, findings):
            notes = [f"cell {cell.number}, line {finding.line}", *map(in_cells, finding.notes)]
            trace = [_placed(step, cell) for step in finding.trace]
            findings.append(replace(_placed(finding, cell), trace=trace, notes=notes))
        for item in report.items:
            item = replace(item, reasons=[f"cell {cell.number}, {reason}" for reason in item.reasons])
            items[item.id] = _worse(items[item.id], item) if item.id in items else item
    grader_error = next((report.grader_error for report in reports if report.grader_error), None)
    calls, reads, open_calls, open_uses, rubrics = map(
        sum, zip(*(astuple(report.coverage) for report in reports), strict=True)
    )
    coverage = Coverage(calls, reads, open_calls, open_uses, bool(rubrics))
    return Report(None, findings, list(items.values()), None, grader_error, cells[0].file.text, coverage)


def _unreported(report: Report, earlier: list[Finding]) -> Iterator[Finding]:
    """A fault in a function is found in the cell that defines it, and again in each cell that calls it."""
    said = {(finding.rule, finding.message) for finding in earlier}
    for finding in report.findings:
        is_elsewhere = any(step.note == "reached from here" for step in finding.trace)
        if not (is_elsewhere and (finding.rule, finding.message) in said):
            yield finding


def _placed(at: Placed, cell: NotebookCell) -> Placed:
    line, column = cell.place_in_file(at.line, at.column)
    end_line, end_column = cell.place_in_file(at.end_line, at.end_column)
    return replace(at, line=line, column=column, end_line=end_line, end_column=end_column)


def _worse(earlier: Item, later: Item) -> Item:
    if earlier.verdict == later.verdict:
        return replace(earlier, reasons=[*earlier.reasons, *later.reasons])
    return min(earlier, later, key=lambda item: _WORST_FIRST.index(item.verdict))

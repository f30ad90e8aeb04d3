"""Checks and fixes a notebook, as a session whose steps are its cells."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from contractcheck.checker import Checker, Session
from contractcheck.program.editing import apply_edits
from contractcheck.project.notebook.cells import NotebookCell, code_cells
from contractcheck.project.notebook.magics import PRELUDE, UNSEEN_CODE
from contractcheck.project.notebook.reports import joined
from contractcheck.repair.fixpoint import Fix, Fixed, fix_step
from contractcheck.report import Report


def check_notebook(text: str, checker: Checker, task: str | None) -> Report:
    cells, session, reports = code_cells(text), _kernel(checker, task), []
    for cell in cells:
        reports.append(report := session.check(cell.python))
        # The names that a cell with a syntax error was to define are not further mistakes.
        is_broken = any(finding.rule == "syntax-error" for finding in report.findings)
        session.record(UNSEEN_CODE if is_broken else cell.python, cell.output)
    return joined(cells, reports)


def fix_notebook(text: str, checker: Checker, task: str | None, unsafe: bool) -> Fixed:
    """Only the changed cells' `source` is written anew."""
    cells, session = code_cells(text), _kernel(checker, task)
    edits, outcomes = [], []
    for cell in cells:
        fixed = fix_step(session, cell.python, unsafe=unsafe)
        new_text = _with_magics(cell, fixed.code)
        if new_text is None:
            fixed = Fixed(cell.python, [], [])
        elif fixed.applied:
            edits.append(cell.edit_to(new_text))
        outcomes.append(fixed)
        session.record(fixed.code, cell.output)
    new = apply_edits(text, tuple(edits))
    placed = list(zip(code_cells(new) if edits else cells, outcomes, strict=True))
    applied = [each for cell, fixed in placed for each in _in_file(fixed.applied, cell)]
    return Fixed(new, applied, [each for cell, fixed in placed for each in _in_file(fixed.withheld, cell)])


def _kernel(checker: Checker, task: str | None) -> Session:
    session = Session(checker, task)
    session.record(PRELUDE, "")
    return session


def _with_magics(cell: NotebookCell, fixed: str) -> str | None:
    """The cell's own text with the changes made to its Python; None if one is on a line with a magic."""
    own, old, new = cell.text.split("\n"), cell.python.split("\n"), fixed.split("\n")
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal" and own[start:end] != old[start:end]:
            return None
        lines += own[start:end] if change == "equal" else new[new_start:new_end]
    # A cell magic must stay first.
    return None if cell.text.lstrip().startswith("%%") and lines[0] != own[0] else "\n".join(lines)


def _in_file(fixes: list[Fix], cell: NotebookCell) -> Iterator[Fix]:
    return (replace(each, line=cell.place_in_file(each.line, 1)[0]) for each in fixes)

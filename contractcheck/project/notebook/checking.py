"""Checks and fixes a notebook, as a session whose steps are its cells."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from contractcheck.assessor import Assessor, Options
from contractcheck.linter.engine import Assessment
from contractcheck.program.editing import apply_edits
from contractcheck.project.notebook.cells import NotebookCell, code_cells
from contractcheck.project.notebook.magics import PRELUDE, UNSEEN_CODE
from contractcheck.repair.fixpoint import Fix, Fixed, fix_step


def assess_cells(cells: list[NotebookCell], options: Options, task: str | None) -> Iterator[Assessment]:
    kernel = _kernel(options, task)
    for cell in cells:
        yield (assessment := kernel.assess(cell.python))
        # The names that a cell with a syntax error was to define are not further mistakes.
        is_broken = assessment.facts.refusal and assessment.facts.refusal.kind == "syntax"
        kernel.record(UNSEEN_CODE if is_broken else cell.python, cell.output)


def fix_notebook(text: str, options: Options, task: str | None, unsafe: bool) -> Fixed:
    """Only the changed cells' `source` is written anew."""
    cells, kernel = code_cells(text), _kernel(options, task)
    edits, outcomes = [], []
    for cell in cells:
        fixed, _ = fix_step(kernel, kernel.assess(cell.python), unsafe=unsafe)
        new_text = _with_magics(cell, fixed.code)
        if new_text is None:
            fixed = Fixed(cell.python, [], [])
        elif fixed.applied:
            edits.append(cell.edit_to(new_text))
        outcomes.append(fixed)
        kernel.record(fixed.code, cell.output)
    new = apply_edits(text, tuple(edits))
    placed = list(zip(code_cells(new) if edits else cells, outcomes, strict=True))
    applied = [each for cell, fixed in placed for each in _in_file(fixed.applied, cell)]
    return Fixed(new, applied, [each for cell, fixed in placed for each in _in_file(fixed.withheld, cell)])


def _kernel(options: Options, task: str | None) -> Assessor:
    kernel = Assessor(options, task, in_steps=True)
    kernel.record(PRELUDE, "")
    return kernel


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

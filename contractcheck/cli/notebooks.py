"""Checks and fixes a notebook, as a session whose steps are its cells."""


from contractcheck.checker import Checker, Session
from contractcheck.reading.cell_reports import joined
from contractcheck.reading.magics import PRELUDE, UNSEEN_CODE
from contractcheck.reading.notebooks import code_cells
from contractcheck.report import Report


def check_notebook(text: str, checker: Checker, task: str | None) -> Report:
    cells, session, reports = code_cells(text), _kernel(checker, task), []
    for cell in cells:
        reports.append(report := session.check(cell.python))
        # The names that a cell with a syntax error was to define are not further mistakes.
        is_broken = any(finding.rule == "syntax-error" for finding in report.findings)
        session.record(UNSEEN_CODE if is_broken else cell.python, cell.output)
    return joined(cells, reports)


def _kernel(checker: Checker, task: str | None) -> Session:
    session = Session(checker, task)
    session.record(PRELUDE, "")
    return session

"""Works out the details that the chosen format asks for."""

from collections.abc import Collection

from contractcheck.checker import Checker, Code, Observations
from contractcheck.cli.cell_view import as_cells
from contractcheck.repair.fixes._suggestions import suggestions
from contractcheck.report import Report
from contractcheck.reporting.details import Detailed, Need
from contractcheck.reporting.wiring import wiring_of


def with_details(
    report: Report, needs: Collection[Need], checker: Checker, code: Code, task: str | None, observations: Observations
) -> Detailed:
    """`report` is what `checker` said of `code`, less any findings that are ignored."""
    graph, is_fixable = None, "fixes" in needs and any(finding.severity == "error" for finding in report.findings)
    if "graph" in needs:
        session, last = checker._replay(code, task, observations)
        facts = session._facts(last)
        graph = None if facts.refusal else wiring_of(facts)
    fixes = tuple(suggestions(checker, code, task)) if is_fixable and isinstance(code, str) else ()
    return Detailed.of(report, task=task, graph=graph, fixes=fixes)


def with_notebook_details(report: Report, needs: Collection[Need], checker: Checker, task: str | None) -> Detailed:
    if "cells" not in needs:
        return Detailed.of(report, task=task)
    view, python = as_cells(report)
    return with_details(view, {"graph"} if "graph" in needs else (), checker, python, task, ())

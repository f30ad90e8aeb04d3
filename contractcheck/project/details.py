"""Works out the details that the chosen format asks for."""

from collections.abc import Collection

from contractcheck.checker import Checker, Code, Observations
from contractcheck.output.details import Detailed, Need
from contractcheck.output.diagram import diagram_of
from contractcheck.project.notebook.view import as_cells
from contractcheck.repair.suggestions import suggestions
from contractcheck.report import Report


def with_details(
    report: Report, needs: Collection[Need], checker: Checker, code: Code, task: str | None, observations: Observations
) -> Detailed:
    """`report` is what `checker` said of `code`, less any findings that are ignored."""
    graph, wants_fixes = None, "fixes" in needs and bool(report.findings)
    if "graph" not in needs and not wants_fixes:
        return Detailed.of(report, task=task)
    session, last = checker._replay(code, task, observations)
    if "graph" in needs and not (facts := session._facts(last)).refusal:
        graph = diagram_of(facts)
    fixes = tuple(suggestions(session, last)) if wants_fixes else ()
    return Detailed.of(report, task=task, graph=graph, fixes=fixes)


def with_notebook_details(report: Report, needs: Collection[Need], checker: Checker, task: str | None) -> Detailed:
    if "cells" not in needs:
        return Detailed.of(report, task=task)
    view, python = as_cells(report)
    return with_details(view, {"graph"} if "graph" in needs else (), checker, python, task, ())

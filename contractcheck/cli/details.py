"""Works out the details that the chosen format asks for."""

from collections.abc import Collection

from contractcheck.checker import Checker, Code, Observations
from contractcheck.report import Report
from contractcheck.reporting.details import Detailed, Need


def with_details(
    report: Report, needs: Collection[Need], checker: Checker, code: Code, task: str | None, observations: Observations
) -> Detailed:
    """`report` is what `checker` said of `code`, less any findings that are ignored."""
    return Detailed.of(report, task=task)

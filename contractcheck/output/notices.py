"""What CI must show besides findings, so that a run never fails without a visible cause."""

from collections.abc import Iterator
from typing import NamedTuple

from contractcheck.output.details import Detailed

MEANINGS = {
    "unreadable-input": "A program or a batch's record could not be checked.",
    "grader-error": "The grader gave no usable answer, so its items stay undecided.",
    "undecided-item": "A rubric item could not be decided, and the gate is set to fail on that.",
}


class Notice(NamedTuple):
    kind: str
    message: str


def notices(report: Detailed) -> Iterator[Notice]:
    if report.error:
        yield Notice("unreadable-input", report.error)
    elif report.grader_error:
        yield Notice("grader-error", f"the grader gave no usable answer: {report.grader_error}")
    elif report.shuts_gate and not report.findings:
        for item in report.items:
            if item.verdict == "undecided":
                because = f" ({item.reasons[0]})" if item.reasons else ""
                yield Notice("undecided-item", f"`{item.id}` is undecided: {item.text}{because}")

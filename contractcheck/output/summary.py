"""A report, or a run, in a line."""

from collections import Counter

from contractcheck.english.words import counted
from contractcheck.report import Report

VERDICTS = ("pass", "undecided", "fail", "error")
MEANING_OF_PASS = "A pass means that every rubric item holds, not that the program is correct."


def verdict_tally(verdicts: Counter[str]) -> str:
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS if verdicts[verdict])
    return f"{counted(verdicts.total(), 'program')}: {tally or 'nothing was checked'}"


def report_tally(report: Report) -> str:
    """What was found, and what was checked."""
    severities, coverage = Counter(finding.severity for finding in report.findings), report.coverage
    parts = [", ".join(counted(number, severity) for severity, number in sorted(severities.items()))]
    if report.verdict != "fail" or coverage.tool_calls or coverage.reads:
        left_open = coverage.open_calls + coverage.open_uses
        checked = f"{counted(coverage.tool_calls, 'tool call')} and {counted(coverage.reads, 'read')} checked"
        parts.append(checked + (f", {left_open} left open" if left_open else ""))
    if report.verdict != "fail" and not coverage.rubric:
        parts.append("no rubric for the task")
    elif report.verdict == "pass":
        parts.append("the rubric holds")
    return "; ".join(filter(None, parts))

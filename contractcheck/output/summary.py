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
    severities = Counter(finding.severity for finding in report.findings)
    verdicts = Counter(item.verdict for item in report.items)
    parts = [counted(number, severity) for severity, number in sorted(severities.items())]
    parts.append(f"{verdicts['pass']} of {counted(len(report.items), 'item')} hold")
    parts += [f"{verdicts['undecided']} undecided"] if verdicts["undecided"] else []
    return f"{', '.join(parts)}; {report.rating}/10"

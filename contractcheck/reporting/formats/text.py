"""Diagnostics for people, then a summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from contractcheck.report import Report
from contractcheck.reporting.diagnostics import diagnostic
from contractcheck.reporting.terminal import Paint, printable
from contractcheck.words import counted

REASONS_SHOWN = 3
_STYLES = {"pass": "pass", "undecided": "warning", "fail": "error", "error": "error"}
_MEANING_OF_PASS = "A pass means that every rubric item holds, not that the program is correct."


def write(reports: Iterable[Report], out: TextIO) -> None:
    paint, verdicts = Paint(out), Counter[str]()
    for report in reports:
        verdicts[report.verdict] += 1
        print("\n".join(_lines(report, paint)), file=out)
    if verdicts.total() > 1:
        tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in _STYLES if verdicts[verdict])
        print(f"\n{counted(verdicts.total(), 'program')}: {tally}", file=out)
    if verdicts["pass"]:
        print(_MEANING_OF_PASS, file=out)


def _lines(report: Report, paint: Paint) -> Iterator[str]:
    name = printable(str(report.id))
    for finding in report.findings:
        yield from diagnostic(finding, name, report.code, paint)
        yield ""
    yield f"{name}: {paint(report.verdict, _STYLES[report.verdict])} ({printable(report.error or _tally(report))})"
    warned = {finding.rule for finding in report.findings}
    for item in report.items:
        if item.verdict == "undecided" and item.id not in warned and report.verdict == "undecided":
            yield f"  undecided[{item.id}]: {printable(item.text)}"
            yield from (f"    {printable(reason)}" for reason in item.reasons[:REASONS_SHOWN])
            if len(item.reasons) > REASONS_SHOWN:
                yield "    and more; `--format json` lists them"


def _tally(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    verdicts = Counter(item.verdict for item in report.items)
    parts = [counted(number, severity) for severity, number in sorted(severities.items())]
    parts.append(f"{verdicts['pass']} of {counted(len(report.items), 'item')} hold")
    parts += [f"{verdicts['undecided']} undecided"] if verdicts["undecided"] else []
    return f"{', '.join(parts)}; {report.rating}/10"

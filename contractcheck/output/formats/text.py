"""Diagnostics for people, then a summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from contractcheck.output.diagnostics import diagnostic
from contractcheck.output.summary import MEANING_OF_PASS, report_tally, verdict_tally
from contractcheck.output.terminal import Paint, printable
from contractcheck.report import Report

REASONS_SHOWN = 3
_STYLES = {"pass": "pass", "undecided": "warning", "fail": "error", "error": "error"}


def write(reports: Iterable[Report], out: TextIO) -> None:
    paint, verdicts = Paint(out), Counter[str]()
    for report in reports:
        verdicts[report.verdict] += 1
        print("\n".join(report_lines(report, paint)), file=out)
    if verdicts.total() > 1:
        print(f"\n{verdict_tally(verdicts)}", file=out)
    if verdicts["pass"]:
        print(MEANING_OF_PASS, file=out)


def report_lines(report: Report, paint: Paint) -> Iterator[str]:
    name = printable(str(report.id))
    for finding in report.findings:
        yield from diagnostic(finding, name, report.code, paint)
        yield ""
    tally = printable(report.error or report_tally(report))
    yield f"{name}: {paint(report.verdict, _STYLES[report.verdict])} ({tally})"
    warned = {finding.rule for finding in report.findings}
    for item in report.items:
        if item.verdict == "undecided" and item.id not in warned and report.verdict == "undecided":
            yield f"  undecided[{item.id}]: {printable(item.text)}"
            yield from (f"    {printable(reason)}" for reason in item.reasons[:REASONS_SHOWN])
            if len(item.reasons) > REASONS_SHOWN:
                yield "    and more; `--format json` lists them"

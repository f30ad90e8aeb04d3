"""Diagnostics for people, then a summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from contractcheck.output.details import Detailed
from contractcheck.output.diagnostics import diagnostic
from contractcheck.output.summary import report_tally, verdict_tally
from contractcheck.output.terminal import Paint, inert, printable
from contractcheck.report import Report

_STYLES = {"pass": "pass", "undecided": "warning", "fail": "error", "error": "error"}


def write(reports: Iterable[Report], out: TextIO) -> None:
    paint, verdicts = Paint(out), Counter[str]()
    for report in reports:
        verdicts[report.verdict] += 1
        print("\n".join(report_lines(report, paint)), file=out)
    if verdicts.total() > 1:
        print(f"\n{verdict_tally(verdicts)}", file=out)


def report_lines(report: Report, paint: Paint) -> Iterator[str]:
    return map(inert, _lines(report, paint))


def _lines(report: Report, paint: Paint) -> Iterator[str]:
    name = printable(str(report.id))
    for finding in report.findings:
        yield from diagnostic(finding, name, report.code, paint)
        yield ""
    tally = printable(report.error or report_tally(report))
    yield f"{name}: {paint(report.verdict, _STYLES[report.verdict])} ({tally})"
    warned = {finding.rule for finding in report.findings}
    for item in report.items:
        if item.verdict == "fail" and item.id not in warned:
            yield from (f"  error[{item.id}] in {printable(reason)}" for reason in item.reasons)
        elif item.verdict == "undecided" and item.id not in warned and report.verdict == "undecided":
            first, *others = item.reasons or [item.text]
            if Detailed.of(report).is_verbose:
                yield f"  undecided[{item.id}]: {printable(item.text)}"
                yield from (f"    {printable(reason)}" for reason in item.reasons)
            else:
                more = f" (and {len(others)} more; --verbose lists them)" if others else ""
                is_placed = first.startswith(("line", "cell"))
                yield f"  undecided[{item.id}]: {printable(first if is_placed else item.text)}{more}"

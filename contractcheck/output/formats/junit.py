"""JUnit XML, with a test case for each program."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from contractcheck.output.details import Detailed
from contractcheck.output.formats.text import report_lines
from contractcheck.output.markup import Markup, opening, tag
from contractcheck.output.notices import notices
from contractcheck.output.streaming import held_back
from contractcheck.output.summary import report_tally
from contractcheck.output.terminal import Paint, inert, printable
from contractcheck.report import Report


def write(reports: Iterable[Report], out: TextIO) -> None:
    outcomes = Counter[str | None]()

    def cases() -> Iterator[str]:
        for report in map(Detailed.of, reports):
            outcome = _outcome(report)
            outcomes[outcome] += 1
            yield f"{_case(report, outcome)}\n"

    with held_back(cases()) as body:
        totals = {"tests": outcomes.total(), "failures": outcomes["failure"], "errors": outcomes["error"]}
        print('<?xml version="1.0" encoding="UTF-8"?>', file=out)
        print(opening("testsuites", name="contractcheck", **totals), file=out)
        print(opening("testsuite", name="contractcheck", **totals, skipped=outcomes["skipped"]), file=out)
        out.writelines(body)
        print("</testsuite>\n</testsuites>", file=out)


def _outcome(report: Detailed) -> str | None:
    if report.error or report.grader_error:
        return "error"
    # Unknown is never a pass, even where the gate lets it through.
    return "failure" if report.shuts_gate else "skipped" if report.verdict == "undecided" else None


def _case(report: Detailed, outcome: str | None) -> Markup:
    errors_first = sorted(report.findings, key=lambda finding: finding.severity != "error")
    causes = [*notices(report), *((finding.rule, finding.message) for finding in errors_first)]
    kind, message = causes[0] if causes else (report.verdict, report_tally(report))
    message = inert(printable(message))
    text = "\n".join(report_lines(report, Paint(io.StringIO())))
    if outcome == "skipped":
        body = [tag("skipped", message=f"undecided: {message}"), tag("system-out", text)]
    else:
        body = [tag(outcome, text, type=kind, message=message)] if outcome else []
    name, path = inert(printable(str(report.id))), report.path and inert(printable(report.path))
    return tag("testcase", body, name=name, classname=path or "contractcheck", file=path, line=report.record_line)

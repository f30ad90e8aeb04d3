"""Workflow commands, which GitHub Actions shows as annotations on the lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from contractcheck.output.details import Detailed
from contractcheck.output.notices import notices
from contractcheck.output.places import from_root, repository_root
from contractcheck.output.summary import verdict_tally
from contractcheck.output.terminal import printable
from contractcheck.report import Finding, Report

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(reports: Iterable[Report], out: TextIO) -> None:
    root, verdicts = repository_root(), Counter[str]()
    for report in reports:
        verdicts[report.verdict] += 1
        out.writelines(_annotations(Detailed.of(report), root))
    print(verdict_tally(verdicts), file=out)


def _annotations(report: Detailed, root: Path) -> Iterator[str]:
    file = {"file": from_root(report.path, root).as_posix()} if report.path else {}
    record = {"line": report.record_line} if report.record_line else {}
    for notice in notices(report):
        message = notice.message if report.error else f"{report.id}: {notice.message}"
        yield _command("error", notice.kind, file | record, [message])
    for finding in report.findings:
        # The job's log shows nothing but the message, so that says where.
        lines = [f"{report.id}:{finding.line}:{finding.column}: {finding.message}"]
        lines += [f"line {step.line}: {step.note}" for step in finding.trace if step.line != finding.line]
        lines += [*(f"note: {note}" for note in finding.notes), f"help: {finding.help}"]
        place = (record or _region(finding)) if file else {}
        yield _command(finding.severity, finding.rule, file | place, lines)


def _region(finding: Finding) -> dict[str, int]:
    # GitHub refuses columns on an annotation of several lines.
    columns = {"col": finding.column, "endColumn": finding.end_column} if finding.line == finding.end_line else {}
    return {"line": finding.line, "endLine": finding.end_line, **columns}


def _command(level: str, rule: str, place: dict[str, str | int], lines: list[str]) -> str:
    properties = {"title": f"contractcheck ({rule})", **place}
    written = ",".join(f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(map(printable, lines))
    return f"::{level} {written}::{message.translate(_IN_MESSAGE)}\n"

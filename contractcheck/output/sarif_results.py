"""One report as SARIF results."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from contractcheck.output.details import Detailed, Suggestion
from contractcheck.output.fingerprints import VERSION, fingerprints
from contractcheck.output.notices import notices
from contractcheck.output.places import from_root, span_of
from contractcheck.output.terminal import printable
from contractcheck.program.source import LINE_END, Span
from contractcheck.report import Finding, TraceStep

ROOT = "%SRCROOT%"
# The only fingerprint that GitHub matches alerts on.
_GITHUB_KEY = "primaryLocationLineHash"
Json = dict[str, Any]


def message(*lines: str) -> Json:
    """In SARIF, braces start a placeholder and `[text](target)` is a link."""
    text = "\n".join(map(printable, lines)).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


class Results:
    def __init__(self, report: Detailed, root: Path) -> None:
        self._report, self._artifact = report, _artifact(report.path, root)
        self._lines = LINE_END.split(report.code)

    def __iter__(self) -> Iterator[Json]:
        report = self._report
        for notice in notices(report):
            where = f"record {report.id}: " if report.record_line and not report.error else ""
            yield self._result(notice.kind, "error", message(where + notice.message), None, notice.message)
        for finding, fingerprint in zip(report.findings, fingerprints(report), strict=True):
            yield self._finding(finding, fingerprint)

    def _finding(self, finding: Finding, fingerprint: str) -> Json:
        report = self._report
        where = f"record {report.id}, line {finding.line}: " if report.record_line else ""
        text = message(where + finding.message, *(f"note: {note}" for note in finding.notes), f"help: {finding.help}")
        result = self._result(finding.rule, finding.severity, text, span_of(finding), fingerprint)
        if len(finding.trace) > 1:
            steps = [{"location": self._step(step)} for step in finding.trace]
            result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
        # A record's program is a string within JSON, where the edits would not apply.
        if not report.record_line and (fix := report.fix_for(finding)):
            result["fixes"] = [self._fix(fix)]
        return {**result, "properties": {"category": finding.category, "decidedBy": finding.decided_by}}

    def _result(self, rule: str, level: str, text: Json, span: Span | None, fingerprint: str) -> Json:
        identity = "\n".join([self._artifact["uri"], self._record(), fingerprint]).encode(errors="surrogatepass")
        digest = hashlib.sha256(identity).hexdigest()
        return {
            "ruleId": rule,
            "level": level,
            "message": text,
            "locations": [self._location(span)],
            "partialFingerprints": {f"contractcheck/v{VERSION}": digest[:32], _GITHUB_KEY: f"{digest[:16]}:1"},
        }

    def _record(self) -> str:
        """What tells a record from the others. One with no id is named after its line, which may move."""
        report = self._report
        if not report.record_line:
            return ""
        return report.code if report.id == f"{report.path}:{report.record_line}" else str(report.id)

    def _step(self, step: TraceStep) -> Json:
        where = f"line {step.line}: " if self._report.record_line else ""
        return {**self._location(span_of(step)), "message": message(where + step.note)}

    def _location(self, span: Span | None) -> Json:
        record_line = self._report.record_line
        region = self._region(span) if span and not record_line else {"startLine": record_line or 1}
        return {"physicalLocation": {"artifactLocation": self._artifact, "region": region}}

    def _region(self, span: Span) -> Json:
        return {
            "startLine": span.line,
            "startColumn": self._in_utf16(span.line, span.column),
            "endLine": span.end_line,
            "endColumn": self._in_utf16(span.end_line, span.end_column),
        }

    def _in_utf16(self, line: int, column: int) -> int:
        """Editors count UTF-16 units, whatever a log's `columnKind` says."""
        before = "".join(self._lines[line - 1 : line])[: column - 1]
        return column + sum(character > "\uffff" for character in before)

    def _fix(self, fix: Suggestion) -> Json:
        replacements = [
            {"deletedRegion": self._region(span), "insertedContent": {"text": text}} for span, text in fix.replacements
        ]
        return {
            "description": message(fix.description if fix.safe else f"{fix.description} (unsafe)"),
            "artifactChanges": [{"artifactLocation": self._artifact, "replacements": replacements}],
            "properties": {"safe": fix.safe},
        }


def _artifact(path: str | None, root: Path) -> Json:
    if path is None:
        return {"uri": "-", "description": message("standard input")}
    file = from_root(path, root)
    if file.is_absolute():
        return {"uri": file.as_uri()}
    return {"uri": quote(os.fsencode(file.as_posix())), "uriBaseId": ROOT}

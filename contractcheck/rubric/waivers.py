"""Findings that someone has accepted: by a comment in the program, or in a baseline."""

from collections.abc import Iterable
from dataclasses import replace

from contractcheck.program.source import Source, Span
from contractcheck.report import Finding
from contractcheck.rubric.ignores import IgnoreComment, ignore_comments

_NO_EFFECT = "the `ignore` comment for it has no effect, since the checked code may not switch rules off"


class Waivers:
    """For one program."""

    def __init__(self, source: Source, allow_comments: bool) -> None:
        self.comments, self.allow_comments = ignore_comments(source), allow_comments
        self.used: set[tuple[IgnoreComment, str]] = set()
        self._accepted: set[tuple[str, Span]] = set()

    def __bool__(self) -> bool:
        return bool(self.comments or self._accepted)

    def accept(self, findings: Iterable[Finding]) -> None:
        self._accepted.update((finding.rule, _span_of(finding)) for finding in findings)

    def reason_for(self, rule: str, span: Span) -> str | None:
        if self.allow_comments and (comments := self._covering(rule, span)):
            self.used.update((comment, rule) for comment in comments)
            return "ignored by a comment"
        return "accepted in the baseline" if (rule, span) in self._accepted else None

    def noted(self, finding: Finding) -> Finding:
        """A finding that stands, with a word for the author who tried to switch it off."""
        if self._covering(finding.rule, _span_of(finding)):
            return replace(finding, notes=[*finding.notes, _NO_EFFECT])
        return finding

    def _covering(self, rule: str, span: Span) -> list[IgnoreComment]:
        return [comment for comment in self.comments if comment.covers(rule, span)]


def _span_of(finding: Finding) -> Span:
    return Span(finding.line, finding.column, finding.end_line, finding.end_column)

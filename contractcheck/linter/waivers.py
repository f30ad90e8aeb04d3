"""Findings that someone has accepted: by a comment in the program, or in a baseline."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from contractcheck.linter.ignores import IgnoreComment, ignore_comments
from contractcheck.linter.selection import no_such_rule
from contractcheck.program.source import Source, Span
from contractcheck.report import Finding

_NO_EFFECT = "the `ignore` comment for it has no effect, since the checked code may not switch rules off"


class Waivers:
    """For one program."""

    def __init__(self, source: Source, allow_comments: bool) -> None:
        self.comments, self.allow_comments = ignore_comments(source), allow_comments
        self._used: set[tuple[IgnoreComment, str]] = set()
        self._accepted: set[tuple[str, Span, bool]] = set()

    def __bool__(self) -> bool:
        return bool(self.comments or self._accepted)

    def accept(self, places: Iterable[tuple[str, Span, bool]]) -> None:
        """Each is a rule, its place, and whether it is only undecided there."""
        self._accepted.update(places)

    def reason_for(self, rule: str, span: Span, is_open: bool) -> str | None:
        if self.allow_comments and (comments := self._covering(rule, span)):
            self._used.update((comment, rule) for comment in comments)
            return "ignored by a comment"
        return "accepted in the baseline" if (rule, span, is_open) in self._accepted else None

    def noted(self, finding: Finding) -> Finding:
        """A finding that stands, with a word for the author who tried to switch it off."""
        if self._covering(finding.rule, _span_of(finding)):
            return replace(finding, notes=[*finding.notes, _NO_EFFECT])
        return finding

    def remarks(self, rules_on: Collection[str], rules_off: Collection[str]) -> Iterator[str]:
        """On the comments that are allowed and yet did nothing."""
        for comment in sorted(self.comments, key=lambda comment: comment.line):
            if not comment.rules:
                yield f"line {comment.line}: the comment must name its rules, as in `ignore[unknown-tool]`"
            for rule in comment.rules:
                if rule in rules_on and (comment, rule) not in self._used:
                    yield f"line {comment.line}: there is no `{rule}` here to ignore"
                elif rule not in rules_on and rule not in rules_off:
                    yield f"line {comment.line}: {no_such_rule(rule, [*rules_on, *rules_off])}"

    def _covering(self, rule: str, span: Span) -> list[IgnoreComment]:
        return [comment for comment in self.comments if comment.covers(rule, span)]


def _span_of(finding: Finding) -> Span:
    return Span(finding.line, finding.column, finding.end_line, finding.end_column)

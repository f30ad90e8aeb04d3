"""Finds a program's `# contractcheck: ignore[rule]` comments."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from contractcheck.program.comments import comments_of, without_comments
from contractcheck.program.source import Source, Span

_DIRECTIVE = re.compile(r"#\s*contractcheck:\s*ignore\b(?:\s*\[([^\[\]]*)\])?")


@dataclass(frozen=True)
class IgnoreComment:
    line: int
    # Its own line; or for a comment that stands alone, the next line of code.
    target: int
    rules: tuple[str, ...]

    def covers(self, rule: str, span: Span) -> bool:
        return rule in self.rules and self.target in (span.line, span.end_line)


def ignore_comments(source: Source) -> list[IgnoreComment]:
    """The same words in a string, or in the prose of a reply, are no comment."""
    if not _DIRECTIVE.search(source.text):
        return []
    code = [number for number, line in enumerate(without_comments(source).split("\n"), 1) if line.strip()]
    return [
        IgnoreComment(span.line, _first_from(span.line, code), tuple(rules.replace(",", " ").split()))
        for span, comment in comments_of(source)
        for rules in _DIRECTIVE.findall(comment)
    ]


def _first_from(line: int, lines: list[int]) -> int:
    return lines[index] if (index := bisect_left(lines, line)) < len(lines) else line

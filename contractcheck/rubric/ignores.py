"""Finds a program's `# contractcheck: ignore[rule]` comments."""

import re
from dataclasses import dataclass

from contractcheck.program.comments import without_comments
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
    """From the bottom up. The same words in a string are no comment."""
    if not _DIRECTIVE.search(source.text):
        return []
    found, target = [], 0
    lines = enumerate(zip(source.lines, without_comments(source).split("\n"), strict=True), 1)
    for number, (line, code) in reversed(list(lines)):
        target = number if code.strip() else target
        for directive in _DIRECTIVE.finditer(line, len(code)):
            found.append(IgnoreComment(number, target, tuple((directive[1] or "").replace(",", " ").split())))
    return found

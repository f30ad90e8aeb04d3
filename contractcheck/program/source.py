"""A candidate's text, and places in it. Positions cost most of a parse, so they are worked out on first use."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

import libcst as cst

from contractcheck.lazy import lazy
from contractcheck.program.excerpts import Excerpt, next_statement
from contractcheck.program.layout import Layout

LINE_END = re.compile(r"\r\n|\r|\n")


class Span(NamedTuple):
    """Lines and columns start at 1; the end column is one past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


class Source:
    """Every place is in `text`, which is the user's. What is parsed is `excerpt`: all of it, or the code within it."""

    def __init__(self, text: str, step: int = 1, path: str | None = None) -> None:
        # Only a file that the checked program imports has one.
        self.path = path
        self.as_given = text
        self.text = LINE_END.sub("\n", text.removeprefix("\ufeff"))
        self.excerpt = Excerpt(self.text)
        self.step = step
        self.module: cst.Module | None = None

    @lazy
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def for_libcst(self) -> str:
        """With a last line end, and without the lone backslashes before a statement, which only libcst refuses."""
        code = self.excerpt.code.removesuffix("\n") + "\n"
        if "\n\\\n" not in f"\n{code}":
            return code
        statements, start = [], 0
        while start < len(code):
            start += code.startswith("\\\n", start)
            statements.append(code[start : (start := next_statement(code, start))])
        return "".join(statements)

    def span_of(self, node: cst.CSTNode) -> Span:
        extent = self._layout and self._layout.extent_of(node)
        return Span(*self._placed(extent[0]), *self._placed(extent[1])) if extent else Span(1, 1, 1, 2)

    def column_of(self, line: int, column: int) -> int:
        """For a column of the excerpt."""
        return column + self.excerpt.margins.get(line, 0)

    def text_of(self, span: Span) -> str:
        lines = self.lines[span.line - 1 : span.end_line] or [""]
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return " ".join(line.strip() for line in lines)

    def offset_of(self, line: int, column: int) -> int:
        return self._line_starts[min(line, len(self.lines)) - 1] + column - 1

    def place_at(self, offset: int) -> tuple[int, int]:
        """The line and the column."""
        return _place_at(self._line_starts, offset)

    def line_at(self, offset: int) -> int:
        return self.place_at(offset)[0]

    def parent_of(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    @property
    def nodes(self) -> Iterable[cst.CSTNode]:
        return self._parents.keys()

    @lazy
    def mentions(self) -> dict[str, list[cst.Name]]:
        """Every name as it stands in the code, but for those of attributes and keywords."""
        found: dict[str, list[cst.Name]] = {}
        for node, parent in self._parents.items():
            if isinstance(node, cst.Name) and node not in (getattr(parent, "attr", 0), getattr(parent, "keyword", 0)):
                found.setdefault(node.value, []).append(node)
        return found

    @property
    def is_editable(self) -> bool:
        """Positions are those of the text that libcst prints, which for a few odd layouts is not the text it read."""
        if not (self.module and self._layout):
            return False
        # What it loses after the last statement moves no code.
        last = self._layout.extent_of(self.module.body[-1]) if self.module.body else None
        return self.for_libcst.startswith(self._layout.text[: last[1] if last else 0])

    @lazy
    def _line_starts(self) -> list[int]:
        return _line_starts(self.text)

    @lazy
    def _parents(self) -> dict[cst.CSTNode, cst.CSTNode]:
        return self._layout.parents if self._layout else {}

    @lazy
    def _layout(self) -> Layout | None:
        try:
            return Layout(self.module) if self.module else None
        except RecursionError:  # The caller's own stack is deep; a finding without its place still fails the check.
            return None

    @lazy
    def _printed_line_starts(self) -> list[int]:
        return _line_starts(self._layout.text if self._layout else "")

    def _placed(self, printed_offset: int) -> tuple[int, int]:
        line, column = _place_at(self._printed_line_starts, printed_offset)
        return line, self.column_of(line, column)


def _line_starts(text: str) -> list[int]:
    return list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))


def _place_at(line_starts: list[int], offset: int) -> tuple[int, int]:
    line = bisect_right(line_starts, offset)
    return line, offset - line_starts[line - 1] + 1


class Site:
    """One point of a program. Sites are compared by identity."""

    __slots__ = ("_place", "source")

    def __init__(self, source: Source, place: cst.CSTNode | Span) -> None:
        self.source = source
        self._place = place

    @property
    def node(self) -> cst.CSTNode | None:
        return None if isinstance(self._place, Span) else self._place

    @property
    def span(self) -> Span:
        return self._place if isinstance(self._place, Span) else self.source.span_of(self._place)

    @property
    def text(self) -> str:
        """The code here, on one line."""
        return self.source.text_of(self.span)

"""A candidate's text, and places in it. Positions cost several parses, so they are worked out on first use."""

import re
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from contractcheck.program.excerpts import Excerpt

if TYPE_CHECKING:
    from libcst.metadata import CodePosition

LINE_END = re.compile(r"\r\n|\r|\n")


class Span(NamedTuple):
    """Lines and columns start at 1; the end column is one past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


class Source:
    """Every place is in `text`, which is the user's. What is parsed is `excerpt`: all of it, or the code within it."""

    def __init__(self, text: str, step: int = 1) -> None:
        self.text = LINE_END.sub("\n", text.removeprefix("\ufeff"))
        self.excerpt = Excerpt(self.text)
        self.step = step
        self.module: cst.Module | None = None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def span_of(self, node: cst.CSTNode) -> Span:
        return self._spans.get(node, Span(1, 1, 1, 2))

    def column_of(self, line: int, column: int) -> int:
        """For a column of the excerpt."""
        return column + self.excerpt.margins.get(line, 0)

    def text_of(self, span: Span) -> str:
        lines = self.lines[span.line - 1 : span.end_line] or [""]
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return " ".join(line.strip() for line in lines)

    def offset_of(self, line: int, column: int) -> int:
        return self.line_starts[min(line, len(self.lines)) - 1] + column - 1

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def parent_of(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    @property
    def is_editable(self) -> bool:
        """Positions are those of the text that libcst prints, which for a few odd layouts is not the text it read."""
        return self.module is not None and bool(self._spans) and self.module.code == self.excerpt.code

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def _parents(self) -> dict[cst.CSTNode, cst.CSTNode]:
        return {child: parent for parent in self._spans for child in parent.children}

    @cached_property
    def _spans(self) -> dict[cst.CSTNode, Span]:
        from libcst.metadata import MetadataWrapper, PositionProvider

        assert self.module is not None
        try:
            ranges = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        except RecursionError:  # The caller's own stack is deep; a finding without its place still shuts the gate.
            return {}
        return {node: Span(*self._placed(at.start), *self._placed(at.end)) for node, at in ranges.items()}

    def _placed(self, at: "CodePosition") -> tuple[int, int]:
        return at.line, self.column_of(at.line, at.column + 1)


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

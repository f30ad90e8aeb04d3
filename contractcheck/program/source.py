"""A candidate's text, and places in it. Positions cost several parses, so they are worked out on first use."""

import re
from functools import cached_property
from typing import NamedTuple

import libcst as cst

_LINE_END = re.compile(r"\r\n|\r|\n")


class Span(NamedTuple):
    """Lines and columns start at 1; the end column is one past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


class Source:
    def __init__(self, text: str, step: int = 1) -> None:
        self.text = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
        self.step = step
        self.module: cst.Module | None = None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def span_of(self, node: cst.CSTNode) -> Span:
        return self._spans.get(node, Span(1, 1, 1, 2))

    def text_of(self, span: Span) -> str:
        lines = self.lines[span.line - 1 : span.end_line] or [""]
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return " ".join(line.strip() for line in lines)

    @cached_property
    def _spans(self) -> dict[cst.CSTNode, Span]:
        from libcst.metadata import MetadataWrapper, PositionProvider

        assert self.module is not None
        try:
            ranges = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        except RecursionError:  # The caller's own stack is deep; a finding without its place still shuts the gate.
            return {}
        return {
            node: Span(at.start.line, at.start.column + 1, at.end.line, at.end.column + 1)
            for node, at in ranges.items()
        }


class Site:
    """One point of a program. Sites are compared by identity."""

    __slots__ = ("_place", "source")

    def __init__(self, source: Source, place: cst.CSTNode | Span) -> None:
        self.source = source
        self._place = place

    @property
    def span(self) -> Span:
        return self._place if isinstance(self._place, Span) else self.source.span_of(self._place)

    @property
    def text(self) -> str:
        """The code here, on one line."""
        return self.source.text_of(self.span)

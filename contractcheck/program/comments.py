"""A program's text with its comments taken out, and every other character in its place."""

import libcst as cst

from contractcheck.program.source import Source


class _Comments(cst.CSTVisitor):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[cst.Comment] = []

    def visit_Comment(self, node: cst.Comment) -> None:
        self.found.append(node)


def without_comments(source: Source) -> str:
    if source.module is None or "#" not in source.text:
        return source.text
    comments, lines = _Comments(), list(source.lines)
    source.module.visit(comments)
    for span in map(source.span_of, comments.found):
        lines[span.line - 1] = lines[span.line - 1][: span.column - 1]
    return "\n".join(lines)

"""A program's comments, and its code without them."""

import libcst as cst

from contractcheck.program.source import Source, Span


class _Comments(cst.CSTVisitor):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[cst.Comment] = []

    def visit_Comment(self, node: cst.Comment) -> None:
        self.found.append(node)


def comments_of(source: Source) -> list[tuple[Span, str]]:
    if source.module is None or "#" not in source.excerpt.code:
        return []
    comments = _Comments()
    source.module.visit(comments)
    return [(source.span_of(comment), comment.value) for comment in comments.found]


def without_comments(source: Source) -> str:
    """Every other character of the code keeps its place. The prose of a reply goes as well."""
    code = source.excerpt.code.split("\n")
    lines = [" " * source.excerpt.margins.get(number, 0) + line for number, line in enumerate(code, 1)]
    for span, _ in comments_of(source):
        lines[span.line - 1] = lines[span.line - 1][: span.column - 1]
    return "\n".join(lines)

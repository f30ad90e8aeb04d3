"""Where each node of a module lies in the text that libcst prints for it.

libcst's `PositionProvider` gives the same places, but counts lines and columns at every token and visits the tree
besides. Here only tokens are counted, and a place is worked out when it is asked for, at a fraction of the cost.
The printer is private to libcst, which is therefore pinned to one minor version.
"""

from itertools import accumulate
from typing import Self

import libcst as cst
from libcst._nodes.internal import CodegenState


class Layout:
    """For a module whose text ends with a line end."""

    def __init__(self, module: cst.Module) -> None:
        printer = _Printer(module)
        module._codegen(printer)  # noqa: SLF001
        self.text = "".join(printer.tokens)
        # Each node's first token, and the one after its last.
        self.tokens_of = printer.tokens_of
        self.parents = printer.parents
        self._offsets = list(accumulate(map(len, printer.tokens), initial=0))

    def extent_of(self, node: cst.CSTNode) -> tuple[int, int] | None:
        tokens = self.tokens_of.get(node)
        return tokens and (self._offsets[tokens[0]], self._offsets[tokens[1]])


class _Printer(CodegenState):
    """It is its own context manager, since one made from a generator would double the time."""

    def __init__(self, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.tokens_of: dict[cst.CSTNode, tuple[int, int]] = {}
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._starts: list[tuple[cst.CSTNode, int]] = []
        self._open: list[tuple[cst.CSTNode, int, cst.CSTNode | None, cst.CSTNode | None]] = []

    def before_codegen(self, node: cst.CSTNode) -> None:
        if self._starts:
            self.parents[node] = self._starts[-1][0]
        self._starts.append((node, len(self.tokens)))

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.tokens_of.setdefault(node, (self._starts.pop()[1], len(self.tokens)))

    def record_syntactic_position(  # type: ignore[override]
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> Self:
        """Leaves out the space and the brackets that the node owns."""
        self._open.append((node, len(self.tokens), start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        node, start, first, last = self._open.pop()
        if failure is None:
            start = start if first is None else self.tokens_of[first][0]
            self.tokens_of[node] = start, len(self.tokens) if last is None else self.tokens_of[last][1]

"""Where each node of a module lies in the text that libcst prints for it.

libcst's `PositionProvider` gives the same places, but counts lines and columns at every token and visits the tree
besides. Here the printer only keeps a log, and a place is worked out when it is asked for, at a fraction of the cost.
The printer is private to libcst, which is therefore pinned to one minor version.
"""

from itertools import accumulate
from typing import Self

import libcst as cst
from libcst._nodes.internal import CodegenState

from contractcheck.lazy import lazy


class Layout:
    """Nodes are looked up by `id`, since their own hash is written in Python."""

    def __init__(self, module: cst.Module) -> None:
        printer = _Printer(module)
        module._codegen(printer)  # noqa: SLF001
        self._log, self._cores = printer.log, printer.cores
        tokens = [each if type(each) is str else "" for each in self._log]
        self.text = "".join(tokens)
        self._offsets = list(accumulate(map(len, tokens), initial=0))

    def extent_of(self, node: cst.CSTNode) -> tuple[int, int] | None:
        found = self._cores.get(id(node)) or self._wholes.get(id(node))
        return found and (self._offsets[found[0]], self._offsets[found[1]])

    @lazy
    def parents(self) -> dict[cst.CSTNode, cst.CSTNode]:
        parents, around = {}, list[cst.CSTNode]()
        for node in self._log:
            if isinstance(node, str):
                continue
            if around and around[-1] is node:
                around.pop()
                continue
            if around:
                parents[node] = around[-1]
            around.append(node)
        return parents

    @lazy
    def _wholes(self) -> dict[int, tuple[int, int]]:
        starts: dict[int, int] = {}
        nodes = ((id(each), at) for at, each in enumerate(self._log) if type(each) is not str)
        return {node: (starts.setdefault(node, at), at) for node, at in nodes}


class _Printer(CodegenState):
    """It is its own context manager, since one made from a generator would double the time."""

    def __init__(self, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        # The tokens, and each node before and after its own.
        self.log: list[str | cst.CSTNode] = self.tokens  # type: ignore[assignment]
        self.before_codegen = self.after_codegen = self.add_token = self.log.append  # type: ignore[assignment,method-assign]
        # A node's extent without the space and the brackets that it owns.
        self.cores: dict[int, tuple[int, int]] = {}
        self._open: list[tuple[int, int, cst.CSTNode | None, cst.CSTNode | None]] = []

    def pop_trailing_newline(self) -> None:
        """The last entry is a node, and a line end after all the code moves none of it."""

    def record_syntactic_position(  # type: ignore[override]
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> Self:
        self._open.append((id(node), len(self.log), start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        node, start, first, last = self._open.pop()
        if failure is None:
            start = start if first is None else self._extent(first, start)[0]
            self.cores[node] = start, len(self.log) if last is None else self._extent(last, start)[1]

    def _extent(self, node: cst.CSTNode, start: int) -> tuple[int, int]:
        """Of a node that was printed since `start`."""
        if core := self.cores.get(id(node)):
            return core
        first, last = (at for at in range(start, len(self.log)) if self.log[at] is node)
        return first, last

"""Says where in Python source something could not be read."""

import ast
from functools import cached_property

from contractcheck.errors import InputError
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.problems import Problem
from contractcheck.registry.python.module import ParsedModule


class Notes:
    def __init__(self, module: ParsedModule, source: RegistrySource) -> None:
        self._module, self._source = module, source

    def place(self, node: ast.expr | ast.stmt) -> str:
        return f"{self._files.get(node, self._source.name)}:{node.lineno}"

    def left_out(self, node: ast.expr | ast.stmt, cause: str, tool: str = "") -> None:
        self._source.report(Problem("left-out", tool, f"{self.place(node)}: {cause}"))

    def skip(self, error: InputError) -> None:
        self._source.report(Problem("left-out", "", str(error)))

    def error(self, node: ast.expr | ast.stmt, cause: str) -> InputError:
        advice = "use `contractcheck registry pull` for an MCP server, or give the live tools to `load_registry`"
        return InputError(f"{self.place(node)}: {cause}, and the file is never run; {advice}")

    @cached_property
    def _files(self) -> dict[ast.AST, str]:
        return {node: name for statement, name in self._module.homes.items() for node in ast.walk(statement)}

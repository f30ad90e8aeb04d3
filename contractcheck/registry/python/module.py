"""A parsed Python file, and what the names at its top level stand for."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from contractcheck.errors import InputError

Function = ast.FunctionDef | ast.AsyncFunctionDef

_PARAMETERS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_TYPE_STATEMENT = re.compile(rf"^([ \t]*)type[ \t]+(\w+)({_PARAMETERS})?(?=[ \t]*=)", re.MULTILINE)
_GENERIC = re.compile(rf"^([ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+\w+)({_PARAMETERS})", re.MULTILINE)


def parse_module(text: str, name: str) -> ast.Module:
    try:
        with suppress(SyntaxError):
            return ast.parse(text, name)
        return ast.parse(_without_type_parameters(text), name)
    except SyntaxError as error:
        version = "{}.{}".format(*sys.version_info)
        raise InputError(
            f"{name}:{error.lineno or 1}:{error.offset or 1}: not valid Python: {error.msg} "
            f"(if the file needs a newer Python than {version}, run contractcheck on that one)"
        ) from error
    except ValueError as error:
        raise InputError(f"{name}: not valid Python: {error}") from error
    except MemoryError as error:  # How the parser says that its own stack is full.
        raise InputError(f"{name}: nested too deeply to read") from error


def _without_type_parameters(text: str) -> str:
    """`type X = ...` and `def f[T]` as Python 3.11 can parse them, on the same lines."""

    def breaks(parameters: str | None) -> str:
        return " \\\n" * (parameters or "").count("\n")

    text = _TYPE_STATEMENT.sub(lambda found: found[1] + found[2] + breaks(found[3]), text)
    return _GENERIC.sub(lambda found: found[1] + breaks(found[2]), text)


class ParsedModule:
    def __init__(
        self,
        tree: ast.Module,
        borrowed: Sequence[ast.stmt] = (),
        imports: Mapping[str, str] | None = None,
        written: Mapping[str, str] | None = None,
        homes: Mapping[ast.stmt, str] | None = None,
    ) -> None:
        """`borrowed` are definitions from other files that the tree refers to."""
        self.tree, self.borrowed = tree, borrowed
        statements = [*borrowed, *unconditional(tree.body)]
        self.functions = [node for node in statements if isinstance(node, Function)]
        self.classes = {node.name: node for node in statements if isinstance(node, ast.ClassDef)}
        self.values = dict(assignments(statements))
        # Each imported name, with the dotted name that it stands for.
        self.imports = imports or {}
        self.subclassed = {self.name(base) for node in self.classes.values() for base in node.bases}
        # How each name was written before files were joined, and the file of each statement.
        self.written, self.homes = written or {}, homes or {}

    def name(self, node: ast.expr | None) -> str:
        """`Field` for `Field`, `pydantic.Field(...)`, `Field[...]` and a `Field` imported under another name."""
        while isinstance(node, ast.Call | ast.Subscript):
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name):
            return self.imports.get(node.id, node.id).rpartition(".")[2]
        return node.attr if isinstance(node, ast.Attribute) else ""

    def constant(self, node: ast.expr | None) -> Any:
        """The value of a literal, or of a top-level name that is bound to one; else None."""
        if isinstance(node, ast.Name):
            node = self.values.get(node.id)
        with suppress(ValueError, TypeError):
            return ast.literal_eval(node) if node else None
        return None

    def lineage(self, node: ast.ClassDef) -> tuple[list[ast.ClassDef], set[str]]:
        """A class after its ancestors in this file, and the names of those that are elsewhere."""
        own: list[ast.ClassDef] = []
        foreign: set[str] = set()
        seen = {node}

        def visit(heir: ast.ClassDef) -> None:
            for base in reversed(heir.bases):
                plain = base.value if isinstance(base, ast.Subscript) else base
                parent = self.classes.get(plain.id) if isinstance(plain, ast.Name) else None
                if parent is None or parent is heir:
                    foreign.add(self.name(base))
                elif parent not in seen:
                    seen.add(parent)
                    visit(parent)
            own.append(heir)

        visit(node)
        return own, foreign - {"Generic", "object"}


def unconditional(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a block, with those under its `if`, `try` and `with`; but not a script's main part."""
    for node in body:
        match node:
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
                yield from unconditional(node.orelse)
            case ast.If():
                yield from unconditional([*node.body, *node.orelse])
            case ast.Try():
                fallbacks = [statement for handler in node.handlers for statement in handler.body]
                yield from unconditional([*fallbacks, *node.body, *node.orelse, *node.finalbody])
            case ast.With():
                yield from unconditional(node.body)
            case _:
                yield node


def assignments(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for node in statements:
        match node:
            case ast.Assign(targets=targets, value=value):
                yield from ((target.id, value) for target in targets if isinstance(target, ast.Name))
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                yield name, value
            case _ if type(node).__name__ == "TypeAlias":  # The `type` statement of Python 3.12.
                yield vars(node)["name"].id, vars(node)["value"]


def keywords_of(node: ast.AST | None) -> dict[str, ast.expr]:
    """The keyword arguments of a call or a class, or the entries of a dict display."""
    if isinstance(node, ast.Dict):
        return {str(literal_or(key, "")): value for key, value in zip(node.keys, node.values, strict=True)}
    given = node.keywords if isinstance(node, ast.Call | ast.ClassDef) else []
    return {keyword.arg: keyword.value for keyword in given if keyword.arg}


def literal_or(node: ast.expr | None, otherwise: object) -> Any:
    """The value of a JSON scalar written as a literal."""
    try:
        value = ast.literal_eval(node) if node else otherwise
    except (ValueError, TypeError):
        return otherwise
    return value if isinstance(value, str | int | float | None) else otherwise


def unquoted(node: ast.expr | None) -> ast.expr | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            return ast.parse(node.value.strip(), mode="eval").body
        except (SyntaxError, ValueError, MemoryError):
            return None
    return node

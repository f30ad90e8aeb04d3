"""A tool as a prompt shows it: a `name`, a Python-like `signature` and a `description`."""

import ast
import builtins
import re
from dataclasses import replace

from contractcheck.english.words import names
from contractcheck.registry.dialects import Dialect, RegistrySource, tools_in
from contractcheck.registry.schema_tools import Entry, tool_without_schema
from contractcheck.registry.tool import POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, Parameter, Tool
from contractcheck.shapes.schema import Schema

# Python's parser recurses in C, so it is given nothing that could nest deeply.
_MOST_CHARACTERS, _MOST_NESTING = 10_000, 100
_NESTS = re.compile(r"[^\w\s,:=\])}'\"]|\b(?:not|if|lambda|await)\b")
_LISTED_ARGUMENTS = re.compile(r"\b(?:Arguments|Args|Parameters): *+(.*)")
_ARGUMENT = re.compile(r"(\*?)(\w++) \(([^()]*+)\)(?:, (?:and )?| and )?")


def _recognises(source: RegistrySource) -> bool:
    return isinstance(source.get("signature"), str) and not any(
        isinstance(source.get(key), dict) for key in ("parameters", "inputSchema", "input_schema")
    )


def _read(source: RegistrySource) -> list[Tool]:
    entry = Entry(source)
    plain = tool_without_schema(entry)
    if (function := _parsed(entry.data["signature"])) is None:
        entry.complain("invalid-schema", "/signature", "not a Python signature, so the arguments are unknown")
        return [plain]
    function.body = [ast.Expr(ast.Constant(entry.description))]
    function.returns = function.returns and _as_annotation(function.returns)
    (tool,) = tools_in(RegistrySource(entry.place("/signature"), python=ast.unparse(function)))
    # A signature in a prompt often leaves `async` out.
    tool = replace(tool, name=entry.name, is_async=tool.is_async or None, contract=plain.contract)
    tool = replace(tool, may_be_builtin=hasattr(builtins, entry.name))
    described = _described_parameters(tool)
    if described and not {each.name for each in described} <= {each.name for each in tool.parameters}:
        cause = f"the description lists {names(each.name for each in described)}; a call may follow either"
        entry.complain("contradicting-signature", "/signature", cause)
        tool = replace(tool, overloads=(described,))
    return [tool]


def _parsed(signature: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    head, bracket, rest = signature.strip().removesuffix("...").rstrip().removesuffix(":").partition("(")
    if not bracket or len(rest) > _MOST_CHARACTERS or len(_NESTS.findall(rest)) > _MOST_NESTING:
        return None
    opening = "async def" if head.startswith("async ") else "def"
    # What follows the arrow may be prose.
    for text in (rest, rest.rpartition("->")[0]):
        try:
            body = ast.parse(f"{opening} tool({text}: ...").body
        except (SyntaxError, ValueError, MemoryError):
            continue
        if len(body) == 1 and isinstance(body[0], ast.FunctionDef | ast.AsyncFunctionDef):
            return body[0]
    return None


def _as_annotation(node: ast.expr) -> ast.expr:
    """`(str, int)` means a tuple, and `int/float` or `int or float` a union."""
    match node:
        case ast.Tuple():
            return ast.Subscript(ast.Name("tuple"), node)
        case ast.BinOp(left=left, op=ast.Div(), right=right) | ast.BoolOp(op=ast.Or(), values=[left, right]):
            return ast.BinOp(_as_annotation(left), ast.BitOr(), _as_annotation(right))
    return node


def _described_parameters(tool: Tool) -> tuple[Parameter, ...]:
    """Those that the description lists, as in `Arguments: city (str), nights (int, optional)`."""
    listed = _LISTED_ARGUMENTS.search(tool.description)
    text, at, found = listed[1] if listed else "", 0, []
    while argument := _ARGUMENT.match(text, at):
        star, name, note = argument.groups()
        own = tool.by_keyword.get(name)
        required = own.required if own else not star and "optional" not in note and "default" not in note
        kind = VAR_POSITIONAL if star else POSITIONAL_OR_KEYWORD
        found.append(Parameter(name, own.schema if own else Schema.of({}), required, kind))
        at = argument.end()
    return tuple(found)


DIALECT = Dialect("names with signatures", _recognises, _read)

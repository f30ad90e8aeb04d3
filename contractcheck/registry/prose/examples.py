"""Finds the examples of results that a tool's description gives, written as JSON or as Python."""

import ast
import re
import warnings
from collections.abc import Iterator

from contractcheck.english.descriptions import introduces_result
from contractcheck.registry.tool import Tool

LONGEST_DESCRIPTION = 20_000

_TOKEN = re.compile(r"""[\[\]{}]|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'""")
_CONSTANTS = {"true": True, "false": False, "null": None}
_PLACEHOLDERS = {"str": "", "string": "", "int": 0, "float": 0.5, "number": 0.5, "bool": True, "boolean": True}


def examples_in(tool: Tool) -> Iterator[object]:
    text, prose, done = tool.description[:LONGEST_DESCRIPTION], "", 0
    for start, end in _bracketed(text):
        prose, done = prose + text[done:start], end
        if introduces_result(prose) and (value := _parsed(text[start:end])) and not _is_arguments(tool, value):
            yield value


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            start, depth = (start if depth else token.start()), depth + 1
        elif token[0] in "]}" and depth:
            depth -= 1
            if not depth:
                yield start, token.end()


def _is_arguments(tool: Tool, value: object) -> bool:
    """An example of a call, or of a value for a parameter that takes such values."""
    if isinstance(value, dict):
        return value.keys() <= tool.by_keyword.keys() or "error" in value
    takes_list = any(shape.python_type is list for parameter in tool.parameters for shape in parameter.schema.shapes)
    return takes_list and isinstance(value, list) and not any(isinstance(each, dict) for each in value)


def _parsed(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr | None) -> object:
    """What is left out, or only named, becomes `...`, of which nothing is learned."""
    match node:
        case ast.Dict(keys=keys, values=values):
            names = [key.id if isinstance(key, ast.Name) else _value(key) for key in keys]
            if not all(isinstance(name, str | int) for name in names):
                raise ValueError("no record")
            return {name: _value(value) for name, value in zip(names, values, strict=True)}
        case ast.List(elts=elements):
            return [value for value in map(_value, elements) if value is not ...]
        case ast.Constant(value=value) | ast.UnaryOp(operand=ast.Constant(value=int() | float() as value)):
            return value
        case ast.Name(id=name):
            return (_CONSTANTS | _PLACEHOLDERS).get(name, ...)
    return ...

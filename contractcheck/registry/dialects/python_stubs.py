"""Python stubs: each top-level function is a tool. The file is parsed, never run."""

import ast
from collections.abc import Iterator
from inspect import _ParameterKind
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.annotations import Annotations, last_name, literal_or
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.tool import (
    KEYWORD_ONLY,
    POSITIONAL_ONLY,
    POSITIONAL_OR_KEYWORD,
    VAR_KEYWORD,
    VAR_POSITIONAL,
    Parameter,
    Tool,
)
from contractcheck.shapes.schema import Schema

Function = ast.FunctionDef | ast.AsyncFunctionDef


def _read(source: RegistrySource) -> Iterator[Tool]:
    try:
        module = ast.parse(source.python or "")
    except SyntaxError as error:
        raise InputError(
            f"{source.name}:{error.lineno or 1}:{error.offset or 1}: not valid Python: {error.msg}"
        ) from error
    except (ValueError, MemoryError) as error:
        raise InputError(f"{source.name}: not valid Python: {error}") from error
    annotations = Annotations(module)
    functions = [node for node in module.body if isinstance(node, Function) and not node.name.startswith("_")]
    if not functions:
        raise InputError(f"{source.name}: defines no function, so no tool")
    overloaded = {f.name: f for f in functions if "overload" in map(last_name, f.decorator_list)}
    yield from (_tool(function, annotations) for function in functions if function.name not in overloaded)
    for name, function in overloaded.items():
        # No one signature is the tool's, so no call of it can be called wrong.
        is_async = isinstance(function, ast.AsyncFunctionDef)
        yield Tool(
            name, ast.get_docstring(function) or "", (), Schema.of({}), is_async=is_async, lists_parameters=False
        )


def _tool(function: Function, annotations: Annotations) -> Tool:
    description = ast.get_docstring(function) or ""
    declared = list(_declared(function.args))
    nodes: dict[str, dict[str, Any]] = {}
    for argument, _, default in declared:
        nodes[argument.arg] = annotations.schema(argument.annotation)
        if default is not None and (value := literal_or(default, ...)) is not ...:
            nodes[argument.arg] = {**nodes[argument.arg], "default": value}
    required = [a.arg for a, kind, default in declared if default is None and kind not in (VAR_POSITIONAL, VAR_KEYWORD)]
    root: dict[str, Any] = {"type": "object", "properties": {}, "required": required}
    for argument, kind, _ in declared:
        node = nodes[argument.arg]
        if kind is VAR_KEYWORD:
            root["additionalProperties"] = node
        else:
            root["properties"][argument.arg] = {"type": "array", "items": node} if kind is VAR_POSITIONAL else node
    inputs = Schema.of(annotations.document(root))
    parameters = tuple(Parameter(a.arg, inputs.below(nodes[a.arg]), a.arg in required, kind) for a, kind, _ in declared)
    output = None
    if function.returns is not None:
        output = Schema.of(annotations.document(annotations.schema(function.returns)), prose=description)
    return Tool(function.name, description, parameters, inputs, output, isinstance(function, ast.AsyncFunctionDef))


def _declared(arguments: ast.arguments) -> Iterator[tuple[ast.arg, _ParameterKind, ast.expr | None]]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for argument, default in zip(positional, defaults, strict=True):
        yield argument, POSITIONAL_ONLY if argument in arguments.posonlyargs else POSITIONAL_OR_KEYWORD, default
    if arguments.vararg:
        yield arguments.vararg, VAR_POSITIONAL, None
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield argument, KEYWORD_ONLY, default
    if arguments.kwarg:
        yield arguments.kwarg, VAR_KEYWORD, None


DIALECT = Dialect("Python stubs in a .pyi file", lambda source: source.python is not None, _read)

"""Builds a tool from a function's signature, its docstring and what its framework is told about it."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from inspect import _ParameterKind
from itertools import product
from typing import Any

from contractcheck.registry.annotations import Annotations
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.python.classes import View, fields_of
from contractcheck.registry.python.docstrings import RESULT, Documented, read_docstring
from contractcheck.registry.python.fields import Field, Json
from contractcheck.registry.python.marks import Declaration, Delivery
from contractcheck.registry.python.module import Function, ParsedModule, keywords_of, literal_or, unquoted
from contractcheck.registry.registry import under
from contractcheck.registry.schema_tools import Entry, camel_case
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

# Parameters of these types, or marked with these, are the framework's to fill.
_INJECTED = frozenset(
    "Context RunContext RunContextWrapper ToolContext ToolRuntime RunnableConfig Callbacks CallbackManagerForToolRun "
    "AsyncCallbackManagerForToolRun InjectedToolArg InjectedToolCallId InjectedState InjectedStore Depends".split()
)
# smolagents says "object" for any class, and has words of its own besides.
_SMOLAGENTS_TYPES = ("string", "integer", "number", "boolean", "array", "null")


@dataclass(frozen=True)
class _Input:
    name: str
    kind: _ParameterKind
    field: Field

    @property
    def is_variadic(self) -> bool:
        return self.kind in (VAR_POSITIONAL, VAR_KEYWORD)


class Signatures:
    def __init__(self, module: ParsedModule, source: RegistrySource) -> None:
        self._module, self._source = module, source
        views = [View(*flags) for flags in product((False, True), repeat=2)]
        self._annotations = {view: Annotations(module, view) for view in views}

    def tool(self, declaration: Declaration) -> Tool:
        function = declaration.function
        docstring = (function and ast.get_docstring(function)) or ""
        stated = self._option(declaration, "description") or self._option(declaration, "description_override")
        description = stated if isinstance(stated, str) else docstring
        documented = read_docstring(docstring)
        inputs = self._inputs(declaration)
        schema, parameters = self._parameters(declaration, inputs or [], documented)
        given = {"output_schema": self._option(declaration, "output_schema")}
        output = Entry(replace(self._source, data=given), name=declaration.name).schema("output_schema", description)
        if output is None and (returned := self._output(declaration, documented.get(RESULT, Documented()))):
            output = Schema.of(returned, prose=description)
        # Over a wire, it is the host that makes a tool async or not.
        is_local = function is not None and declaration.delivery is Delivery.OBJECTS and not declaration.may_be_async
        annotations = (declaration.options or {}).get("annotations")
        hints = keywords_of(self._module.values.get(getattr(annotations, "id", ""), annotations))
        tool = Tool(
            declaration.name,
            description,
            parameters,
            schema if inputs is not None else Schema.of({}),
            output,
            isinstance(function, ast.AsyncFunctionDef) if is_local else None,
            {camel_case(name): literal_or(value, None) for name, value in hints.items()},
            lists_parameters=inputs is not None,
        )
        return under(declaration.namespace, tool) if declaration.namespace else tool

    def _option(self, declaration: Declaration, name: str) -> Any:
        return declaration.values.get(name) or self._module.constant((declaration.options or {}).get(name))

    def _inputs(self, declaration: Declaration) -> list[_Input] | None:
        """None where they cannot be told, so that no call is called wrong."""
        module, function, options = self._module, declaration.function, declaration.options
        if options and "args_schema" in options:
            model = module.classes.get(module.name(options["args_schema"]))
            lineage, bases = module.lineage(model) if model else ([], set())
            fields = fields_of(module, [statement for each in lineage for statement in each.body])
            inputs = [_Input(name, POSITIONAL_OR_KEYWORD, field) for name, field in fields.items()]
            return [each for each in inputs if not self._is_injected(each)] if bases == {"BaseModel"} else None
        inputs = list(self._declared(function)) if function else []
        if options is not None:
            inputs = [each for each in inputs if each.name not in ("self", "cls") and not self._is_injected(each)]
        listed = self._option(declaration, "inputs")
        if isinstance(listed, dict) and (function is None or any(each.is_variadic for each in inputs)):
            # A wrapper's `inputs` do not say reliably which ones may be left out.
            optional = Field.of(module, None, ast.Constant(...))
            named = [each for each in inputs if not each.is_variadic]
            rest = [str(name) for name in listed if name not in {each.name for each in named}]
            return [*named, *(_Input(name, POSITIONAL_OR_KEYWORD, optional) for name in rest)]
        return inputs if function else None

    def _declared(self, function: Function) -> Iterator[_Input]:
        def declared(argument: ast.arg, kind: _ParameterKind, default: ast.expr | None = None) -> _Input:
            return _Input(argument.arg, kind, Field.of(self._module, argument.annotation, default))

        arguments = function.args
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
        for argument, default in zip(positional, defaults, strict=True):
            yield declared(
                argument, POSITIONAL_ONLY if argument in arguments.posonlyargs else POSITIONAL_OR_KEYWORD, default
            )
        if arguments.vararg:
            yield declared(arguments.vararg, VAR_POSITIONAL)
        for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
            yield declared(argument, KEYWORD_ONLY, default)
        if arguments.kwarg:
            yield declared(arguments.kwarg, VAR_KEYWORD)

    def _is_injected(self, given: _Input) -> bool:
        field, module = given.field, self._module
        parts = [part for root in (unquoted(field.annotation), field.default) if root for part in ast.walk(root)]
        names = {module.name(part) for part in parts if isinstance(part, ast.expr)}
        return bool((names - module.classes.keys()) & _INJECTED)

    def _parameters(
        self, declaration: Declaration, inputs: list[_Input], documented: Mapping[str, Documented]
    ) -> tuple[Schema, tuple[Parameter, ...]]:
        # A framework that takes objects may take their JSON too, which the view of objects leaves open.
        is_json = declaration.delivery in (Delivery.JSON, Delivery.MCP)
        annotations = self._annotations[View(is_input=True, is_json=is_json)]
        listed = self._option(declaration, "inputs")
        if is_json:
            inputs = [replace(e, name=e.field.alias(self._module, "validation_alias") or e.name) for e in inputs]
        required = [each.name for each in inputs if not each.field.has_default and not each.is_variadic]
        root: Json = {"type": "object", "properties": {}, "required": required}
        nodes: dict[str, Json] = {}
        for each in inputs:
            notes = documented.get(each.name, Documented())
            entry = _from_smolagents(listed.get(each.name) if isinstance(listed, dict) else None)
            # The docstring gives a starred parameter the type of the whole as often as that of one element.
            annotation = each.field.annotation or (None if each.is_variadic else notes.annotation)
            node = each.field.completed(self._module, annotations.schema(annotation) or entry)
            said = {key: entry[key] for key in ("description", "enum") if key in entry and "anyOf" not in node}
            node = nodes[each.name] = ({"description": notes.description} if notes.description else {}) | said | node
            if each.kind is VAR_KEYWORD:
                root["additionalProperties"] = node
            else:
                root["properties"][each.name] = {"type": "array", "items": node} if each.is_variadic else node
        schema = Schema.of(annotations.document(root))
        return schema, tuple(Parameter(e.name, schema.below(nodes[e.name]), e.name in required, e.kind) for e in inputs)

    def _output(self, declaration: Declaration, notes: Documented) -> Json | None:
        function, delivery = declaration.function, declaration.delivery
        is_reshaped = "output_schema" in (declaration.options or {}) or self._option(
            declaration, "response_format"
        ) not in (None, "content")
        if delivery is Delivery.UNKNOWN or is_reshaped or self._option(declaration, "structured_output") is False:
            return None
        annotations = self._annotations[View(is_input=False, is_json=delivery is not Delivery.OBJECTS)]
        annotation = function and function.returns
        # An MCP server reads no docstring: without an annotation it sends text.
        annotation = annotation or (None if delivery is Delivery.MCP else notes.annotation)
        # smolagents says "null" also of a function that has no annotation.
        kind = self._option(declaration, "output_type")
        schema = annotations.schema(annotation) or _from_smolagents({"type": None if kind == "null" else kind})
        if not schema:
            return None
        document = annotations.document(schema | ({"description": notes.description} if notes.description else {}))
        return _as_mcp_sends(document) if delivery is Delivery.MCP else document


def _as_mcp_sends(document: Json) -> Json | None:
    definitions, target, seen = document.get("$defs", {}), document, set()
    while (name := target.get("$ref", "").removeprefix("#/$defs/")) and name not in seen:
        seen.add(name)
        target = definitions[name]
    # What is not known may be content blocks, which are sent as they are.
    if not target.keys() & {"type", "anyOf", "enum"} or target.get("items") == {} or {} in target.get("anyOf", ()):
        return None
    if target.get("type") == "object":
        return document
    inner = {key: part for key, part in document.items() if key != "$defs"}
    wrapper = {"type": "object", "properties": {"result": inner}, "required": ["result"]}
    return wrapper | {"x-fastmcp-wrap-result": True} | ({"$defs": definitions} if definitions else {})


def _from_smolagents(entry: object) -> Json:
    """The schema for an entry of a tool's `inputs`."""
    if not isinstance(entry, dict):
        return {}
    kinds = entry["type"] if isinstance(entry.get("type"), list) else [entry.get("type")]
    schema = {"description": entry["description"]} if isinstance(entry.get("description"), str) else {}
    # Beside a combinator, `type` is only a filler that smolagents insists on.
    if all(kind in _SMOLAGENTS_TYPES for kind in kinds) and not entry.keys() & {"anyOf", "oneOf", "allOf", "$ref"}:
        schema["type"] = [*kinds, "null"] if entry.get("nullable") and "null" not in kinds else entry["type"]
    if isinstance(entry.get("enum"), list):
        schema["enum"] = [*entry["enum"], None] if entry.get("nullable") else entry["enum"]
    return schema

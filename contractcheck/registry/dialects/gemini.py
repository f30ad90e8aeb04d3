"""Gemini's `functionDeclarations`, in camel or snake case, whose schemas are protocol buffers written as JSON."""

from collections.abc import Iterator
from contextlib import suppress

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.dialects.tool_list import each_tool, note_built_in
from contractcheck.registry.schema_reader import Json
from contractcheck.registry.schema_tools import Entry, camel_case, tool_from_schemas
from contractcheck.registry.tool import Tool

_DECLARATIONS = ("functionDeclarations", "function_declarations")
_INPUTS = ("parametersJsonSchema", "parameters_json_schema", "parameters")
_OUTPUTS = ("responseJsonSchema", "response_json_schema", "response")
_BUILT_INS = frozenset(
    """googleSearch googleSearchRetrieval googleMaps codeExecution urlContext computerUse fileSearch retrieval
    enterpriseWebSearch mcpServers""".split()
)
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def _recognises(source: RegistrySource) -> bool:
    return source.has(*_DECLARATIONS) or _is_declaration(source) or _is_built_in(source)


def _is_declaration(source: RegistrySource) -> bool:
    if not source.has("parameters"):
        return source.has(*_INPUTS)
    return source.has(*_INPUTS[:2]) or source.at("parameters").get("type") == "OBJECT"


def _is_built_in(source: RegistrySource) -> bool:
    is_small = bool(source.pointer) and isinstance(source.data, dict) and 0 < len(source.data) <= len(_BUILT_INS)
    return is_small and all(camel_case(str(key)) in _BUILT_INS for key in source.data)


def _read(source: RegistrySource) -> Iterator[Tool]:
    if _is_declaration(source):
        yield from _declared(source)
        return
    for key, value in source.data.items():
        if key in _DECLARATIONS and value is not None:
            yield from each_tool(source.at(key), _declared)
        elif value is not None and camel_case(str(key)) in _BUILT_INS:
            note_built_in(source, key)


def _declared(source: RegistrySource) -> list[Tool]:
    entry = Entry(source, _translate)
    return [tool_from_schemas(entry, entry.first_of(*_INPUTS), entry.first_of(*_OUTPUTS), may_omit_input=True)]


def _translate(node: Json) -> None:
    node.pop("defs", None)  # What `ref` names is read where it stands.
    for key in list(node):
        node["$ref" if key == "ref" else camel_case(str(key))] = node.pop(key)
    if node.get("type") == "type_unspecified":
        del node["type"]
    # A 64-bit integer is written as text, and so is every value of an `enum`.
    with suppress(ValueError, TypeError):
        node.update({key: int(node[key]) for key in _COUNTS if isinstance(node.get(key), str)})
        if node.get("type") == "integer" and "enum" in node:
            node["enum"] = [int(value) if isinstance(value, str) else value for value in node["enum"]]


DIALECT = Dialect("Gemini", _recognises, _read)

"""MCP's `{"tools": [...]}`, with `inputSchema` and an optional `outputSchema`."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool


def _recognises(source: RegistrySource) -> bool:
    return isinstance(source.data, list) or (isinstance(source.data, Mapping) and "tools" in source.data)


def _read(source: RegistrySource) -> Iterator[Tool]:
    entries, pointer = (source.data, "") if isinstance(source.data, list) else (source.data["tools"], "/tools")
    if not isinstance(entries, list):
        raise InputError(f"{source.name}: at {pointer}: expected a list of tools")
    for index, data in enumerate(entries):
        yield _tool(Entry(source.name, f"{pointer}/{index}", data))


def _tool(entry: Entry) -> Tool:
    annotations: dict[str, Any] = entry.optional("annotations", dict, "an object") or {}
    return tool_from_schemas(entry, "inputSchema", "outputSchema", annotations)


DIALECT = Dialect('JSON of the form {"tools": [...]}', _recognises, _read)

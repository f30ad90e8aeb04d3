"""An MCP tool: `inputSchema`, an optional `outputSchema`, and `annotations`."""

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool


def _read(source: RegistrySource) -> list[Tool]:
    return [tool_from_schemas(Entry(source), "inputSchema", "outputSchema")]


DIALECT = Dialect("MCP", lambda source: source.has("inputSchema"), _read)

"""An Anthropic tool: `input_schema`. MCP's Python SDK dumps its tools with the same keys."""

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool


def _read(source: RegistrySource) -> list[Tool]:
    entry = Entry(source)
    return [tool_from_schemas(entry, "input_schema", entry.first_of("output_schema", "outputSchema"))]


DIALECT = Dialect("Anthropic", lambda source: source.has("input_schema"), _read)

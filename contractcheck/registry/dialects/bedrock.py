"""A tool of Bedrock's Converse API: `toolSpec`, with its schema under `inputSchema.json`."""

from collections.abc import Iterator

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_tools import Entry, tool_from_schemas, tool_without_schema
from contractcheck.registry.tool import Tool


def _recognises(source: RegistrySource) -> bool:
    # A `cachePoint` may stand among the tools, and is none. It also stands in lists that are not of tools.
    is_cache_point = source.has("cachePoint") and source.pointer.rpartition("/")[0].rpartition("/")[2] in ("", "tools")
    return source.has("toolSpec", "systemTool") or _is_spec(source) or is_cache_point


def _is_spec(source: RegistrySource) -> bool:
    return source.has("inputSchema") and source.at("inputSchema").has("json")


def _read(source: RegistrySource) -> Iterator[Tool]:
    if source.has("systemTool"):
        yield tool_without_schema(Entry(source.at("systemTool")))
    elif source.has("toolSpec", "inputSchema"):
        spec = source.at("toolSpec") if source.has("toolSpec") else source
        input_key = "inputSchema/json" if _is_spec(spec) else "inputSchema"
        yield tool_from_schemas(Entry(spec), input_key, "outputSchema/json", may_omit_input=True)


# Above MCP, which has the key `inputSchema` too.
DIALECT = Dialect("Bedrock", _recognises, _read, rank=1)

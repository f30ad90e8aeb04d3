"""A tool of OpenAI's Responses API: a function with `parameters`, a custom tool, or a namespace of them.

The older `functions` of a chat request have the same form, without the `type`.
"""

from collections.abc import Iterator

from contractcheck.registry.dialects import Dialect, RegistrySource, tools_in
from contractcheck.registry.registry import under
from contractcheck.registry.schema_tools import Entry, tool_from_schemas, tool_without_schema
from contractcheck.registry.tool import Tool


def function_tool(source: RegistrySource) -> Tool:
    entry = Entry(source)
    return tool_from_schemas(entry, "parameters", entry.first_of("output_schema", "outputSchema"), may_omit_input=True)


def custom_tool(source: RegistrySource) -> Tool:
    """It takes free text, and each host has its own way to pass that."""
    return tool_without_schema(Entry(source))


def _recognises(source: RegistrySource) -> bool:
    if source.has("tools"):
        return source.get("type") == "namespace" or bool(_loaded_later(source))
    is_call = source.has("arguments", "function")
    return not is_call and (
        source.get("type") in ("function", "custom") or (source.has("name") and source.has("parameters"))
    )


def _read(source: RegistrySource) -> Iterator[Tool]:
    if not source.has("tools"):
        yield custom_tool(source) if source.get("type") == "custom" else function_tool(source)
    elif source.get("type") == "namespace":
        namespace = Entry(source).name
        yield from (under(namespace, tool) for tool in tools_in(source.at("tools")))
    else:
        yield from _of_request(source)


def _loaded_later(request: RegistrySource) -> list[RegistrySource]:
    """The lists of tools that a request's `input` adds to its `tools`, such as the results of a tool search."""
    items = request.get("input")
    found = enumerate(items if isinstance(items, list) else [])
    return [
        request.at("input").at(at).at("tools") for at, item in found if isinstance(item, dict) and item.get("tools")
    ]


def _of_request(request: RegistrySource) -> Iterator[Tool]:
    """A search finds tools that are declared already, and those are no duplicates."""
    declared: set[str] = set()
    for source in [request.at("tools"), *_loaded_later(request)]:
        tools = [tool for tool in tools_in(source) if tool.name not in declared]
        declared.update(tool.name for tool in tools)
        yield from tools


# Below the dialects that give `parameters` a schema language of their own.
DIALECT = Dialect("OpenAI", _recognises, _read, rank=-1)

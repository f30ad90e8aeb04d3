"""The functions of Bedrock Agents, alone or in their action group. `parameters` maps each name to its details."""

from collections.abc import Iterator
from dataclasses import replace

from contractcheck.registry.dialects import Dialect, RegistrySource, tools_in
from contractcheck.registry.dialects.tool_list import each_tool
from contractcheck.registry.registry import under
from contractcheck.registry.schema_reader import Json
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.sources import values_in
from contractcheck.registry.tool import Tool


def _recognises(source: RegistrySource) -> bool:
    return source.has("functionSchema", "actionGroupName") or _is_function(source)


def _is_function(source: RegistrySource) -> bool:
    if not source.has("name"):
        return False
    details = source.get("parameters")
    if not isinstance(details, dict) or details.keys() <= {"additionalProperties"}:
        return source.has("requireConfirmation")
    # JSON Schema has text under `type`, and under `properties` no `type` that is text.
    typed = [isinstance(each, dict) and isinstance(each.get("type"), str) for each in details.values()]
    return all(typed) or (any(typed) and details.keys().isdisjoint({"type", "properties", "$ref"}))


def _read(source: RegistrySource) -> Iterator[Tool]:
    if not source.has("functionSchema", "actionGroupName"):
        yield from _function(source)
        return
    group = source.get("actionGroupName")
    yield from (under(group, tool) if isinstance(group, str) else tool for tool in _of_group(source))


def _of_group(group: RegistrySource) -> Iterator[Tool]:
    if group.has("functionSchema") and group.at("functionSchema").has("functions"):
        yield from each_tool(group.at("functionSchema").at("functions"), _function)
    elif group.has("apiSchema") and isinstance(text := group.at("apiSchema").get("payload"), str):
        payload = group.at("apiSchema").at("payload")
        for document in values_in(text, payload.place):
            yield from tools_in(replace(payload, name=payload.place, data=document, pointer=""))
    else:
        group.note("left-out", "this action group is left out: its functions are not in this file")


def _function(source: RegistrySource) -> list[Tool]:
    details = Entry(source).data.get("parameters") or {}
    if isinstance(details, dict):
        required = [name for name, each in details.items() if isinstance(each, dict) and each.get("required") is True]
        details = {"type": "object", "properties": details, "required": required}
    entry = Entry(replace(source, data={**source.data, "parameters": details}), _translate)
    return [tool_from_schemas(entry, "parameters", "outputSchema")]


def _translate(node: Json) -> None:
    if isinstance(node.get("required"), bool):
        del node["required"]


DIALECT = Dialect("Bedrock", _recognises, _read)

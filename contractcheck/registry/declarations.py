"""Gathers a registry's declared contracts, and refuses those that name a tool or a field that is not there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.registry.contracts import (
    FROM_TASK,
    KEYWORD,
    Contract,
    Returns,
    ValueContract,
    parse_path,
    read_value_contract,
)
from contractcheck.registry.registry import Registry
from contractcheck.registry.schema_faults import schema_faults
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import Path, descendants, dotted, has_path
from contractcheck.shapes.schema import Schema

_WRAP_MARK = "x-fastmcp-wrap-result"
_COMBINATORS = ("anyOf", "oneOf", "allOf", "not", "if")


def contracts_in_schema(schema: Schema | None, place: str) -> dict[Path, ValueContract]:
    if schema is None or not schema.document.has_contracts:
        return {}
    places = [((), schema), *descendants(schema.shapes, depth=8, most=5000)]
    return {
        path: read_value_contract(data, f"{place}{dotted(path)}/{KEYWORD}")
        for path, slot in places
        if isinstance(slot, Schema)
        for data in slot.values_of(KEYWORD)
    }


def with_overlay(tools: Sequence[Tool], overlay: Mapping[str, Contract]) -> list[Tool]:
    known = {tool.name for tool in tools}
    for name, contract in overlay.items():
        # A server may drop a tool, and what was merely learned of it is no reason to stop.
        if name not in known and not contract.is_only_learned:
            raise InputError(f"{contract.written_at}: the registry has no such tool{did_you_mean(name, known)}")
    amended = (
        replace(tool, contract=tool.contract.amended(overlay[tool.name])) if tool.name in overlay else tool
        for tool in tools
    )
    return [with_returns(tool, tool.contract.returns) if tool.contract.returns else tool for tool in amended]


def with_returns(tool: Tool, returns: Returns) -> Tool:
    """A confirmed shape takes the place of the declared one. Any other counts only where that is vague."""
    place = f"{tool.contract.written_at}/returns/schema"
    written = Schema.of(returns.schema)
    for pointer, cause in schema_faults(written.document):
        raise InputError(f"{place}{pointer}: {cause}")
    contract = replace(tool.contract, returns=returns)
    if not returns.confirmed:
        return replace(tool, contract=contract, learned=_as_received(tool, returns) if tool.has_vague_output else None)
    contract = Contract(outputs=contracts_in_schema(written, place)).amended(contract)
    return replace(tool, contract=contract, output=_as_received(tool, returns))


def _as_received(tool: Tool, returns: Returns) -> Schema:
    root = _open_where_only_null(returns.schema)
    if tool.output and tool.output.values_of(_WRAP_MARK):
        root = root | {_WRAP_MARK: True}
    if not returns.maybe_text:
        return Schema.of(root)
    definitions = {key: root[key] for key in ("$defs", "definitions") if key in root}
    return Schema.of({"anyOf": [root, {"type": "string", "contentSchema": root}], **definitions})


def _open_where_only_null(node: Any, is_combined: bool = False) -> Any:
    """A place where only `null` was ever seen says nothing of what it holds at other times."""
    if isinstance(node, list):
        return [_open_where_only_null(part, is_combined) for part in node]
    if not isinstance(node, dict):
        return node
    if node == {"type": "null"} and not is_combined:
        return {}
    return {key: _open_where_only_null(part, key in _COMBINATORS) for key, part in node.items()}


def producer_of(registry: Registry, source: str) -> tuple[Tool, Path] | None:
    """`list_orders.orders[].id` as a tool and a path. Tool names may hold dots, so the longest one wins."""
    for end in reversed([at for at, character in enumerate(source + ".") if character in ".["]):
        if tool := registry.get(source[:end]):
            return tool, parse_path(source[end:])
    return None


def check_contracts(registry: Registry) -> None:
    for tool in registry:
        for fault in _faults(registry, tool):
            raise InputError(f"{tool.contract.written_at}: {fault}")


def _faults(registry: Registry, tool: Tool) -> Iterator[str]:
    contract = tool.contract
    for name in contract.requires:
        if registry.get(name) in (None, tool):
            advice = did_you_mean(name, [each.name for each in registry])
            yield f"`requires` names `{name}`, which is no other tool{advice}"
    for path, value in contract.parameters.items():
        if not path or (tool.lists_parameters and not has_path(tool.input.shapes, path)):
            yield f"`{tool.name}` has no parameter `{dotted(path).lstrip('.')}`"
        for source in value.sources:
            producer = producer_of(registry, source)
            if source != FROM_TASK and producer is None:
                yield f"`from` names `{source}`, which starts with no tool's name"
            elif producer and producer[0].output and not has_path(producer[0].output.shapes, producer[1]):
                yield f"`from` names `{source}`, which `{producer[0].name}` does not return"
    for path in contract.outputs:
        if tool.output and not has_path(tool.output.shapes, path):
            yield f"`{tool.name}` does not return `{dotted(path).lstrip('.')}`"

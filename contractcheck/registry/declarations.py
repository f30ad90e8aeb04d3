"""Gathers a registry's declared contracts, and refuses those that name a tool or a field that is not there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from contractcheck.errors import InputError
from contractcheck.registry.contracts import (
    FROM_TASK,
    KEYWORD,
    Contract,
    ValueContract,
    parse_path,
    read_value_contract,
)
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import Path, descendants, dotted, has_path
from contractcheck.shapes.schema import Schema
from contractcheck.words import closest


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
    known = [tool.name for tool in tools]
    for name, contract in overlay.items():
        if name not in known:
            raise InputError(f"{contract.written_at}: the registry has no such tool{_suggestion(name, known)}")
    return [
        replace(tool, contract=tool.contract.amended(overlay[tool.name])) if tool.name in overlay else tool
        for tool in tools
    ]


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
            advice = _suggestion(name, [each.name for each in registry])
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


def _suggestion(name: str, known: list[str]) -> str:
    near = closest(name, known)
    return f"; did you mean `{near}`?" if near and near != name else ""

"""Gathers a registry's declared contracts, and refuses those that name a tool or a field that is not there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.registry.clauses import OUTPUTS, PARAMETERS, RELATIONS, Clause
from contractcheck.registry.contracts import (
    FROM_TASK,
    KEYWORD,
    Contract,
    Returns,
    ValueContract,
    parse_path,
    read_value_contract,
)
from contractcheck.registry.paging import PAGING_PLACES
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
        # A server may drop a tool, and what was merely inferred of it is no reason to stop.
        if name not in known and not contract.is_unconfirmed:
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
        return replace(tool, contract=contract, learned=beside_declared(tool, returns))
    contract = Contract(outputs=contracts_in_schema(written, place)).amended(contract)
    return replace(tool, contract=contract, output=_as_received(tool, returns))


def beside_declared(tool: Tool, returns: Returns) -> Schema | None:
    """An unconfirmed shape where the declared one is vague; otherwise only what it says is inside the texts."""
    if tool.has_vague_output:
        return _as_received(tool, returns)
    contents = contents_in(tool, returns.schema)
    return Schema.of(with_contents(tool, contents)) if contents else None


def contents_in(tool: Tool, schema: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """By the tool's text fields: what a schema of its whole result says that they hold."""
    nodes = {name: schema.get("properties", {}).get(name) for name in tool.text_fields}
    return {
        name: {key: node[key] for key in ("contentSchema", "contentMediaType") if key in node}
        for name, node in nodes.items()
        if isinstance(node, dict) and "contentSchema" in node
    }


def with_contents(tool: Tool, contents: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    root: dict[str, Any] = tool.as_json()["outputSchema"]
    fields = root["properties"]
    return root | {"properties": fields | {name: {**fields[name], **content} for name, content in contents.items()}}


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
        for fault in contract_faults(registry, tool, tool.contract.all_clauses() if tool.contract.written_at else ()):
            raise InputError(f"{tool.contract.written_at}: {fault}")


def contract_faults(registry: Registry, tool: Tool, clauses: Iterable[Clause], strictly: bool = False) -> Iterator[str]:
    """A server may change under what was inferred of it, so only `strictly` is that validated too."""
    for clause in clauses:
        if strictly or clause.basis.is_declared or clause.key == "returns":
            yield from _misplaced(tool, clause)
            yield from _unknown_names(registry, tool, clause) if clause.value is not None else ()


def _misplaced(tool: Tool, clause: Clause) -> Iterator[str]:
    path = clause.path
    if clause.side == PARAMETERS:
        is_variadic = len(path) == 1 and any(each.name == path[0] for each in tool.parameters)
        if not path or (tool.lists_parameters and not is_variadic and not has_path(tool.input.shapes, path)):
            yield f"`{tool.name}` has no parameter `{clause.subject}`"
        elif clause.key in RELATIONS and len(path) > 1:
            yield f"`{clause.key}` is for a whole parameter, and not for `{clause.subject}`"
    elif clause.side == OUTPUTS and tool.output and not has_path(tool.output.shapes, path):
        yield f"`{tool.name}` does not return `{clause.subject}`"


def _unknown_names(registry: Registry, tool: Tool, clause: Clause) -> Iterator[str]:
    key, parameters = clause.key, [each.name for each in tool.parameters]
    if key == "returns":
        yield from (
            f"`returns/schema{at}`: {cause}" for at, cause in schema_faults(Schema.of(clause.value["schema"]).document)
        )
    elif key == "paging":
        yield from paging_faults(tool, clause.value)
    for name in clause.listed:
        if key == "requires" and registry.get(name) in (None, tool):
            yield f"`requires` names `{name}`, which is no other tool{did_you_mean(name, [t.name for t in registry])}"
        elif key == "from" and name != FROM_TASK:
            if (producer := producer_of(registry, name)) is None:
                yield f"`from` names `{name}`, which starts with no tool's name"
            elif producer[0].output and not has_path(producer[0].output.shapes, producer[1]):
                yield f"`from` names `{name}`, which `{producer[0].name}` does not return"
        elif key in RELATIONS and (name not in parameters or (clause.side, clause.path) == (PARAMETERS, (name,))):
            yield f"`{key}` names `{name}`, which is no other parameter{did_you_mean(name, parameters)}"
        elif key == "format":
            from contractcheck.english.formats import FORMAT_NAMES, format_named

            if format_named(name) is None:
                yield f"`{name}` is no format; write a template such as `YYYY-MM-DD HH:MM`, {names(FORMAT_NAMES, 'or')}"


def paging_faults(tool: Tool, paging: Mapping[str, Any]) -> Iterator[str]:
    if ("position" in paging) == (paging["kind"] == "limit"):
        yield "`paging` has a `position` for every kind but `limit`"
    for key, name in paging.items():
        if key in ("position", "size") and name not in tool.by_keyword:
            yield f"`paging` names `{name}`, which is no parameter{did_you_mean(name, tool.by_keyword)}"
        elif key in PAGING_PLACES and tool.output and not has_path(tool.output.shapes, parse_path(name)):
            yield f"`paging` names `{name}`, which `{tool.name}` does not return"

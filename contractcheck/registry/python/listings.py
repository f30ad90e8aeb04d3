"""Tools that source declares by a schema: MCP's `Tool(inputSchema=...)`, and those of the Claude Agent SDK."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from contractcheck.english.words import shortened
from contractcheck.registry.annotations import Annotations
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.python.classes import View
from contractcheck.registry.python.fields import Json
from contractcheck.registry.python.literals import Literals, Unread
from contractcheck.registry.python.module import ParsedModule, keywords_of
from contractcheck.registry.python.notes import Notes
from contractcheck.registry.schema_faults import SCHEMA_LISTS, SCHEMA_MAPS
from contractcheck.registry.schema_tools import Entry, camel_case, tool_from_schemas
from contractcheck.registry.tool import Tool
from contractcheck.shapes.validation import OPAQUE

_SCHEMA_KEYS = ("inputSchema", "input_schema")
_SDK_ORDER = ("name", "description", "input_schema")
_REMARKS = ("description", "title", "default", "examples")
_UNREAD = {OPAQUE: "its schema is only known at run time"}


@dataclass(frozen=True)
class Listing:
    node: ast.expr
    # By MCP's names for them.
    parts: dict[str, ast.expr]
    is_agent_sdk: bool = False


def listing_at(module: ParsedModule, node: ast.AST) -> Listing | None:
    if not isinstance(node, ast.Call) or isinstance(node.func, ast.Call):
        return None
    maker, options = module.name(node), keywords_of(node)
    if maker in ("tool", "SdkMcpTool"):
        options = dict(zip(_SDK_ORDER, node.args, strict=False)) | options
        if options.keys() >= {*_SDK_ORDER} and not isinstance(options["input_schema"], ast.Constant):
            return Listing(node, {camel_case(key): part for key, part in options.items()}, is_agent_sdk=True)
    is_spread = any(each.arg is None for each in node.keywords)
    is_mcp = "mcp" in module.imports.get(getattr(getattr(node.func, "value", node.func), "id", ""), "")
    if maker == "Tool" and (not options.keys().isdisjoint(_SCHEMA_KEYS) or (is_spread and is_mcp)):
        return Listing(node, {camel_case(key): part for key, part in options.items()})
    return None


def listing_in(display: ast.Dict) -> Listing | None:
    """A tool that is written as the dict that goes over the wire."""
    parts = {camel_case(key): part for key, part in keywords_of(display).items()}
    return Listing(display, parts) if parts.keys() >= {"name", "inputSchema"} else None


class Listings:
    def __init__(self, module: ParsedModule, source: RegistrySource, notes: Notes, literals: Literals) -> None:
        self._module, self._source, self._notes = module, source, notes
        self._literals = literals

    def tools(self, listings: list[Listing]) -> Iterator[Tool]:
        seen: dict[str, Json] = {}
        for listing in listings:
            given = listing.parts.get("name")
            if not isinstance(name := given and self._literals.value(given), str) or not name.strip():
                self._notes.left_out(listing.node, "this tool is left out: its name is only known at run time")
            elif seen.get(name) != (data := self._entry(listing, name)):  # Two branches may list the same.
                seen[name] = data
                source = replace(self._source, name=self._notes.place(listing.node), data=data, python=None)
                yield tool_from_schemas(Entry(source), "inputSchema", "outputSchema")

    def _entry(self, listing: Listing, name: str) -> Json:
        parts, unread = listing.parts, list[ast.expr]()
        entry: Json = {"name": name, "inputSchema": _UNREAD}
        if "description" in parts and isinstance(text := self._literals.value(parts["description"]), str):
            entry["description"] = text
        if "annotations" in parts:
            hints = keywords_of(self._literals.followed(parts["annotations"]))
            values = {key: self._literals.value(part) for key, part in hints.items()}
            entry["annotations"] = {key: value for key, value in values.items() if isinstance(value, bool | str)}
        if "inputSchema" not in parts:
            unread.append(listing.node)
        elif listing.is_agent_sdk:
            entry["inputSchema"] = self._agent_sdk_schema(parts["inputSchema"], unread)
        else:
            entry["inputSchema"] = self._schema(parts["inputSchema"], unread, is_input=True)
        if "outputSchema" in parts:
            entry["outputSchema"] = self._schema(parts["outputSchema"], unread, is_input=False)
        for node in unread:
            cause = f"`{shortened(ast.unparse(node), 60)}` is only known at run time, so what it describes is unknown"
            self._notes.left_out(node, f"tool `{name}`: {cause}", name)
        return entry

    def _schema(self, given: ast.expr, unread: list[ast.expr], is_input: bool) -> Any:
        match self._literals.followed(given):
            case ast.Call(func=ast.Attribute(value=model, attr="model_json_schema" | "schema"), args=[], keywords=[]):
                annotations = Annotations(self._module, View(is_input, is_json=True))
                if (document := _of_class(annotations, model)) is not None:
                    return document
        return _readable(self._literals.value(given), unread)

    def _agent_sdk_schema(self, given: ast.expr, unread: list[ast.expr]) -> Any:
        """JSON Schema if it has `type` and `properties`; else a dict of types, all required, or a TypedDict."""
        annotations = Annotations(self._module, View(is_input=True, is_json=True))
        node, value = self._literals.followed(given), self._literals.value(given)
        if isinstance(value, dict) and not is_json_schema(value):
            types = {key: annotations.schema(p.node) if isinstance(p, Unread) else {} for key, p in value.items()}
            named = {key: schema or _UNREAD for key, schema in types.items() if isinstance(key, str)}
            unread += (key.node for key in types if isinstance(key, Unread))
            root = {"type": "object", "properties": named, "required": list(named)}
            return annotations.document(root | ({} if len(named) == len(types) else _UNREAD))
        # The SDK reads no other class: it publishes no parameters, and passes on whatever comes.
        own = self._module.classes.get(self._module.name(node))
        is_typed_dict = self._module.lineage(own)[1] == {"TypedDict"} if own else self._module.name(node) == "TypedDict"
        if is_typed_dict and (document := _of_class(annotations, node)) is not None:
            return document
        return self._schema(given, unread, is_input=True)


def is_json_schema(given: dict[Any, Any]) -> bool:
    """The Claude Agent SDK's own test."""
    return isinstance(given.get("type"), str) and "properties" in given


def _of_class(annotations: Annotations, name: ast.expr) -> Json | None:
    document = annotations.document(annotations.schema(name))
    own = document.get("$defs", {}).get(document.get("$ref", "").rpartition("/")[2], document)
    return document if "properties" in own else None


def _readable(schema: Any, unread: list[ast.expr]) -> Any:
    """The schema, in which each node that has an unread part is unknown."""
    if isinstance(schema, Unread):
        unread.append(schema.node)
        return _UNREAD
    if not isinstance(schema, dict):
        return schema
    node: Json = {}
    own: list[ast.expr] = []
    for key, value in schema.items():
        if isinstance(key, Unread):
            own.append(key.node)
        elif key in SCHEMA_MAPS and isinstance(value, dict):
            own += (name.node for name in value if isinstance(name, Unread))
            node[key] = {name: _readable(part, unread) for name, part in value.items() if isinstance(name, str)}
        elif key in SCHEMA_LISTS and isinstance(value, list):
            node[key] = [_readable(part, unread) for part in value]
        elif key in ("items", "additionalProperties") and not isinstance(value, list):
            node[key] = _readable(value, unread)
        elif missing := list(_unread_in(value)):
            own += () if key in _REMARKS else missing[:1]
        else:
            node[key] = value
    unread += own
    return node | _UNREAD if own else node


def _unread_in(value: object) -> Iterator[ast.expr]:
    if isinstance(value, Unread):
        yield value.node
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _unread_in(part)

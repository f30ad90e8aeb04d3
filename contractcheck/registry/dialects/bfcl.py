"""The Berkeley Function Calling Leaderboard's functions: Python's and Java's type names, and a `response`."""

import re

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_reader import Json
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool

_TYPES = {
    **dict.fromkeys(("dict", "hashmap", "hashtable"), "object"),
    **dict.fromkeys(("list", "tuple", "arraylist", "queue", "stack"), "array"),
    **dict.fromkeys(("int", "long", "short", "byte", "bigint"), "integer"),
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(("str", "char"), "string"),
    "bool": "boolean",
}
_CHOICES = re.compile(r"\[Enum\]: *+(?:\[(.*)\]|(.*))")


def _recognises(source: RegistrySource) -> bool:
    if not source.has("parameters"):
        return False
    kind = source.at("parameters").get("type")
    return kind == "dict" or (kind == "object" and isinstance(source.get("response"), dict))


def _read(source: RegistrySource) -> list[Tool]:
    return [tool_from_schemas(Entry(source, _translate), "parameters", "response")]


def _translate(node: Json) -> None:
    if not isinstance(node.get("type"), str):
        return
    name = node.pop("type")
    if name not in ("any", ""):
        node["type"] = _TYPES.get(name, name)
    if node.get("default") == "None":
        node["nullable"] = True
    if node.get("type") == "string" and (listed := _CHOICES.search(str(node.get("description"))[:10_000])):
        node.setdefault("enum", [choice.strip(" \"'.") for choice in (listed[1] or listed[2] or "").split(",")])


DIALECT = Dialect("BFCL", _recognises, _read)

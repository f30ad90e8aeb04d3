"""Finds what makes a schema unusable.

The meta-schema is not used: it refuses harmless habits of real registries (draft 4 bounds, `required: true`),
differs by draft, and costs milliseconds a tool. Only the keywords that the analysis reads are validated.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from contractcheck.english.words import names, shortened
from contractcheck.forms import did_you_mean
from contractcheck.registry.contracts import KEYWORD
from contractcheck.shapes.document import Document
from contractcheck.shapes.shape import literal_text

TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
ONE_SCHEMA = (
    *("additionalProperties", "unevaluatedProperties", "additionalItems", "propertyNames", "contains"),
    *("not", "if", "then", "else", "contentSchema", "unevaluatedItems", "x-python-keys"),
)
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < float("inf")


def _is_name_list(value: object) -> bool:
    return isinstance(value, bool) or (isinstance(value, list) and all(isinstance(name, str) for name in value))


_FORMS: dict[str, tuple[str, Callable[[object], bool]]] = {
    "required": ("a list of names", _is_name_list),
    **dict.fromkeys(("enum", *SCHEMA_LISTS), ("a list", lambda value: isinstance(value, list))),
    **dict.fromkeys(SCHEMA_MAPS, ("an object", lambda value: isinstance(value, dict))),
    **dict.fromkeys(("$ref", "pattern", "format"), ("text", lambda value: isinstance(value, str))),
    **dict.fromkeys(("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"), ("a number", _is_number)),
}


def json_pointer(steps: Iterable[object]) -> str:
    return "".join("/" + shortened(str(step), 200).replace("~", "~0").replace("/", "~1") for step in steps)


def schema_faults(document: Document) -> Iterator[tuple[str, str]]:
    """Each fault as a JSON pointer and a cause."""
    pending: list[tuple[str, object]] = [("", document.root)]
    seen: set[int] = set()
    while pending:
        pointer, node = pending.pop()
        if isinstance(node, bool) or id(node) in seen:
            continue
        if not isinstance(node, dict):
            yield pointer, f"expected a schema, found {literal_text(node)}"
            continue
        seen.add(id(node))
        document.has_contracts |= KEYWORD in node
        if faults := list(own_faults(node)):
            yield from ((f"{pointer}/{keyword}", cause) for keyword, cause in faults)
            continue
        if node.get("$ref", "").startswith("#"):
            if (target := document.resolve(node["$ref"])) is None:
                yield f"{pointer}/$ref", f"`{node['$ref']}` points at nothing"
            else:
                pending.append((node["$ref"][1:], target))
        pending += reversed([(f"{pointer}/{step}", child) for step, child in _children(node)])


def own_faults(node: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for keyword, value in node.items():
        if keyword in _FORMS and not _FORMS[keyword][1](value):
            yield keyword, f"expected {_FORMS[keyword][0]}, found {literal_text(value)}"
    declared = node.get("type", [])
    for name in declared if isinstance(declared, list) else [declared]:
        if name not in TYPES:
            advice = did_you_mean(str(name), TYPES, f"the types are {names(TYPES)}")
            yield "type", f"{literal_text(name)} is no JSON Schema type{advice}"


def _children(node: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for keyword, value in node.items():
        if keyword in SCHEMA_MAPS:
            for name, child in value.items():
                yield f"{keyword}{json_pointer([name])}", child
        elif keyword in SCHEMA_LISTS or (keyword == "items" and isinstance(value, list)):
            yield from ((f"{keyword}/{index}", child) for index, child in enumerate(value))
        elif keyword in ONE_SCHEMA or keyword == "items":
            yield keyword, value

"""What OpenAPI adds to JSON Schema. A request and a response read one schema differently."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contractcheck.registry.limits import Budget
from contractcheck.registry.references import Targets
from contractcheck.registry.schema_faults import json_pointer
from contractcheck.registry.schema_reader import Json

_COMBINATORS = ("allOf", "anyOf", "oneOf")
_MOST_PARTS = 64
_MOST_SUBTYPES = 16
# Marks a `$ref` that means a parent's own fields, and not the parent or any of its subtypes.
_EXACT = "x-contractcheck-exact"


class Direction:
    """Translates the nodes of requests, or those of responses."""

    def __init__(self, targets: Targets, budget: Budget, is_request: bool) -> None:
        self._targets, self._budget, self._is_request = targets, budget, is_request
        self._withholds = "readOnly" if is_request else "writeOnly"
        self._withheld: dict[int, set[str]] = {}

    def translate(self, node: Json) -> None:
        if node.pop("x-nullable", None) is True:
            node["nullable"] = True
        if node.get("type") == "file" or node.get("format") == "binary":
            node.pop("type", None)  # Hosts take a path, bytes or an open file.
        if "discriminator" in node and ("properties" in node or _is_parent(node)):
            node.setdefault("additionalProperties", True)  # It stands for its subtypes, which have more fields.
        if not node.keys().isdisjoint(("required", "properties", "allOf")):
            fields = (part["properties"] for part in self._parts(node) if isinstance(part.get("properties"), dict))
            if withheld := {name for each in fields for name in self._withheld_among(each)}:
                self._relax(node, withheld, ())
        if not self._is_request:
            self._add_subtypes(node)

    def _parts(self, node: object, keywords: tuple[str, ...] = ("allOf",)) -> Iterator[Json]:
        """The node, and those that its `$ref` and these combinators bring in."""
        found = [node] if isinstance(node, dict) else []
        for part in found:
            yield part
            inner = [self._target(part), *(each for key in keywords for each in _listed(part, key))]
            for each in inner[:_MOST_PARTS]:
                if isinstance(each, dict) and len(found) < _MOST_PARTS and not any(each is seen for seen in found):
                    found.append(each)

    def _target(self, node: Json) -> Any:
        return self._targets.find(node["$ref"]) if isinstance(node.get("$ref"), str) else None

    def _withheld_among(self, fields: Json) -> set[str]:
        """The fields that are never sent in this direction."""
        if id(fields) not in self._withheld:
            self._withheld[id(fields)] = {
                name
                for name, field in fields.items()
                if any(part.get(self._withholds) is True for part in self._parts(field, _COMBINATORS))
            }
        return self._withheld[id(fields)]

    def _relax(self, node: Json, withheld: set[str], above: tuple[int, ...]) -> None:
        """Take the names out of each `required`. A named schema that has one is shared, so it is copied in."""

        def relaxed(part: Any) -> Any:
            demanded = (name for each in self._parts(part, _COMBINATORS) for name in _listed(each, "required"))
            if id(part) in above or withheld.isdisjoint(map(str, demanded)):
                return part
            self._budget.spend(1)
            self._relax(copy := dict(part), withheld, (*above, id(part)))
            return copy

        if isinstance(node.get("required"), list):
            node["required"] = [name for name in node["required"] if str(name) not in withheld]
        node.update({key: list(map(relaxed, node[key])) for key in _COMBINATORS if _listed(node, key)})
        if (copy := relaxed(target := self._target(node))) is not target:
            del node["$ref"]
            node["allOf"] = [*_listed(node, "allOf"), copy]

    def _add_subtypes(self, node: Json) -> None:
        if _listed(node, "allOf"):
            node["allOf"] = [
                each | {_EXACT: True} if isinstance(each, dict) and "$ref" in each else each for each in node["allOf"]
            ]
        if node.pop(_EXACT, False) or "anyOf" in node or "$ref" not in node:
            return
        if 0 < len(subtypes := self._subtypes.get(id(self._target(node)), [])) <= _MOST_SUBTYPES:
            node["anyOf"] = [{"$ref": each, _EXACT: True} for each in (node.pop("$ref"), *subtypes)]

    @cached_property
    def _subtypes(self) -> dict[int, list[str]]:
        """For each schema that has a discriminator, references to the named schemas that extend it."""
        found: dict[int, list[str]] = {}
        for home in ("#/components/schemas", "#/definitions"):
            named = self._targets.find(home)
            for name, schema in named.items() if isinstance(named, dict) else ():
                for parent in list(self._parts(schema))[1:]:
                    if any(map(_is_parent, [parent, *_listed(parent, "allOf")])):
                        found.setdefault(id(parent), []).append(home + json_pointer([name]))
        return found


def _is_parent(node: object) -> bool:
    """Whether it has a discriminator, and does not list its subtypes as alternatives."""
    return isinstance(node, dict) and "discriminator" in node and "oneOf" not in node and "anyOf" not in node


def _listed(node: Json, key: str) -> list[Any]:
    return node[key] if isinstance(node.get(key), list) else []

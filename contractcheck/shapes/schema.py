"""Turns JSON Schema into shapes, one level at a time."""

import re
from collections.abc import Hashable, Iterator
from itertools import product
from typing import Any

from contractcheck.english.descriptions import HOLDS_JSON, MENTIONS_CONTAINER
from contractcheck.lazy import lazy
from contractcheck.shapes.document import Document
from contractcheck.shapes.shape import (
    BOOL,
    INT,
    NONE,
    NUMBER,
    Array,
    Const,
    Known,
    PythonText,
    Record,
    Scalar,
    Shape,
    Shapes,
    Slot,
    Unknown,
    literal_text,
)
from contractcheck.shapes.validation import OPAQUE, Node, mentions

MAX_VARIANTS = 64
MAX_EXPANSIONS = 2000

# Nodes that all apply to one value, with their `$ref`s and combinators already followed.
Variant = tuple[dict[str, Any], ...]

_JSON_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
_SIMPLE_TYPES: dict[str, Shape] = {"integer": INT, "number": NUMBER, "boolean": BOOL, "null": NONE}
_SEQUENCE_CLASSES: dict[str, type] = {"tuple": tuple, "set": set}
_UNDECLARED = Known((Unknown("the schema does not say what it holds"),))
_UNDECLARED_CONTAINER = Known((Record(rest=_UNDECLARED), Array(rest=_UNDECLARED)))


_KNOWN_DIALECTS = re.compile(r"json-schema\.org|openapis\.org")


class _Opaque(Exception):
    """The schema cannot be turned into shapes."""


class Schema:
    """One place in a schema document. All of `nodes` apply to the value there."""

    def __init__(self, document: Document, nodes: tuple[Node, ...], prose: str = "") -> None:
        self.document = document
        self.nodes = nodes
        self._prose = prose
        # What `fit` has found for values that it need not look into.
        self.known_fits: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self.document, self.nodes, self._prose)

    @classmethod
    def of(cls, root: Node, prose: str = "") -> "Schema":
        """The root of a document. `prose` is what is said about the value outside the schema."""
        return cls(Document(root), (root,), prose)

    def below(self, *nodes: Node) -> "Schema":
        # Shared by identity, so a recursive `$ref` comes back to the same object.
        key = tuple(dict.fromkeys(map(id, nodes)))
        if key not in self.document.places:
            self.document.places.setdefault(key, Schema(self.document, nodes))
        return self.document.places[key]  # type: ignore[no-any-return]

    @lazy
    def variants(self) -> tuple[Variant, ...]:
        """The alternatives that the schema allows. One empty variant allows anything."""
        budget = iter(range(MAX_EXPANSIONS))
        try:
            return tuple(self._conjoin([self._expand(node, (), budget) for node in self.nodes]))
        except (_Opaque, RecursionError) as error:
            return (({OPAQUE: str(error) if isinstance(error, _Opaque) else "its schema nests too deeply"},),)

    @lazy
    def shapes(self) -> Shapes:
        found = dict.fromkeys(shape for variant in self.variants for shape in self.shapes_of(variant))
        if self.values_of(OPAQUE) and any(isinstance(shape, Unknown) for shape in found):
            # The alternative that is not understood may have other fields than these.
            return tuple(shape for shape in found if not isinstance(shape, Record))
        return tuple(found) or (Unknown("the schema allows no value"),)

    @lazy
    def description(self) -> str:
        return " ".join(dict.fromkeys(text for text in self.values_of("description") if isinstance(text, str)))

    def values_of(self, keyword: str) -> list[Any]:
        """What any alternative says for `keyword`."""
        return self._by_keyword.get(keyword, [])

    @lazy
    def _by_keyword(self) -> dict[str, list[Any]]:
        said: dict[str, list[Any]] = {}
        for keyword, value in (pair for variant in self.variants for node in variant for pair in node.items()):
            said.setdefault(keyword, []).append(value)
        return said

    def shapes_of(self, variant: Variant) -> Shapes:
        key = (self._prose, *map(id, variant))
        if key not in self.document.shapes:
            self.document.shapes.setdefault(key, tuple(self._build(variant)))
        return self.document.shapes[key]

    def _expand(self, node: Node, path: tuple[int, ...], budget: Iterator[int]) -> list[Variant]:
        if next(budget, None) is None:
            raise _Opaque("its schema has too many parts")
        if not isinstance(node, dict):
            return [] if node is False else [()]
        if reason := "its schema is a `$ref` to itself" if id(node) in path else self._beyond_us(node):
            raise _Opaque(reason)
        path = (*path, id(node))
        factors: list[list[Variant]] = [[(node,)]]
        if "$ref" in node:
            target = self.document.resolve(node["$ref"])
            if target is None:
                raise _Opaque(f"its schema is at {literal_text(node['$ref'])}, which is never fetched")
            factors.append(self._expand(target, path, budget))
        factors += [self._expand(part, path, budget) for part in node.get("allOf", ())]
        for keyword in ("anyOf", "oneOf"):
            if keyword in node:
                factors.append([variant for part in node[keyword] for variant in self._expand(part, path, budget)])
        if "if" in node:
            factors.append(
                [v for branch in ("then", "else") for v in self._expand(node.get(branch, True), path, budget)]
            )
        variants = self._conjoin(factors)
        return [*variants, (_NULL,)] if node.get("nullable") is True else variants

    def _beyond_us(self, node: dict[str, Any]) -> str | None:
        if keyword := next((each for each in ("$dynamicRef", "$recursiveRef") if each in node), None):
            return f"its schema's `{keyword}` is not followed"
        if "$schema" in node and not _KNOWN_DIALECTS.search(str(node["$schema"])):
            return "its schema is in a dialect that is not known"
        if node is not self.document.root and is_resource(node) and mentions(node, {"$ref"}):
            return "its schema has an `$id` of its own to resolve references against"
        declared = node.get("type", [])
        if not all(name in _JSON_TYPES for name in (declared if isinstance(declared, list) else [declared])):
            return f"its schema's type {literal_text(declared)} is not known"
        return None

    @staticmethod
    def _conjoin(factors: list[list[Variant]]) -> list[Variant]:
        combined: list[Variant] = [()]
        for factor in factors:
            if len(combined) * len(factor) > MAX_VARIANTS:
                raise _Opaque("its schema has too many alternatives")
            combined = [left + right for left, right in product(combined, factor)]
            if any(len(variant) > MAX_VARIANTS for variant in combined):
                raise _Opaque("its schema has too many parts")
        return combined

    def _build(self, variant: Variant) -> Iterator[Shape]:
        listed = [[node["const"]] if "const" in node else node.get("enum") for node in variant]
        choices = [values for values in listed if values is not None]
        if choices and not any(isinstance(value, list | dict) for value in choices[0]):
            yield from (Const(value) for value in choices[0] if all(value in others for others in choices[1:]))
            return
        types = allowed_types(variant)
        if types is None:
            types = _implied_types(variant)
        if types is None:
            yield from _UNDECLARED.shapes
        for name in types or ():
            if name == "object":
                yield self._record(variant)
            elif name == "array":
                yield self._array(variant)
            else:
                yield _SIMPLE_TYPES.get(name) or self._text(variant)

    def _text(self, variant: Variant) -> Scalar:
        said = {key: value for node in variant for key, value in node.items()}
        prose = f"{self._prose} {said.get('description', '')}"
        parsed: Slot | None = None
        if "contentSchema" in said:
            parsed = self.below(said["contentSchema"])
        elif said.get("contentMediaType") == "application/json" or HOLDS_JSON.search(prose):
            parsed = _UNDECLARED_CONTAINER if MENTIONS_CONTAINER.search(prose) else _UNDECLARED
        cls = PythonText if parsed and said.get("contentMediaType") == PythonText.MEDIA_TYPE else Scalar
        return cls(str, said.get("format"), parsed)

    def _record(self, variant: Variant) -> Record:
        declared: dict[Hashable, list[Node]] = {}
        for node in variant:
            for name, part in node.get("properties", {}).items():
                declared.setdefault(name, []).append(part)
        required = frozenset(name for node in variant for name in _required_names(node))
        describes_fields = bool(declared)
        for name in sorted(required - declared.keys()):
            declared[name] = [True]
        methods = frozenset(str(name) for name, parts in declared.items() if any(map(_is_method, parts)))
        fields = {
            name: self.below(*parts) for name, parts in declared.items() if False not in parts and name not in methods
        }
        keys = next((self.below(node["x-python-keys"]) for node in variant if "x-python-keys" in node), None)
        class_name = next((str(node["x-python-class"]) for node in variant if "x-python-class" in node), None)
        rest = self._further_values(variant, describes_fields)
        return Record(dict(fields.items()), required - methods, rest, keys, class_name, methods)

    def _further_values(self, variant: Variant, describes_fields: bool) -> Slot | None:
        if any(node.get("patternProperties") or node.get("dependentSchemas") or OPAQUE in node for node in variant):
            return _UNDECLARED
        further = [node["additionalProperties"] for node in variant if "additionalProperties" in node]
        unevaluated = [node["unevaluatedProperties"] for node in variant if "unevaluatedProperties" in node]
        # What one node has evaluated, another's `unevaluatedProperties` no longer sees.
        further = further or (unevaluated if len(unevaluated) < 2 else [True])
        if False in further:
            return None
        if further:
            return self.below(*further)
        return None if describes_fields else _UNDECLARED

    def _array(self, variant: Variant) -> Array:
        prefix: list[Node] = []
        rest: list[Node] = []
        for node in variant:
            positional = isinstance(node.get("items"), list)  # How drafts before 2020-12 write a tuple.
            own_prefix = node["items"] if positional else node.get("prefixItems", [])
            prefix = prefix or own_prefix
            if (key := "additionalItems" if positional else "items") in node:
                rest.append(node[key])
        longest = min((node["maxItems"] for node in variant if "maxItems" in node), default=None)
        shortest = max((int(node.get("minItems", 0)) for node in variant), default=0)
        closed = False in rest or (longest is not None and longest <= len(prefix))
        cls = next(
            (_SEQUENCE_CLASSES.get(str(node["x-python-type"]), list) for node in variant if "x-python-type" in node),
            list,
        )
        return Array(tuple(map(self.below, prefix)), None if closed else self.below(*rest), shortest, cls)


_NULL = {"type": "null"}


def is_resource(node: dict[str, Any]) -> bool:
    """Whether the references below this node start from it."""
    return isinstance(node.get("$id"), str) and not node["$id"].startswith("#")


def _is_method(node: Node) -> bool:
    return isinstance(node, dict) and node.get("x-python-method") is True


def allowed_types(variant: Variant) -> list[str] | None:
    """The JSON types that a variant names, or None where it names none."""
    allowed: set[str] | None = None
    for node in variant:
        if "type" in node:
            own = {node["type"]} if isinstance(node["type"], str) else set(node["type"])
            own |= {"integer"} if "number" in own else set()
            allowed = own if allowed is None else allowed & own
    if allowed is None:
        return None
    return [name for name in _JSON_TYPES if name in allowed and not (name == "integer" and "number" in allowed)]


def _implied_types(variant: Variant) -> list[str] | None:
    """Authors leave `type` out beside `properties` or `items`, and mean the obvious."""
    if any("properties" in node for node in variant):
        return ["object"]
    return ["array"] if any("items" in node or "prefixItems" in node for node in variant) else None


def _required_names(node: dict[str, Any]) -> list[str]:
    required = node.get("required")
    return required if isinstance(required, list) else []

"""Rewrites a published schema as plain JSON Schema, in which a node that cannot be understood is unknown."""

from collections.abc import Callable
from typing import Any

from contractcheck.english.words import closest
from contractcheck.registry.contracts import KEYWORD
from contractcheck.registry.limits import Budget
from contractcheck.registry.problems import ProblemKind
from contractcheck.registry.references import Targets, objects_in, steps_of
from contractcheck.registry.schema_faults import ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS, TYPES, json_pointer, own_faults
from contractcheck.shapes.document import Document
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import literal_text
from contractcheck.shapes.validation import OPAQUE, Node

Json = dict[str, Any]
Steps = tuple[object, ...]
# A dialect's habits, undone for one node. The node is a copy, and may be changed.
Translation = Callable[[Json], None]
# Takes a problem's kind, its pointer, its cause, and whether the schema is broken there.
Complaint = Callable[[ProblemKind, str, str, bool], None]

_DEFINITION = "#/$defs/"
_NOT_SET = (None, float("inf"), float("-inf"))
_PLAIN = frozenset({"type", "description", "title", "default", "example", "examples"})
_UNDERSTOOD = frozenset({*ONE_SCHEMA, *SCHEMA_LISTS, *SCHEMA_MAPS}) | frozenset(
    """$ref items type enum const required nullable format pattern multipleOf minimum maximum exclusiveMinimum
    exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minContains maxContains minProperties
    maxProperties dependentRequired contentEncoding contentMediaType
    $schema $id $anchor $dynamicAnchor $comment $vocabulary id name title description default example examples
    deprecated readOnly writeOnly discriminator xml externalDocs collectionFormat propertyOrdering optional strict
    enumNames enumDescriptions markdownDescription errorMessage""".split()
)
# Every `$ref` is rewritten to name a definition of the root, so these have no more work to do.
_SPENT = ("$defs", "definitions", "$id", "$anchor")
_VALUE_CLASSES = {"string": str, "integer": int | float, "number": int | float, "boolean": bool, "array": list}


class SchemaReader:
    """Reads the schemas of one document. What they refer to is read once, when first named, and shared."""

    def __init__(self, targets: Targets, budget: Budget, complain: Complaint, translate: Translation | None) -> None:
        self._targets, self._budget, self._complain, self._translate = targets, budget, complain, translate
        self._definitions: dict[str, Node] = {}
        self._names: dict[int, str] = {}
        self._pending: list[tuple[str, object, Steps, object]] = []
        self._has_contracts = False

    def read(self, node: object, steps: Steps = ()) -> Node:
        plain = self._node(node, steps, None)
        while self._pending:
            name, target, place, scope = self._pending.pop()
            self._definitions[name] = self._node(target, place, scope)
        return plain

    def schema(self, plain: Node, prose: str = "") -> Schema:
        """The schema of a node that `read` gave, or of one that is made of such."""
        document = LinkedDocument(plain, self._definitions, self._budget)
        document.has_contracts = self._has_contracts
        return Schema(document, (plain,), prose)

    def _node(self, given: object, steps: Steps, scope: object) -> Node:
        if isinstance(given, bool):
            return given
        if not isinstance(given, dict):
            self._complain(
                "invalid-schema", json_pointer(steps), f"expected a schema, found {literal_text(given)}", True
            )
            return _unknown({}, "its schema is invalid")
        node = self._translated(given)
        if node.keys() <= _PLAIN and node.get("type") in TYPES:  # Most nodes are, and need none of what follows.
            return node
        if faults := list(own_faults(node)):
            for keyword, cause in faults:
                is_broken = keyword != "type" or not _is_foreign_type(node["type"])
                self._complain("invalid-schema", json_pointer((*steps, keyword)), cause, is_broken)
            return _unknown(node, f"its schema's `{faults[0][0]}` is not understood")
        scope = given if "$id" in node else scope
        self._has_contracts |= KEYWORD in node
        self._read_parts(node, steps, scope)
        if "$ref" in node and not self._link(node, steps, scope):
            return _unknown(node, f"its schema is at {literal_text(node['$ref'])}, which is not in the registry")
        if "enum" in node and _contradicts_type(node):
            cause = f"none of its values is of the type `{node['type']}`, so it is not applied"
            self._complain("invalid-schema", json_pointer((*steps, "enum")), cause, False)
            del node["enum"]
        return node if node.keys() <= _UNDERSTOOD else self._with_other_keywords(node, steps)

    def _translated(self, given: Json) -> Json:
        # SDKs write `null` for a keyword that is not set, and an infinity for a bound that is not.
        node = {
            key: list(value) if type(value) is tuple else value
            for key, value in given.items()
            if value not in _NOT_SET or key in ("const", "default")
        }
        if isinstance(declared := node.get("type"), str):
            node["type"] = declared.lower()
        elif isinstance(declared, list):  # YAML reads the type `null` as the value.
            node["type"] = ["null" if name is None else name for name in declared]
        # Draft 4 and OpenAPI 3.0 write a flag beside the bound.
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(node.get(flag), bool) and node.pop(flag) and type(node.get(bound)) in (int, float):
                node[flag] = node.pop(bound)
        if self._translate:
            self._translate(node)
        return node

    def _read_parts(self, node: Json, steps: Steps, scope: object) -> None:
        for key, value in list(node.items()):
            if key in _SPENT:
                del node[key]
            elif key in SCHEMA_MAPS:
                node[key] = {str(name): self._node(part, (*steps, key, name), scope) for name, part in value.items()}
            elif key in SCHEMA_LISTS or (key == "items" and isinstance(value, list)):
                node[key] = [self._node(part, (*steps, key, index), scope) for index, part in enumerate(value)]
            elif key in ONE_SCHEMA or key == "items":
                node[key] = self._node(value, (*steps, key), scope)

    def _link(self, node: Json, steps: Steps, scope: object) -> bool:
        reference = node["$ref"]
        if (target := self._targets.find(reference, scope)) is not None:
            node["$ref"] = _DEFINITION + self._name_of(target, steps_of(reference.partition("#")[2]), scope)
            return True
        place = json_pointer((*steps, "$ref"))
        if reference.startswith("#"):
            self._complain("invalid-schema", place, f"`{reference}` points at nothing", True)
        else:
            self._complain("remote-ref", place, f"`{reference}` is never fetched, so this value is unknown", False)
        return False

    def _name_of(self, target: object, place: Steps, scope: object) -> str:
        if id(target) not in self._names:
            name = "".join(c if c.isalnum() and c.isascii() else "_" for c in str(place[-1] if place else "Root")[:200])
            while name in self._definitions:
                name += f"_{len(self._definitions)}"
            self._names[id(target)], self._definitions[name] = name, True
            self._pending.append((name, target, place, scope))
        return self._names[id(target)]

    def _with_other_keywords(self, node: Json, steps: Steps) -> Json:
        for key in node:
            if key not in _UNDERSTOOD and not str(key).lower().startswith("x-"):
                cause = "this keyword is not understood, so the value that it describes is unknown"
                self._complain("unknown-keyword", json_pointer((*steps, key)), cause, False)
                if "properties" in node:  # The fields are nodes of their own, and stay known.
                    return _remarks(node) | {"properties": node["properties"], "additionalProperties": True}
                return _unknown(node, f"its schema's {literal_text(key)} is not understood")
        return node


class LinkedDocument(Document):
    """One whose references all name shared definitions. Following them counts as work of the reading."""

    def __init__(self, plain: Node, definitions: dict[str, Node], budget: Budget) -> None:
        super().__init__({**plain, "$defs": definitions} if definitions and isinstance(plain, dict) else plain)
        self._definitions, self._budget = definitions, budget

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            LinkedDocument,
            (True, self._definitions, self._budget),
            {"root": self.root, "has_contracts": self.has_contracts},
        )

    def resolve(self, reference: str) -> Node | None:
        self._budget.spent += 2
        return self._definitions.get(reference.removeprefix(_DEFINITION))


def standalone(root: Node) -> Node:
    """A schema without the definitions that only other schemas of its document use."""
    if not isinstance(root, dict) or not isinstance(definitions := root.get("$defs"), dict):
        return root
    own = {key: value for key, value in root.items() if key != "$defs"}
    used: Json = {}
    pending = [own]
    while pending:
        for reference in [node["$ref"] for node in objects_in(pending.pop()) if isinstance(node.get("$ref"), str)]:
            name = reference.removeprefix(_DEFINITION).partition("/")[0]
            if name in definitions and name not in used:
                used[name] = definitions[name]
                pending.append(used[name])
    return {**own, "$defs": used} if used else own


def _is_foreign_type(declared: object) -> bool:
    """A type of some other language, such as `decimal`, as against a slip of the pen."""
    names = declared if isinstance(declared, list) else [declared]
    return all(name in TYPES or (isinstance(name, str) and not closest(name, TYPES)) for name in names)


def _unknown(node: Json, reason: str) -> Json:
    return {OPAQUE: reason, **_remarks(node)}


def _remarks(node: Json) -> Json:
    return {key: node[key] for key in ("description", KEYWORD) if key in node}


def _contradicts_type(node: Json) -> bool:
    """As in `type: string, enum: [1, 2]`, which no value meets, and which its author cannot have meant."""
    cls = _VALUE_CLASSES.get(node["type"]) if isinstance(node.get("type"), str) else None
    return cls is not None and not any(isinstance(value, cls) for value in node["enum"])

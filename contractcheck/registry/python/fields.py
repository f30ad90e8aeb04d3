"""A parameter or a class's field: its annotation, its default, and what `Field(...)` says about it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from contractcheck.registry.python.module import ParsedModule, keywords_of, literal_or, unquoted

Json = dict[str, Any]

QUALIFIERS = frozenset({"Required", "NotRequired", "ReadOnly", "Final", "ClassVar", "InitVar"})

_SPECIFIERS = frozenset({"Field", "field", "ib", "attrib", "PrivateAttr"})
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_BOUNDS |= {"multiple_of": "multipleOf"}
_LENGTHS = {"string": ("minLength", "maxLength"), "array": ("minItems", "maxItems")}


@dataclass(frozen=True)
class Field:
    annotation: ast.expr | None
    default: ast.expr | None
    has_default: bool
    # The keywords of each `Field(...)`, in the annotation or as the default.
    options: Mapping[str, ast.expr]
    # The names around the type and beside it: `NotRequired`, `ClassVar`, `InjectedState`.
    marks: frozenset[str]

    @classmethod
    def of(cls, module: ParsedModule, annotation: ast.expr | None, default: ast.expr | None = None) -> "Field":
        notes: list[ast.expr] = []
        marks, node = set(), unquoted(annotation)
        while isinstance(node, ast.Subscript) and (wrapper := module.name(node)) in {*QUALIFIERS, "Annotated"}:
            first, *rest = node.slice.elts if isinstance(node.slice, ast.Tuple) and node.slice.elts else [node.slice]
            notes += rest
            marks.add(wrapper)
            node = unquoted(first)
        if isinstance(default, ast.Call) and module.name(default) in _SPECIFIERS:
            notes, default = [*notes, default], None
        options = options_in(module, notes)
        default = default or options.get("default")
        if isinstance(default, ast.Constant) and default.value is ... and "default" in options:
            default = None  # `Field(...)` means required; a stub's bare `= ...` means optional.
        has_default = default is not None or "default_factory" in options or "factory" in options
        return cls(annotation, default, has_default, options, frozenset({*marks, *map(module.name, notes)}))

    def alias(self, module: ParsedModule, key: str) -> str | None:
        """Its name in JSON, where `key` or `alias` gives it one; empty if that name is not a plain string."""
        node = self.options.get(key) or self.options.get("alias")
        return None if node is None else name if isinstance(name := module.constant(node), str) else ""

    def completed(self, module: ParsedModule, schema: Json) -> Json:
        """The schema of its annotation, with the default and the options."""
        value = literal_or(self.default, ...)
        if value is None and schema and {"type": "null"} not in schema.get("anyOf", ()):
            schema = {"anyOf": [schema, {"type": "null"}]}
        return constrained(module, schema, self.options) | ({} if value is ... else {"default": value})


def options_in(module: ParsedModule, notes: list[ast.expr]) -> dict[str, ast.expr]:
    """What the metadata of `Annotated` says, as the keywords of one `Field(...)`."""
    options: dict[str, ast.expr] = {}
    for note in notes:
        if isinstance(note, ast.Constant) and isinstance(note.value, str):
            options.setdefault("description", note)
        elif isinstance(note, ast.Call) and module.name(note) in {*_SPECIFIERS, "StringConstraints"}:
            options |= keywords_of(note) | ({"default": note.args[0]} if note.args else {})
    return options


def constrained(module: ParsedModule, schema: Json, options: Mapping[str, ast.expr]) -> Json:
    given = {name: module.constant(node) for name, node in options.items()}
    said = {keyword: given[name] for name, keyword in _BOUNDS.items() if isinstance(given.get(name), int | float)}
    said |= {name: given[name] for name in ("description", "pattern") if isinstance(given.get(name), str)}
    for part in schema.get("anyOf", [schema]):
        for name, keyword in zip(("min_length", "max_length"), _LENGTHS.get(str(part.get("type")), ()), strict=False):
            if isinstance(given.get(name), int):
                said[keyword] = given[name]
    return schema | said

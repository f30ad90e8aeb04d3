"""Whether a value fits a schema: contained passes, disjoint fails, overlap is neither."""

import math
from collections.abc import Hashable, Iterable, Set
from dataclasses import field, replace
from datetime import date, time
from enum import Enum
from typing import TYPE_CHECKING, Any

from contractcheck.english.spelling import may_mean, meant_name, meant_value
from contractcheck.english.words import counted, listing, names
from contractcheck.immutable import immutable
from contractcheck.shapes.concrete import NotConcrete, concrete
from contractcheck.shapes.schema import Schema, Variant, allowed_types
from contractcheck.shapes.shape import (
    OTHER_DATE_FORMAT,
    Array,
    Const,
    Record,
    Scalar,
    Shape,
    Slot,
    Unknown,
    describe,
    literal_text,
)
from contractcheck.shapes.validation import OPAQUE, Undecidable

if TYPE_CHECKING:
    from jsonschema import ValidationError

MAX_DEPTH = 8
MOST_FITS_KEPT = 32

_JSON_TYPE: dict[type | None, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
_NO_CONSTRAINT = frozenset({"type", "description", "title", "default", "examples", "example"})
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "pattern": "text that matches `{}`",
}
_BEYOND_SHAPES = frozenset(
    {"const", "enum", "not", "if", "contains", "uniqueItems", "unevaluatedItems", "unevaluatedProperties"}
    | {"minProperties", "maxProperties", "patternProperties", "propertyNames", "dependentRequired", "dependentSchemas"}
)
# Shapes express these, unless the schema leaves open that the value is a container.
_OF_CONTAINERS = frozenset({"required", "additionalProperties", "minItems", "maxItems"})
_DATE_FORMATS = ("date", "date-time", OTHER_DATE_FORMAT)
_FORMAT_EXAMPLES = {"date": "2030-01-31", "date-time": "2030-01-31T09:00:00Z", "time": "09:00:00Z"}


class Overlap(Enum):
    CONTAINED = "contained"
    PARTIAL = "partial"
    DISJOINT = "disjoint"


@immutable()
class Fit:
    overlap: Overlap
    # Where inside the value it goes wrong, what is there, and what should be.
    path: tuple[Hashable, ...] = ()
    found: str = ""
    expected: str = ""
    wrong_type: bool = False
    advice: str | None = None
    # The value that the advice is to write; or the key to write, after the one that it replaces.
    meant: tuple[Hashable, ...] = ()
    # True where only a `format` is broken, and the schema's draft makes that a mere annotation.
    is_advisory: bool = False
    # Why a partial overlap cannot be decided.
    reason: str = ""
    fails: bool = field(init=False)
    holds: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fails", self.overlap is Overlap.DISJOINT)
        object.__setattr__(self, "holds", self.overlap is Overlap.CONTAINED)


FITS = Fit(Overlap.CONTAINED)


def undecided_fit(reason: str) -> Fit:
    return Fit(Overlap.PARTIAL, reason=reason)


def fit(value: Slot, schema: Schema, depth: int = 0) -> Fit:
    if value is schema:
        return FITS
    if depth > MAX_DEPTH:
        return undecided_fit("it is nested too deeply to compare")
    shapes = value.shapes
    if len(shapes) > 1 or not shapes or not _is_light(shapes[0]):
        return _fit_union(value, schema, depth)
    if (found := schema.known_fits.get(shapes[0])) is None:
        found = _fit_union(value, schema, depth)
        if len(schema.known_fits) < MOST_FITS_KEPT:
            schema.known_fits[shapes[0]] = found
    return found


def _is_light(shape: Shape) -> bool:
    """Whether keeping the shape keeps nothing large alive."""
    if type(shape) is Const:
        return type(shape.value) is not str or len(shape.value) < 100
    return type(shape) is Scalar and shape.parsed is None


def _fit_union(value: Slot, schema: Schema, depth: int) -> Fit:
    fits = [_fit_shape(shape, schema, depth) for shape in value.shapes]
    if all(each.holds for each in fits):
        return FITS
    if all(each.fails for each in fits):
        return fits[0] if fits[0].path or not fits[0].wrong_type else replace(fits[0], found=describe(value.shapes))
    doubt = next(each for each in fits if not each.holds)
    return undecided_fit(doubt.reason or f"it may be {doubt.found} where {doubt.expected} is expected")


def _fit_shape(shape: Shape, schema: Schema, depth: int) -> Fit:
    fits = [_fit_variant(shape, schema, variant, depth) for variant in schema.variants]
    for wanted in (Overlap.CONTAINED, Overlap.PARTIAL):
        if found := next((each for each in fits if each.overlap is wanted), None):
            return found
    near = [each for each in fits if each.path or not each.wrong_type]
    if len(near) == 1 or (near and not isinstance(shape, Const)):
        return max(near, key=lambda each: each.is_advisory)
    expected = listing(dict.fromkeys(each.expected for each in near), "or") or describe(schema.shapes)
    is_advisory = any(each.is_advisory for each in near)
    return Fit(Overlap.DISJOINT, (), shape.describe(), expected, wrong_type=not near, is_advisory=is_advisory)


def _fit_variant(shape: Shape, schema: Schema, variant: Variant, depth: int) -> Fit:
    if all(node.keys() <= _NO_CONSTRAINT and "type" not in node for node in variant):
        return FITS
    if isinstance(shape, Unknown):
        if not shape.may_be_scalar and {"object", "array"}.isdisjoint(allowed_types(variant) or ["object"]):
            return Fit(Overlap.DISJOINT, found=shape.describe(), wrong_type=True)
        return undecided_fit(shape.reason)
    if reasons := [node[OPAQUE] for node in variant if OPAQUE in node]:
        return undecided_fit(str(reasons[0]))
    types = allowed_types(variant)
    by_type = _fit_type(shape, types, variant)
    if by_type.fails:
        return by_type
    if isinstance(shape, Const) and shape.python_type in _JSON_TYPE:
        return _fit_constant(shape, schema, variant)
    wanted_format = next((node["format"] for node in variant if node.get("format") in _DATE_FORMATS[:2]), None)
    if wanted_format and isinstance(shape, Scalar) and shape.format in _DATE_FORMATS and shape.format != wanted_format:
        found = _wrong_format(f"text in the format `{shape.format}`", wanted_format)
        return replace(found, is_advisory=_only_annotates_formats(schema, variant))
    expected = schema.shapes_of(variant)
    if all(isinstance(choice, Const) for choice in expected) and isinstance(shape, Scalar | Record | Array):
        return _fit_choices(shape, expected)
    if not isinstance(shape, Record | Array):
        return by_type
    fits = [by_type]
    for wanted in expected:
        if isinstance(shape, Record) and isinstance(wanted, Record):
            fits.append(_fit_record(shape, wanted, variant, depth))
        elif isinstance(shape, Array) and isinstance(wanted, Array):
            fits.append(_fit_array(shape, wanted, variant, depth))
    found = _worst(fits)
    return found if found.fails else _worst([found, _fit_as_a_whole(shape, schema, variant, len(fits) > 1)])


def _fit_as_a_whole(shape: Record | Array, schema: Schema, variant: Variant, has_met_shapes: bool) -> Fit:
    """The keywords that shapes do not express. `jsonschema` decides them, where all of the value is known."""
    keywords = _BEYOND_SHAPES if has_met_shapes else _BEYOND_SHAPES | _OF_CONTAINERS
    nodes = [node for node in variant if not keywords.isdisjoint(node)]
    if not nodes:
        return FITS
    try:
        value = concrete(shape)
        errors = (schema.document.violation(value, _without(node, {"$schema", "$id"}), False) for node in nodes)
        error = next(filter(None, errors), None)
    except NotConcrete:
        # Rows that a program collects may repeat, just as any text may miss a `pattern`; neither counts as a fault.
        open_ones = [
            keyword
            for node in nodes
            for keyword in sorted(node.keys() & keywords - {"uniqueItems"})
            if not _has_right_size(shape, keyword, node[keyword])
        ]
        return undecided_fit(f"it may not meet the schema's `{open_ones[0]}`") if open_ones else FITS
    except Undecidable as undecidable:
        return undecided_fit(str(undecidable))
    if error is None:
        return FITS
    expected = f"a value that meets the schema's `{error.validator or 'false'}`"
    return Fit(Overlap.DISJOINT, tuple(error.absolute_path), f"`{literal_text(error.instance)}`", expected)


def _has_right_size(shape: Shape, keyword: str, limit: object) -> bool:
    if not isinstance(shape, Record) or not isinstance(limit, int):
        return False
    if keyword == "maxProperties":
        return shape.rest is None and len(shape.fields) <= limit
    return keyword == "minProperties" and len(shape.required) >= limit


def _without(node: dict[str, Any], keywords: Set[str]) -> dict[str, Any]:
    return {key: part for key, part in node.items() if key not in keywords}


def _only_annotates_formats(schema: Schema, variant: Variant) -> bool:
    drafts = (str(node.get("$schema")) for node in (schema.document.root, *variant) if isinstance(node, dict))
    return any("/draft/20" in draft for draft in drafts)


def _fit_type(shape: Shape, types: list[str] | None, variant: Variant) -> Fit:
    cls = shape.python_type
    if types is None:
        return FITS
    name = "object" if isinstance(shape, Record) else "array" if isinstance(shape, Array) else _JSON_TYPE.get(cls)
    if name in types or (name == "integer" and "number" in types):
        if name == "array" and cls not in (list, tuple) and not any("x-python-type" in node for node in variant):
            return undecided_fit(f"{shape.describe()} is no list, and only some hosts convert it")
        return FITS
    if name == "number" and "integer" in types:
        return FITS if isinstance(shape, Const) else undecided_fit("the number may have a fraction")
    is_moment = cls is not None and issubclass(cls, date | time)
    if name is None and (not is_moment or any("format" in node for node in variant)):
        return undecided_fit(f"{shape.describe()} has no JSON form, and only some hosts convert it")
    return Fit(Overlap.DISJOINT, found=shape.describe(), wrong_type=True)


def _fit_constant(shape: Const, schema: Schema, variant: Variant) -> Fit:
    value = shape.value
    if isinstance(value, float) and not math.isfinite(value):
        return undecided_fit(f"{shape.describe()} has no JSON form")
    for node in variant:
        if node.keys() <= _NO_CONSTRAINT and not isinstance(value, float):
            continue
        own = _without(node, _FOLLOWED)
        try:
            if error := schema.document.violation(value, own):
                if error.validator != "format" or not _only_annotates_formats(schema, variant):
                    return _explain(error, shape)
                is_advisory = schema.document.violation(value, own, formats=False) is None
                return replace(_explain(error, shape), is_advisory=is_advisory)
        except Undecidable as undecidable:
            return undecided_fit(str(undecidable))
    return FITS


# Keywords that `Schema.variants` has already followed, and `$schema`, which would switch the validator.
_FOLLOWED = frozenset({"$ref", "allOf", "anyOf", "oneOf", "$schema"})


def _explain(error: "ValidationError", shape: Const) -> Fit:
    keyword = str(error.validator)
    limit: Any = error.validator_value
    if keyword in ("enum", "const"):
        choices = limit if keyword == "enum" else [limit]
        expected = names(map(literal_text, choices), "or")
        if meant := meant_value(shape.value, choices):
            advice = f"write `{literal_text(meant[0])}`"
            return Fit(Overlap.DISJOINT, found=shape.describe(), expected=expected, advice=advice, meant=meant)
    elif keyword == "type":
        return Fit(Overlap.DISJOINT, found=shape.describe(), wrong_type=True)
    elif keyword == "format":
        return _wrong_format(shape.describe(), limit)
    else:
        expected = _BOUNDS.get(keyword, f"a value that meets the schema's `{keyword}`").format(limit)
    return Fit(Overlap.DISJOINT, found=shape.describe(), expected=expected)


def _wrong_format(found: str, wanted: str) -> Fit:
    advice = f'write it like `"{_FORMAT_EXAMPLES[wanted]}"`' if wanted in _FORMAT_EXAMPLES else None
    return Fit(Overlap.DISJOINT, found=found, expected=f"text in the format `{wanted}`", advice=advice)


def _fit_choices(shape: Shape, choices: tuple[Shape, ...]) -> Fit:
    numeric = (int, float)
    for choice in choices:
        if choice.python_type is shape.python_type or (choice.python_type in numeric and shape.python_type in numeric):
            return undecided_fit(f"it may be none of {describe(choices)}")
    if isinstance(shape, Scalar) and shape.python_type not in _JSON_TYPE:
        return undecided_fit(f"{shape.describe()} has no JSON form")
    return Fit(Overlap.DISJOINT, found=shape.describe(), wrong_type=True)


def _fit_record(shape: Record, wanted: Record, variant: Variant, depth: int) -> Fit:
    if shape.class_name:
        is_same = shape.class_name == wanted.class_name
        return FITS if is_same else undecided_fit(f"whether the tool takes {shape.describe()} is not known")
    present = [key for key in shape.fields if key in shape.required]
    strays = [key for key in present if key not in wanted.fields]
    absent = [key for key in wanted.fields if key in wanted.required and key not in shape.fields]
    if absent and shape.rest is None:
        pairs = [(old, new) for old in strays for new in absent if may_mean(str(old), str(new))]
        found = f"a dict with only {names(shape.fields)}" if shape.fields else "an empty dict"
        is_clear = len({old for old, _ in pairs}) == len({new for _, new in pairs}) == len(pairs) > 0
        return _wrong_keys(found, f"a dict with {names(absent)}", pairs[0] if is_clear else None)
    if strays and wanted.rest is None:
        near = meant_name(str(strays[0]), (str(key) for key in wanted.fields if key not in shape.fields))
        found, expected = f"a dict with the key `{strays[0]}`", f"a dict with keys among {names(wanted.fields)}"
        if any(node.get("additionalProperties") is False for node in variant):
            return _wrong_keys(found, expected, (strays[0], near) if near else None)
    fits = [undecided_fit("which keys it holds is not known")] if absent else []
    for key, slot in shape.fields.items():
        part = wanted.fields.get(key, wanted.rest)
        if isinstance(part, Schema):
            fits.append(_within(key, fit(slot, part, depth + 1), certain=key in shape.required))
        elif part is None and key in shape.required:
            fits.append(undecided_fit(f"its schema declares no key `{key}`, so the tool may ignore it"))
    if shape.rest and isinstance(wanted.rest, Schema) and not wanted.fields:
        fits.append(_within("*", fit(shape.rest, wanted.rest, depth + 1), certain=True))
    return _worst(fits)


def _wrong_keys(found: str, expected: str, meant: tuple[Hashable, Hashable] | None) -> Fit:
    advice = f"write `{meant[1]}` in place of `{meant[0]}`" if meant else None
    return Fit(Overlap.DISJOINT, found=found, expected=expected, advice=advice, meant=meant or ())


def _fit_array(shape: Array, wanted: Array, variant: Variant, depth: int) -> Fit:
    limits = [int(node["maxItems"]) for node in variant if "maxItems" in node]
    longest = min([*limits, len(wanted.prefix)] if wanted.rest is None else limits, default=None)
    found = f"{shape.describe()} of {counted(shape.min_length, 'item')}"
    if longest is not None and shape.min_length > longest:
        return Fit(Overlap.DISJOINT, found=found, expected=f"at most {counted(longest, 'item')}")
    if shape.rest is None and len(shape.prefix) < wanted.min_length:
        return Fit(Overlap.DISJOINT, found=found, expected=f"at least {counted(wanted.min_length, 'item')}")
    if any(node.get("uniqueItems") for node in variant):
        constants = [
            slot.shapes[0] for slot in shape.prefix if len(slot.shapes) == 1 and isinstance(slot.shapes[0], Const)
        ]
        if len(set(constants)) < len(constants):
            return Fit(Overlap.DISJOINT, found="a list that repeats an item", expected="distinct items")
    fits = []
    for index, slot in enumerate(shape.prefix):
        part = wanted.prefix[index] if index < len(wanted.prefix) else wanted.rest
        if isinstance(part, Schema):
            fits.append(_within(index, fit(slot, part, depth + 1), certain=index < shape.min_length))
    if shape.rest and wanted.prefix:
        fits.append(undecided_fit("its length is not known"))
    elif shape.rest and isinstance(wanted.rest, Schema):
        # Only the empty list would fit, and no program means that.
        fits.append(_within(..., fit(shape.rest, wanted.rest, depth + 1), certain=True))
    return _worst(fits)


def _within(step: Hashable, inner: Fit, certain: bool) -> Fit:
    if inner.fails and not certain:
        return undecided_fit(f"`{step}` may be {inner.found} where {inner.expected} is expected")
    return replace(inner, path=(step, *inner.path)) if inner.fails else inner


def _worst(fits: Iterable[Fit]) -> Fit:
    return max(fits, key=lambda each: (each.fails, not each.holds, not each.is_advisory), default=FITS)

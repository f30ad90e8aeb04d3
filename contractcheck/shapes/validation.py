"""Has `jsonschema` judge a value, within bounds, and with the leniency that real registries need."""

from collections.abc import Iterator, Set
from contextvars import ContextVar
from datetime import datetime, time
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from jsonschema import FormatChecker, ValidationError
    from jsonschema.protocols import Validator

Node = dict[str, Any] | bool

# In a node that stands for a schema which is not understood: why it is not.
OPAQUE = "x-contractcheck-opaque"

PATTERN_SECONDS = 0.05
MAX_REFERENCES = 2000

_PLAIN_TYPES: dict[type, str] = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_REMARKS = frozenset({"description", "title", "default", "example", "examples", "deprecated", "nullable", "x-contract"})

_references_left: ContextVar[Iterator[int]] = ContextVar("references_left")


class Undecidable(Exception):
    """The schema cannot be applied to this value."""


def validator_for(root: Node) -> "Validator":
    from referencing import Registry

    return _validator_class()(root, registry=Registry())


def violation(validator: "Validator", value: Any, node: Node, formats: bool) -> "ValidationError | None":
    from jsonschema.exceptions import best_match

    _references_left.set(iter(range(MAX_REFERENCES)))
    try:
        at_node = validator.evolve(schema=node, format_checker=_formats() if formats else None)
        return best_match(at_node.iter_errors(value))  # type: ignore[no-any-return]
    except Undecidable:
        raise
    except Exception as error:  # jsonschema promises nothing for a schema that it does not understand.
        raise Undecidable("its schema cannot be applied") from error


def plainly_meets(value: object, node: Node) -> bool:
    """True only where `jsonschema`, which is slow to import, would find no fault. Most arguments are that simple."""
    name = _PLAIN_TYPES.get(type(value))
    return bool(name) and isinstance(node, dict) and all(_meets(value, name, *each) for each in node.items())


def _meets(value: Any, type_name: str | None, keyword: str, wanted: object) -> bool:
    match keyword, wanted:
        case "type", _:
            names = wanted if isinstance(wanted, list) else [wanted]
            is_known = all(each in (*_PLAIN_TYPES.values(), "array", "object") for each in names)
            return is_known and (type_name in names or (type_name == "integer" and "number" in names))
        case "enum", list(choices):
            return any(type(each) is type(value) and each == value for each in choices)
        case (("minLength" | "maxLength"), int(limit)) if type_name == "string":
            return len(value) >= limit if keyword == "minLength" else len(value) <= limit
        case (("minimum" | "maximum"), (int() | float()) as limit) if type_name in ("integer", "number"):
            return bool(value >= limit if keyword == "minimum" else value <= limit)
        case "format", str(name):
            return type_name != "string" or (name == "email" and "@" in value)
    return keyword in _REMARKS


def mentions(part: object, keywords: Set[str]) -> bool:
    if isinstance(part, dict):
        return not keywords.isdisjoint(part) or any(mentions(each, keywords) for each in part.values())
    return isinstance(part, list) and any(mentions(each, keywords) for each in part)


@cache
def _validator_class() -> "type[Validator]":
    from jsonschema import Draft7Validator, Draft202012Validator, ValidationError, validators

    def pattern(_: "Validator", expression: str, value: object, __: Node) -> Iterator[ValidationError]:
        if isinstance(value, str) and not _matches(expression, value):
            yield ValidationError("pattern")

    def items(validator: "Validator", part: object, value: object, node: Node) -> Any:
        draft = Draft7Validator if isinstance(part, list) else Draft202012Validator
        return draft.VALIDATORS["items"](validator, part, value, node)

    def multiple_of(validator: "Validator", step: float, value: object, _: Node) -> Iterator[ValidationError]:
        # In binary floats 19.99 is no multiple of 0.01.
        if isinstance(value, int | float) and abs(value / step - round(value / step)) > 1e-6:
            yield ValidationError("multipleOf")

    def unless_nullable(keyword: str) -> Any:
        # Authors write `oneOf` for alternatives that overlap, and their servers take a value that meets two.
        keyword = "anyOf" if keyword == "oneOf" else keyword

        def check(validator: "Validator", part: object, value: object, node: dict[str, Any]) -> Any:
            if keyword == "$ref" and next(_references_left.get(), None) is None:
                raise Undecidable("its schema has too many references to follow")
            if value is None and node.get("nullable") is True:
                return ()
            return Draft202012Validator.VALIDATORS[keyword](validator, part, value, node)

        return check

    def bound(keyword: str) -> Any:
        def check(validator: "Validator", limit: object, value: object, node: Node) -> Any:
            # Draft 4 writes a boolean here; its `minimum` or `maximum` still applies.
            return (
                ()
                if isinstance(limit, bool)
                else Draft202012Validator.VALIDATORS[keyword](validator, limit, value, node)
            )

        return check

    # jsonschema matches keys with `re`, which cannot be stopped; these three do without it.
    def pattern_properties(validator: Any, parts: dict[str, Node], value: object, _: Node) -> Iterator[ValidationError]:
        for key, held in value.items() if isinstance(value, dict) else ():
            for expression, part in parts.items():
                yield from validator.descend(held, part, path=key) if _matches(expression, key) else ()

    def additional(validator: "Validator", part: Node, value: object, node: dict[str, Any]) -> Any:
        if isinstance(value, dict):
            expressions = node.get("patternProperties", ())
            value = {key: held for key, held in value.items() if not any(_matches(each, key) for each in expressions)}
        named = {"properties": node.get("properties", {})}
        return Draft202012Validator.VALIDATORS["additionalProperties"](validator, part, value, named)

    def unevaluated(validator: "Validator", part: Node, value: object, node: dict[str, Any]) -> Any:
        if mentions(node, {"patternProperties", "$ref", "$dynamicRef"}):
            raise Undecidable("its schema's `unevaluatedProperties` is not followed")
        return Draft202012Validator.VALIDATORS["unevaluatedProperties"](validator, part, value, node)

    def opaque(_: "Validator", reason: object, __: object, ___: Node) -> None:
        # To let the value through would fail it under a `not`, and pass it elsewhere.
        raise Undecidable(str(reason))

    keywords: dict[str, Any] = {OPAQUE: opaque, "pattern": pattern, "items": items, "multipleOf": multiple_of}
    keywords |= {"patternProperties": pattern_properties, "additionalProperties": additional}
    keywords |= {"unevaluatedProperties": unevaluated}
    keywords |= {keyword: unless_nullable(keyword) for keyword in ("type", "enum", "$ref", "allOf", "anyOf", "oneOf")}
    keywords |= {keyword: bound(keyword) for keyword in ("exclusiveMinimum", "exclusiveMaximum")}
    return validators.extend(Draft202012Validator, keywords)  # type: ignore[no-any-return,no-untyped-call]


def _matches(expression: str, text: str) -> bool:
    # Unlike `re`, `regex` has a timeout and knows the `\p{...}` classes that JSON Schema allows.
    import regex

    try:
        return regex.search(expression, text, timeout=PATTERN_SECONDS) is not None
    except (regex.error, TimeoutError) as error:
        raise Undecidable("its pattern is invalid or too slow to match") from error


@cache
def _formats() -> "FormatChecker":
    """The same formats on every machine: jsonschema's own set depends on what else is installed."""
    from jsonschema import FormatChecker

    checker = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
    # A missing UTC offset is let through: most servers that declare these formats accept local times.
    tests = {
        "date-time": lambda text: len(text) > len("2000-01-01") and datetime.fromisoformat(text.upper()),
        "time": lambda text: ":" in text and time.fromisoformat(text.upper()),
        "uri": lambda text: urlsplit(text).scheme,
    }
    for name, test in tests.items():
        checker.checks(name, ValueError)(lambda value, test=test: not isinstance(value, str) or bool(test(value)))
    return checker

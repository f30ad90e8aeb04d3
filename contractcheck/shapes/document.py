"""A schema document: resolves its `$ref`s and has `jsonschema` judge concrete values against its nodes."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from contractcheck.shapes.shape import Shapes

if TYPE_CHECKING:
    from jsonschema import FormatChecker, ValidationError
    from jsonschema.protocols import Validator

Node = dict[str, Any] | bool

PATTERN_SECONDS = 0.05


class Undecidable(Exception):
    """The schema cannot be applied to this value."""


class Document:
    def __init__(self, root: Node) -> None:
        self.root = root
        # Set by whoever validates the document, so that most are never searched for `x-contract`.
        self.has_contracts = False
        self.places: dict[Hashable, Any] = {}
        self.shapes: dict[Hashable, Shapes] = {}

    def resolve(self, reference: str) -> Node | None:
        """The node that a `$ref` names within this document. Nothing is ever fetched."""
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012

        with suppress(Unresolvable, AttributeError, TypeError, ValueError):
            target = Registry().resolver_with_root(DRAFT202012.create_resource(self.root)).lookup(reference).contents
            if isinstance(target, dict | bool):
                return target
        return None

    def violation(self, value: Any, node: Node) -> "ValidationError | None":
        """The most telling way in which `value` breaks `node`."""
        from jsonschema.exceptions import best_match

        try:
            return best_match(self._validator.evolve(schema=node).iter_errors(value))  # type: ignore[no-any-return]
        except Undecidable:
            raise
        except Exception as error:  # jsonschema promises nothing for a schema that it does not understand.
            raise Undecidable("its schema cannot be applied") from error

    @cached_property
    def _validator(self) -> "Validator":
        from referencing import Registry

        return _validator_class()(self.root, registry=Registry(), format_checker=_formats())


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
        def check(validator: "Validator", part: object, value: object, node: dict[str, Any]) -> Any:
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

    keywords = {"pattern": pattern, "items": items, "multipleOf": multiple_of}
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

"""A schema document: resolves its `$ref`s and has `jsonschema` judge concrete values against its nodes."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from contractcheck.lazy import lazy
from contractcheck.shapes.shape import Shapes
from contractcheck.shapes.validation import Node, Undecidable, plainly_meets, validator_for, violation

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

__all__ = ["Document", "Node", "Undecidable"]


class Document:
    def __init__(self, root: Node) -> None:
        self.root = root
        # Set by whoever validates the document, so that most are never searched for `x-contract`.
        self.has_contracts = False
        self.places: dict[Hashable, Any] = {}
        self.shapes: dict[Hashable, Shapes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """The caches are keyed by identity, which means nothing in another process."""
        return Document, (self.root,), {"has_contracts": self.has_contracts}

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

    def violation(self, value: Any, node: Node, formats: bool = True) -> "ValidationError | None":
        """The most telling way in which `value` breaks `node`."""
        return None if plainly_meets(value, node) else violation(self._validator, value, node, formats)

    @lazy
    def _validator(self) -> "Validator":
        return validator_for(self.root)

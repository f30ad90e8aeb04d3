"""Follows `$ref`s within one document. Nothing is ever fetched."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import unquote


class Targets:
    """What the references of a document name."""

    def __init__(self, document: Any) -> None:
        self._document = document

    def find(self, reference: str, scope: Any = None) -> Any:
        """None if it is not in the document. `scope` is the nearest schema that has an `$id`."""
        address, _, fragment = reference.partition("#")
        if fragment and not fragment.startswith("/"):
            return self._named.get(f"#{fragment}") if not address or address in self._named else None
        target: Any
        for target in [self._named.get(address)] if address else [scope, self._document]:
            with suppress(LookupError, TypeError, ValueError):
                for step in steps_of(fragment):
                    target = target[int(step) if isinstance(target, list) else step]
                if target is not None:
                    return target
        return None

    @cached_property
    def _named(self) -> dict[str, Any]:
        named: dict[str, Any] = {}
        for node in objects_in(self._document):
            for lead, key in (("", "$id"), ("#", "$anchor"), ("#", "$dynamicAnchor")):
                if isinstance(node.get(key), str):
                    named.setdefault(lead + node[key].removesuffix("#"), node)
        return named


def steps_of(pointer: str) -> tuple[str, ...]:
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in unquote(pointer).split("/")[1:])


def objects_in(data: object) -> Iterator[dict[str, Any]]:
    pending = [data]
    for part in pending:
        if isinstance(part, dict):
            yield part
            pending += part.values()
        elif isinstance(part, list):
            pending += part

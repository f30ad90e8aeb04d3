"""Describes one value by a JSON Schema that holds its shape and none of its data."""

import ast
import json
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from contractcheck.english.value_kinds import ValueKind, kind_of_value
from contractcheck.quiet import quietly
from contractcheck.shapes.inferring.keys import field_names
from contractcheck.shapes.inferring.merging import Json, merged_all
from contractcheck.shapes.shape import PythonText

MOST_DEPTH = 12
MOST_VALUES = 20_000
LONGEST_TUPLE = 6
LONGEST_LITERAL = 200_000

_TYPES: dict[type, str] = {type(None): "null", bool: "boolean", int: "integer", float: "number"}
_FORMATS = {ValueKind.EMAIL: "email", ValueKind.URL: "uri"}


def schema_of(value: object, arguments: object = None) -> Json:
    """What is not plain data becomes `{}`. The call's `arguments` help to tell which keys are data."""
    return _Inference({text.casefold() for text in _texts_in(arguments)}).schema(value, 0)


def json_in(text: str) -> Any:
    """The object or list that the whole text spells, or None."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _literal_in(text: str) -> object:
    """The dict or list that `repr` wrote, or None."""
    if not text.startswith(("{'", "[{'", "['", "[(", "[[")) or len(text) > LONGEST_LITERAL:
        return None
    try:
        with quietly():
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict | list) else None


class _Inference:
    def __init__(self, arguments: Collection[str]) -> None:
        self._arguments = arguments
        self._budget = MOST_VALUES

    def schema(self, value: Any, depth: int) -> Json:
        self._budget -= 1
        # By exact class: a subclass may well offer attributes, or answer to any key.
        cls = type(value)
        if cls in _TYPES:
            return {"type": _TYPES[cls]}
        if depth > MOST_DEPTH or self._budget < -MOST_VALUES:
            return {}
        if cls is str:
            return self._text(value, depth)
        if cls in (dict, OrderedDict):
            return self._object(value, depth)
        if cls in (list, tuple, set):
            return self._array(list(value), cls, depth)
        return {}

    def _text(self, text: str, depth: int) -> Json:
        if (content := json_in(text)) is not None:
            return {"type": "string", "contentSchema": self.schema(content, depth + 1)}
        if (content := _literal_in(text)) is not None:
            inner = self.schema(content, depth + 1)
            return {"type": "string", "contentMediaType": PythonText.MEDIA_TYPE, "contentSchema": inner}
        look = kind_of_value(text)
        if look is ValueKind.DATE and len(text) == len("2000-01-01"):
            return {"type": "string", "format": "date"}
        return {"type": "string", "format": _FORMATS[look]} if look in _FORMATS else {"type": "string"}

    def _object(self, record: dict[Any, Any], depth: int) -> Json:
        fields = {name: self.schema(record[name], depth + 1) for name in field_names(record, self._arguments)}
        node: Json = {"type": "object"} | ({"properties": fields, "required": list(fields)} if fields else {})
        if others := [key for key in record if key not in fields]:
            node["additionalProperties"] = self._any_of([record[key] for key in others], depth)
            if not all(isinstance(key, str) for key in others):
                node["x-python-keys"] = {}
        return node

    def _array(self, elements: list[Any], cls: type, depth: int) -> Json:
        node: Json = {"type": "array"} | ({} if cls is list else {"x-python-type": cls.__name__})
        if cls is not set and len(elements) <= LONGEST_TUPLE and _are_mixed(elements):
            parts = [self.schema(element, depth + 1) for element in elements]
            return node | {"prefixItems": parts, "minItems": len(parts), "maxItems": len(parts)}
        return node | {"items": self._any_of(elements, depth)} if elements else node

    def _any_of(self, values: Sequence[Any], depth: int) -> Json:
        """Once the budget is spent, the first of many stands for the rest."""

        def schemas() -> Iterator[Json]:
            for value in values:
                yield self.schema(value, depth + 1)
                if self._budget < 0:
                    return

        return merged_all(schemas())


def _are_mixed(elements: Iterable[Any]) -> bool:
    """`["A", 3]` is a pair, and no list of texts and numbers."""
    return len({float if type(each) is int else type(each) for each in elements if each is not None}) > 1


def _texts_in(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        yield from (part.strip() for part in value[:1000].split(","))
    elif isinstance(value, dict | list | tuple) and depth < 3:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part, depth + 1)

"""Tells a dict whose keys are field names from one whose keys are data, which must not be written down.

In doubt it is a mapping: that misses a wrong key, but raises no false alarm and keeps no one's data.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

from contractcheck.english.value_kinds import looks_generated

MOST_FIELDS = 200
MOST_ALIKE_FIELDS = 40

_FIELD = re.compile(r"[@$_]{0,2}[^\W\d_](?:[\w-]| (?=[a-z])){0,47}")
_NAMESPACED = re.compile(r"@\w+\.[A-Za-z]+")
_NUMBERED_FIELD = re.compile(r"[A-Za-z_]+?(?:[a-z]|_)(?:\d{1,2}|256|512)(?:_?[A-Za-z][a-z]*)*|[a-z]\d\d?")


def field_names(record: Mapping[Any, Any], arguments: Collection[str]) -> list[str]:
    """The keys that are surely part of the shape. `arguments` are the texts that the call was given."""
    names = [key for key, value in record.items() if _is_name(key) and not _is_echo(key, value, arguments)]
    if len(names) < len(record) and _are_alike(record.values()):
        return []
    return [] if len(names) > MOST_FIELDS or _is_table(names, [record[name] for name in names]) else names


def _is_name(key: object) -> bool:
    if not isinstance(key, str) or not (_FIELD.fullmatch(key) or _NAMESPACED.fullmatch(key)):
        return False
    return not (looks_generated(key) or re.search(r"\d", key)) or _NUMBERED_FIELD.fullmatch(key) is not None


def _is_echo(key: str, value: object, arguments: Collection[str]) -> bool:
    """`prices("tea")` giving `{"tea": 3}`, or `{"ada": {"login": "ada"}}`."""
    if isinstance(value, dict) and any(isinstance(part, str) and part == key for part in value.values()):
        return True
    return key.casefold() in arguments


def _is_table(names: list[str], values: list[Any]) -> bool:
    if not names or not _are_alike(values):
        return False
    if len(names) > MOST_ALIKE_FIELDS or all(name.isupper() for name in names) or any(" " in name for name in names):
        return True
    if isinstance(values[0], dict):
        return len(names) > 1
    return _kind(values[0]) is not str and len(names) > 1 and all(name.istitle() for name in names)


def _are_alike(values: Collection[Any]) -> bool:
    if len(set(map(_kind, values))) > 1:
        return False
    key_sets = [value.keys() for value in values if isinstance(value, dict) and value]
    return all(2 * len(keys & key_sets[0]) > min(len(keys), len(key_sets[0])) for keys in key_sets) or not any(
        _is_name(key) for keys in key_sets for key in keys
    )


def _kind(value: object) -> type:
    return float if type(value) is int else type(value)

"""Believable scalars, chosen by a schema's format and bounds and by the name of the field."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from contractcheck.english.words import words_of
from contractcheck.testing.values.arms import Arm

_BY_FORMAT = {
    "date": ["2031-03-14", "2031-11-02", "2029-07-21"],
    "date-time": ["2031-03-14T09:30:00Z", "2031-11-02T17:05:00Z", "2029-07-21T23:45:10Z"],
    "time": ["09:30:00Z", "17:05:00Z", "23:45:10Z"],
    "duration": ["PT30M", "P2D", "PT4H"],
    "email": ["ada@example.com", "noor@example.org", "kenji@example.net"],
    "uri": ["https://example.com/a", "https://example.org/docs/7", "https://example.net/x?page=2"],
    "hostname": ["example.com", "www.example.org", "mail.example.net"],
    "ipv4": ["192.0.2.1", "198.51.100.7", "203.0.113.42"],
    "ipv6": ["2001:db8::1", "2001:db8::7", "2001:db8:1::42"],
    "uuid": [f"{digit * 8}-5d2e-4b7a-9c13-0f6e8a2b4c7d" for digit in "3a7"],
}
_BY_LAST_WORD: dict[str, Sequence[str]] = {
    **dict.fromkeys(("email", "recipient"), _BY_FORMAT["email"]),
    **dict.fromkeys(("url", "uri", "link", "homepage"), _BY_FORMAT["uri"]),
    **dict.fromkeys(("date", "day", "on"), _BY_FORMAT["date"]),
    **dict.fromkeys(("at", "timestamp"), _BY_FORMAT["date-time"]),
    **dict.fromkeys(("city", "location", "origin", "destination"), ("Lisbon", "Osaka", "São Paulo")),
    **dict.fromkeys(("path", "file", "filename"), ("notes.txt", "reports/march.csv", "drafts/plan.md")),
    "name": ["Aurora", "Blue Harbour", "Zoë"],
    "currency": ["EUR", "USD", "JPY"],
}
_TEXTS = ["alpha", "spring sale", "Needs a second look", "naïve café"]
_ID_WORDS = frozenset({"id", "ids", "sku", "uuid", "token", "cursor"})


def is_identifier(name: str) -> bool:
    return not _ID_WORDS.isdisjoint(words_of(name)[-1:])


def samples(arm: Arm, name: str, *, edges: bool) -> list[Any]:
    """Candidates, still to be checked against the arm's constraints. `edges` adds zero, negatives and empty text."""
    if arm.choices:
        return list(arm.choices)
    if arm.cls is bool:
        return [False, True]
    stated = arm.said.get("examples")
    examples = [each for each in stated if type(each) is arm.cls] if isinstance(stated, list) else []
    found = _texts(arm, name, edges) if arm.cls is str else _numbers(arm, name, edges)
    return list(dict.fromkeys([*examples, *found]))


def _texts(arm: Arm, name: str, edges: bool) -> Iterator[str]:
    if (form := str(arm.said.get("format"))) in _BY_FORMAT:
        yield from _BY_FORMAT[form]
        return
    words = words_of(name) or ("",)
    prefix = words[-2:][0][:3]
    texts = (
        [f"{prefix}_{number}" for number in _identifiers(name)]
        if is_identifier(name)
        else _BY_LAST_WORD.get(words[-1], _TEXTS)
    )
    shortest, longest = int(arm.said.get("minLength", 0)), int(arm.said.get("maxLength", 1000))
    yield from (text.ljust(min(shortest, 10_000), "x")[:longest] for text in texts)
    yield from [""] * edges


def _numbers(arm: Arm, name: str, edges: bool) -> Iterator[float]:
    if is_identifier(name):
        yield from _identifiers(name)
    else:
        yield from [0, 1] * edges
        yield from [3, 12, 40, 250] if arm.cls is int else [12.5, 40, 19.99, 250.75]
        yield from [-2] * edges
    limits = [arm.said.get(key) for key in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")]
    bounds = [limit for limit in limits if type(limit) in (int, float) and abs(limit or 0) < 1e15]
    step = arm.said.get("multipleOf", 1)
    for bound in [*bounds, *([0] if "multipleOf" in arm.said else [])]:
        near = [(math.floor(bound / step) + offset) * step for offset in (1, 0, -1)]
        yield from (int(each) if arm.cls is int else round(each, 9) for each in near)
    if len(bounds) > 1 and arm.cls is float:
        yield (bounds[0] + bounds[-1]) / 2  # type: ignore[operator]


def _identifiers(name: str) -> list[int]:
    """Each name has ids of its own, so that one passed for another shows."""
    first = 1000 + sum(map(ord, name)) * 37 % 5000
    return [first, first + 1317, first + 2846]

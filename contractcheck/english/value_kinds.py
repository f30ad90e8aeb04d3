"""What kind of thing a value is, by its form; and what kind a parameter or field holds, by its name and format."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from contractcheck.english.nouns import SECRETS
from contractcheck.english.words import stem, stems_of, words_of


class ValueKind(StrEnum):
    IDENTIFIER = "identifier"
    EMAIL = "e-mail address"
    URL = "URL"
    PHONE = "phone number"
    STREET = "street address"
    DATE = "date"
    AMOUNT = "amount"


_PATTERNS = {
    ValueKind.EMAIL: r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    ValueKind.URL: r"(?:https?://|www\.)\S+",
    ValueKind.DATE: r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?",
    ValueKind.PHONE: r"\+\d[\d ()-]{7,18}",
    ValueKind.STREET: r"\d{1,5} (?:[A-Z]\w+ ){1,3}(?:St|Street|Ave|Avenue|Rd|Road|Lane|Blvd|Boulevard|Drive|Way)\b.*",
}
_ANY_PATTERN = re.compile("|".join(f"(?P<{kind.name}>{each})" for kind, each in _PATTERNS.items()))
_FORMATS = {
    "email": ValueKind.EMAIL,
    "uri": ValueKind.URL,
    "url": ValueKind.URL,
    "date": ValueKind.DATE,
    "date-time": ValueKind.DATE,
    "uuid": ValueKind.IDENTIFIER,
}
_BY_LAST_WORD = {
    **dict.fromkeys(SECRETS | stems_of("id uuid guid sku iban isbn"), ValueKind.IDENTIFIER),
    **dict.fromkeys(stems_of("url uri"), ValueKind.URL),
    **{stem("email"): ValueKind.EMAIL, stem("phone"): ValueKind.PHONE, stem("date"): ValueKind.DATE},
}
# The words by which a description offers to take a kind.
WORDS_FOR = {
    ValueKind.EMAIL: stems_of("email mail address"),
    ValueKind.URL: stems_of("url uri link"),
    ValueKind.DATE: stems_of("date day time"),
    ValueKind.PHONE: stems_of("phone"),
}
_GENERATED = re.compile(r"[A-Za-z]{1,12}[-_#]?[0-9a-fA-F-]*\d[\w-]*|[0-9a-f]{8}[0-9a-f-]*")
_SHORTEST_GENERATED, _SHORTEST_PROSE = 4, 300


def kind_of_value(value: object) -> ValueKind | None:
    found = _ANY_PATTERN.fullmatch(value) if isinstance(value, str) and len(value) < _SHORTEST_PROSE else None
    return ValueKind[str(found.lastgroup)] if found else None


def kind_named(name: str, formats: Iterable[str] = ()) -> ValueKind | None:
    """A schema's `format` counts before the name."""
    for declared in formats:
        if declared in _FORMATS:
            return _FORMATS[declared]
    return _by_last_word(name)


@lru_cache(maxsize=4096)
def _by_last_word(name: str) -> ValueKind | None:
    words = words_of(name)
    return _BY_LAST_WORD.get(stem(words[-1])) if words else None


def looks_generated(value: str) -> bool:
    """Such as `INV-2041` or `cus_8f3a`: no one would choose it as a word."""
    return len(value) >= _SHORTEST_GENERATED and _GENERATED.fullmatch(value) is not None

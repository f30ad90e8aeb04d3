"""What kind of thing a value is, by its look; and what kind a parameter or field holds, by its name and schema."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Scalar, Shape


class ValueKind(StrEnum):
    IDENTIFIER = "identifier"
    EMAIL = "e-mail address"
    URL = "URL"
    PHONE = "phone number"
    STREET = "street address"
    DATE = "date"
    AMOUNT = "amount"


_LOOKS = {
    ValueKind.EMAIL: r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    ValueKind.URL: r"(?:https?://|www\.)\S+",
    ValueKind.DATE: r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?",
    ValueKind.PHONE: r"\+\d[\d ()-]{7,18}",
    ValueKind.STREET: r"\d{1,5} (?:[A-Z]\w+ ){1,3}(?:St|Street|Ave|Avenue|Rd|Road|Lane|Blvd|Boulevard|Drive|Way)\b.*",
}
_ANY_LOOK = re.compile("|".join(f"(?P<{kind.name}>{look})" for kind, look in _LOOKS.items()))
_FORMATS = {
    "email": ValueKind.EMAIL,
    "uri": ValueKind.URL,
    "url": ValueKind.URL,
    "date": ValueKind.DATE,
    "date-time": ValueKind.DATE,
    "uuid": ValueKind.IDENTIFIER,
}
_LAST_WORDS = {
    **dict.fromkeys(("id", "uuid", "guid", "sku", "token", "iban", "isbn", "password", "secret"), ValueKind.IDENTIFIER),
    **dict.fromkeys(("url", "uri"), ValueKind.URL),
    **{"email": ValueKind.EMAIL, "phone": ValueKind.PHONE, "date": ValueKind.DATE},
}
_KINDS_BY_STEM = {stem(word): kind for word, kind in _LAST_WORDS.items()}
# Numbers that say how to fetch or show something, and which a program is free to choose.
_SETTINGS = frozenset(
    map(
        stem,
        """page limit offset size max maximum min minimum top per timeout retry retries precision decimal digit place
        depth level index position priority zoom radius width height indent line version interval batch skip first last
        k n results base seed threshold tolerance ttl""".split(),
    )
)
_QUANTITIES = frozenset(
    map(
        stem,
        "amount price cost total fee balance salary payment cent quantity qty rate budget fare tip share unit".split(),
    )
)


def kind_of_value(value: object) -> ValueKind | None:
    found = _ANY_LOOK.fullmatch(value) if isinstance(value, str) and len(value) < 300 else None
    return ValueKind[str(found.lastgroup)] if found else None


def kind_named(name: str, schema: Schema | None = None) -> ValueKind | None:
    for declared in schema.values_of("format") if schema else ():
        if declared in _FORMATS:
            return _FORMATS[declared]
    return _kind_by_name(name)


@lru_cache(maxsize=4096)
def _kind_by_name(name: str) -> ValueKind | None:
    words = words_of(name)
    return _KINDS_BY_STEM.get(stem(words[-1])) if words else None


def is_setting(name: str) -> bool:
    stems = stems_of(name)
    return bool(stems & _SETTINGS) and not stems & _QUANTITIES


def is_quantity(name: str) -> bool:
    return not _QUANTITIES.isdisjoint(stems_of(name))


def looks_generated(value: str) -> bool:
    """Such as `INV-2041` or `cus_8f3a`: no one would choose it as a word."""
    return (
        re.fullmatch(r"[A-Za-z]{1,12}[-_#]?[0-9a-fA-F-]*\d[\w-]*|[0-9a-f]{8}[0-9a-f-]*", value) is not None
        and len(value) >= 4
    )


def kind_of_field(name: str, shapes: Iterable[Shape]) -> ValueKind | None:
    formats = [shape.format for shape in shapes if isinstance(shape, Scalar) and shape.format in _FORMATS]
    return _FORMATS[formats[0]] if formats and formats[0] else kind_named(name)

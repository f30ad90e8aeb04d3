"""Values and names, written as code and as words."""

import json
import keyword
import re

from contractcheck.english.words import words_of


def literal(value: object) -> str:
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
        case dict():
            return "{" + ", ".join(f"{literal(key)}: {literal(part)}" for key, part in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(literal, value)) + "]"
        case set() if value:
            return "{" + ", ".join(sorted(map(literal, value))) + "}"
    return ascii(value)


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)


def prose(name: object) -> str:
    return " ".join(words_of(str(name))) or "value"


def singular(noun: str) -> str:
    return re.sub(r"ies$", "y", noun) if noun.endswith("ies") else re.sub(r"(?<=[^su])s$", "", noun)


def plural(noun: str) -> str:
    return noun if noun.endswith("s") else re.sub(r"(?<=[^aeo])y$", "ie", noun) + "s"

"""The shape of a result, as a description tells it: in a sentence, or in a `Returns:` section with a list of keys."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from contractcheck.english.lists import LONGEST_PROSE, list_at, sentences_of
from contractcheck.english.words import whole_words

Json = dict[str, Any]

_TYPES = {
    "string": "str string strings text",
    "integer": "int integer integers",
    "number": "float floats number numbers",
    "boolean": "bool boolean booleans",
    "array": "list array",
    "object": "dict dicts dictionary dictionaries object objects record records mapping map",
}
_TYPE_OF = {word: name for name, words in _TYPES.items() for word in words.split()}
_OPENING = (
    r"(?i)(?:(?:it|this \w+) )?(?:returns?|responds with|the (?:result|response|output) is)\b:? *"
    r"|(?=JSON\b)|:returns?: *"
)
_HEAD = (
    r"(?i)(?:(?:an?|the) )?(?:JSON(?:[- ](?:encoded|formatted))?(?: (?:text|string))?(?::| of| containing)? )?"
    r"(?:an? )?(\w+)"
)
_KEYS = (
    r"(?i)\b(?P<verb>with|has|have|having|containing|contains|including|includes) (?:the )?(?:following |these )?"
    r"(?:(?:keys?|fields|properties)\b|(?=[`'\"])|(?<=objects with )|(?=:))"
)
_ENTRY = re.compile(r"""(\s*)(?:[-*•] +)?[`'"*]*([A-Za-z_]\w*)[`'"*]*(?: ?\(([^()]*)\))?(?::| - |$)\s*(.*)""")
_BLOCK_START = r"""\n(?= *(?:[-*•] |[`'"]?\w+[`'"]?(?: ?\([^()]*\))?:(?:\s|$))|\n)"""
_HEADINGS = frozenset("Args Arguments Parameters Raises Example Examples Note Notes Errors Usage".split())
_PARTIAL = whole_words(r"etc|such as|e\.g|includ\w+|among|at least|plus|additional|other (?:keys|fields)")
_CONDITIONAL = whole_words("if|when|unless|otherwise|depending|either")
_SOMETIMES = whole_words("optional|only|if|when")
_NOTHING = whole_words("none|null")
_FAILURE = whole_words(r"error\w*|fail\w*|none|null|empty")
_MOST_DEPTH = 4


class Told(NamedTuple):
    schema: Json
    sentence: str


def results_told(description: str) -> Iterator[Told]:
    """Each passage that tells of a result. Its schema is empty where it tells of one only in some cases."""
    blocks = re.split(_BLOCK_START, re.sub(r"\n(?: *\n)+", "\n\n", description.expandtabs()[:LONGEST_PROSE]))
    for at, block in enumerate(blocks):
        is_heading = re.fullmatch(r"(?i)\s*returns?:\s*", block) is not None
        # A section's first line often has the form of an entry, as in `dict: The order`.
        has_head = is_heading and at + 1 < len(blocks) and not blocks[at + 1].lstrip().startswith(("-", "*", "•"))
        text = re.sub(
            r"(?i)^\s*returns?:?\s*(?:\n\s*-{3,})?\s*\n", "Returns: ", block + (blocks[at + 1] if has_head else "")
        )
        sentences = sentences_of(re.sub(r"(?i)^\s*(returns?:)\s+", r"\1 ", text))
        for number, sentence in enumerate(sentences):
            if opening := re.match(_OPENING, sentence):
                said, rest = sentence[opening.end() :], sentences[number + 1 :]
                if rest and re.match(r"(?i)each \w+ (?:is|has|contains)\b", rest[0]):
                    said, sentence, rest = f"{said[:-1]}, {rest[0]}", f"{sentence} {rest[0]}", rest[1:]
                entries = [] if rest else _entries(blocks[at + 1 + has_head :])
                if (schema := _told(said, entries)) is not None:
                    yield Told(schema, sentence)


def _told(said: str, entries: list[re.Match[str]]) -> Json | None:
    if re.match(r"(?i)`?true`? (?:if|when)\b.*\bfalse\b", said):
        return {"type": "boolean"}
    schema, plain = _shape(said, entries, 0), re.sub(r"\([^()]*\)", "", said)
    if _CONDITIONAL.search(plain) and not _FAILURE.search(plain):
        return {}
    if not schema or (_CONDITIONAL.search(plain) and _FAILURE.search(plain.partition(" or ")[0])):
        return None
    return {"anyOf": [schema, {"type": "null"}]} if _NOTHING.search(plain) else schema


def _entries(blocks: list[str]) -> list[re.Match[str]]:
    found = []
    for block in blocks:
        entry = _ENTRY.match(block.partition("\n")[0])
        if entry is None or block.strip().partition(":")[0] in _HEADINGS:
            break
        found.append(entry)
    return found


def _shape(said: str, entries: list[re.Match[str]], depth: int) -> Json:
    head = re.match(_HEAD, said)
    kind = _TYPE_OF.get(head[1].lower()) if head else None
    rest = said[head.end() :] if head else said
    # "The number of rows" and "the text of a page" say what a value means, and not what it is.
    if kind not in ("array", "object") and not re.match(r"[:.,]|$| (?:indicating|or None)\b| \| None", rest):
        kind = None
    record = _record(said, entries, depth) if depth < _MOST_DEPTH else {}
    if kind == "array":
        element = re.match(r"(?:\[| of )(\w+)(?:[\].,:\[]|$)", rest)
        named = _TYPE_OF.get(element[1].lower()) if element else None
        items = record or ({"type": named} if named else {})
        return {"type": "array"} | ({"items": items} if items else {})
    if record and (kind == "object" or not said or (said.startswith(("with", "JSON")) and "each" not in said)):
        return record
    if kind:
        return {"type": kind}
    # "The total (float)", or "the name (str) with its count (int)".
    glosses = [_TYPE_OF.get(each) for each in re.findall(r"\(([^()]*)\)", said)]
    if (
        not glosses
        or not all(glosses)
        or not re.search(r"\)\.?$", said)
        or re.search(r"\b(?:or|each|all|list)\b", said)
    ):
        return {}
    parts = [{"type": each} for each in glosses]
    pair = {"type": "array", "prefixItems": parts, "minItems": len(parts), "maxItems": len(parts)}
    return parts[0] if len(parts) == 1 else pair | {"x-python-type": "tuple"}


def _record(said: str, entries: list[re.Match[str]], depth: int) -> Json:
    fields: Json = {}
    optional, is_whole = set(), True
    if (cue := re.search(_KEYS, said)) and (listed := list_at(said[cue.end() :], r"[A-Za-z_]\w*")).items:
        fields = {key: _shape(gloss, [], depth + 1) for key, gloss in listed.items.items() if " " not in key}
        optional = {key for key, gloss in listed.items.items() if _SOMETIMES.search(gloss)}
        is_whole = listed.is_whole and len(fields) == len(listed.items)
    elif entries and (said.endswith(":") or not said):
        starts = [at for at, entry in enumerate(entries) if len(entry[1]) <= len(entries[0][1])]
        for start, end in zip(starts, [*starts[1:], len(entries)], strict=True):
            _, key, gloss, prose = entries[start].groups("")
            inner = entries[start + 1 : end]
            fields[key] = (
                _shape(f"{gloss}: {prose}" if gloss else prose if inner else "", inner, depth + 1)
                if (gloss or inner)
                else {}
            )
            optional |= {key} if _SOMETIMES.search(f"{gloss} {prose}") else set()
        # A list of capitalised words tells of a text's parts, and names no keys.
        fields = {} if all(key.istitle() for key in fields) or (not said and len(fields) < 2) else fields
    if not fields:
        return {}
    record = {"type": "object", "properties": fields, "required": [key for key in fields if key not in optional]}
    return record if is_whole and not _PARTIAL.search(said) else record | {"additionalProperties": True}

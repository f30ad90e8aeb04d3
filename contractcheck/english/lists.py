"""Sentences, and the lists of names or values in them."""

import re
from typing import NamedTuple

LONGEST_PROSE, LONGEST_SENTENCE = 6000, 1000
_LONGEST_JOINED = 200

_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!\.\.\.)(?<=[.!?])\s+(?=[^\sa-z]|[a-z]+_)|\n *(?=[^\sa-z])")
QUOTED = r"""`?"([^"\n]{1,80})"`?|`?(?<!\w)'([^'\n]{1,80})'`?|`([^`\n]{1,80})`"""
_GLOSS = r"(?: ?\(((?:[^()]|\([^()]*\)){0,200})\))?"
_SEPARATOR = re.compile(r" ?, ?(?:(?:and|or) )?| (?:and|or) | ?\| ?")
_END = re.compile(r"\]?(?:[.;)]?\s*$|\)|[;,]? \(?[Dd]efault)")
_NO_ITEM = frozenset("etc more others other so a an the its their".split())


class Listed(NamedTuple):
    # Each item, with what stands in brackets after it.
    items: dict[str, str]
    # False where the sentence goes on, so that there may be more.
    is_whole: bool


def sentences_of(prose: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _SENTENCE_END.split(prose[:LONGEST_PROSE]))
    return [part for part in parts if 0 < len(part) <= LONGEST_SENTENCE]


def quoted_in(text: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(QUOTED, text)]


def list_at(text: str, bare: str | None = None) -> Listed:
    """The list that the text starts with: of quoted items, or else of items that have the pattern `bare`."""
    text = text.lstrip(" :[")
    item = re.compile(f"(?:{QUOTED if bare is None or re.match(QUOTED, text) else f'({bare})'}){_GLOSS}")
    items: dict[str, str] = {}
    at = end = 0
    while found := item.match(text, at):
        *spellings, gloss = found.groups("")
        if (name := "".join(spellings)) in _NO_ITEM and len(spellings) == 1:
            break
        items[name], end = gloss, found.end()
        if not (separator := _SEPARATOR.match(text, end)) or _END.match(text, end):
            break
        at = separator.end()
    return Listed(items, bool(items and _END.match(text, end)))


def parts_listed_in(text: str, task: str) -> list[str]:
    """The parts of a text with commas, if the task lists just those, as in "a, b and c"."""
    parts = [part.strip() for part in text.split(",")] if "," in text and len(text) < _LONGEST_JOINED else []
    if len(parts) < 2 or not all(parts) or text.casefold() in task.casefold():
        return []
    *first, last = map(re.escape, parts)
    pattern = rf"\b{', (?:an? )?'.join(first)},? (?:and|or) (?:an? )?{last}\b"
    return parts if re.search(pattern, task, re.IGNORECASE) else []

"""Whether a tool reads or writes: from its annotations, else from the verb in its name or description."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from contractcheck.english.descriptions import ASKS_WHETHER, GIVES_BACK, RETURNS_LIST, SAYS_IRREVERSIBLE, SAYS_READ_ONLY
from contractcheck.english.lists import sentences_of
from contractcheck.english.verbs import (
    GIVING_BACK,
    MAY_COMPUTE,
    PHRASAL_WRITES,
    READ_VERBS,
    WRITE_VERBS,
    described_verb,
    named_verb,
)
from contractcheck.english.words import stems_of, words_of


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


def annotated_effect(annotations: Mapping[str, Any]) -> Effect | None:
    if isinstance(read_only := annotations.get("readOnlyHint"), bool):
        return Effect.READ if read_only else Effect.WRITE
    if annotations.get("destructiveHint") is True:
        return Effect.WRITE
    if isinstance(method := annotations.get("method"), str):
        return Effect.READ if method.upper() in ("GET", "HEAD", "OPTIONS", "TRACE", "QUERY") else Effect.WRITE
    return None


def annotated_idempotence(annotations: Mapping[str, Any]) -> bool | None:
    if isinstance(hint := annotations.get("idempotentHint"), bool):
        return hint
    return str(annotations.get("method")).upper() in ("PUT", "DELETE") or None


def described_effect(name: str, description: str) -> Effect:
    # Against the verb in its name, such words are more likely about something else.
    if SAYS_IRREVERSIBLE.search(description) and named_verb(name) not in READ_VERBS:
        return Effect.WRITE
    if SAYS_READ_ONLY.search(description) and not {named_verb(name), described_verb(description)} & WRITE_VERBS:
        return Effect.READ
    if (effect := _effect_of_idiom(name, description)) is not None:
        return effect
    if stems_of(name) <= MAY_COMPUTE:
        return Effect.UNKNOWN
    named, described = _effect_of_verb(named_verb(name)), _effect_of_verb(described_verb(description))
    if named is Effect.WRITE and (described is Effect.READ or RETURNS_LIST.search(description)):
        return Effect.UNKNOWN
    return described if named is Effect.UNKNOWN else named


def _effect_of_idiom(name: str, description: str) -> Effect | None:
    """In `return_order` and `check_in`, a verb for reading names a write."""
    words, opening = words_of(name.rpartition(".")[2]), description.partition(". ")[0]
    if words[:2] in PHRASAL_WRITES and not ASKS_WHETHER.search(f"{' '.join(words)} {opening}"):
        return Effect.WRITE
    if words[:1] != GIVING_BACK:
        return None
    is_write = not opening or GIVES_BACK.search(description) or described_verb(description) in WRITE_VERBS
    return Effect.WRITE if is_write else Effect.UNKNOWN


def _effect_of_verb(verb: str | None) -> Effect:
    return Effect.READ if verb in READ_VERBS else Effect.WRITE if verb in WRITE_VERBS else Effect.UNKNOWN


def effect_sentence(name: str, description: str) -> str:
    """The words that `described_effect` goes by."""
    sentences = sentences_of(description)
    stating = (each for each in sentences if SAYS_IRREVERSIBLE.search(each) or SAYS_READ_ONLY.search(each))
    return next(stating, name if named_verb(name) or not sentences else sentences[0])

"""Whether a tool reads or writes: from its annotations, else from the verb in its name or description."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from contractcheck.words import stem, words_of


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


def _verbs(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_READS = _verbs("""
    analyze browse calculate check compare compute convert count decode describe display estimate explain fetch
    filter find get inspect list load look lookup peek preview query quote read retrieve return scan search show
    summarize translate validate view""")
_WRITES = _verbs("""
    accept acknowledge activate add adjust append apply approve archive assign attach ban block book buy cancel
    capture change charge checkout clear close comment commit complete copy create deactivate decline delete deploy
    deposit disable drop edit enable fill follow forward fund grant insert invite lock login logout make mark merge
    modify move notify patch pay place post publish purchase push put reboot refund register reject release remove
    rename renew reopen replace reply reschedule reserve reset resolve restart restore revoke rollback save scale
    schedule sell send set share start stop submit subscribe terminate transfer trash turn unfollow unlock
    unsubscribe update upload upsert withdraw write""")
# These compute as often as they write ("add two numbers"), so they need an object to count.
_NEED_AN_OBJECT = _verbs("add apply make")
_SENTENCE_START = re.compile(r"(?:^|[.:]\s+)(\w+)")
_RETURNS_RESULTS = re.compile(r"\breturns? (?:a|the) list of\b", re.IGNORECASE)


def effect_of(name: str, description: str, annotations: Mapping[str, Any]) -> Effect:
    if isinstance(read_only := annotations.get("readOnlyHint"), bool):
        return Effect.READ if read_only else Effect.WRITE
    if annotations.get("destructiveHint") is True:
        return Effect.WRITE
    if isinstance(method := annotations.get("method"), str):
        return Effect.READ if method.upper() in ("GET", "HEAD", "OPTIONS") else Effect.WRITE
    words = words_of(name.rpartition(".")[2])
    if len(words) == 1 and "." not in name and stem(words[0]) in _NEED_AN_OBJECT:
        return Effect.UNKNOWN
    named, described = _named_effect(words), _described_effect(description)
    if named is Effect.WRITE and (described is Effect.READ or _RETURNS_RESULTS.search(description)):
        return Effect.UNKNOWN
    return described if named is Effect.UNKNOWN else named


def verb_of(name: str) -> str | None:
    """The stem of the verb in a tool's name."""
    return _verb_among(words_of(name.rpartition(".")[2]))


def _verb_among(words: tuple[str, ...]) -> str | None:
    # A verb is written bare: `books` and `booking` are nouns.
    verbs = [stem(word) for word in words if not re.search(r"[^s]s$|ing$|ed$", word)]
    known = [verb for verb in verbs if verb in _READS or verb in _WRITES]
    if not known or stem(words[0]) == known[0] and known[-1] not in _NEVER_NOUNS:
        return known[0] if known else None
    return next((verb for verb in known if verb in _NEVER_NOUNS), known[0])


# In `post_get` or `comment_delete`, the first word is the noun.
_NEVER_NOUNS = _verbs("get fetch retrieve create delete remove")


def _named_effect(words: tuple[str, ...]) -> Effect:
    return _effect_of_verb(_verb_among(words))


def _described_effect(description: str) -> Effect:
    for word in _SENTENCE_START.findall(description.strip())[:3]:
        if (effect := _effect_of_verb(stem(word.lower()))) is not Effect.UNKNOWN:
            # A later "Returns ..." says nothing about what the tool does first.
            return effect if stem(word.lower()) != "return" or description.startswith(word) else Effect.UNKNOWN
    return Effect.UNKNOWN


def _effect_of_verb(verb: str | None) -> Effect:
    return Effect.READ if verb in _READS else Effect.WRITE if verb in _WRITES else Effect.UNKNOWN

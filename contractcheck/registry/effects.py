"""Whether a tool reads or writes: from its annotations, else from the verb in its name or description."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from contractcheck.english.words import is_inflected, stem, stems_of, words_of


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


READ_VERBS = stems_of("""
    analyze browse calculate check compare compute convert count decode describe display estimate evaluate explain
    fetch filter find get inspect list load look lookup peek preview query quote read retrieve return scan search show
    summarize track translate validate view""")
WRITE_VERBS = stems_of("""
    accept acknowledge activate add adjust append apply approve archive assign attach authenticate ban block book buy
    cancel capture change charge checkout clear close comment commit complete copy create deactivate decline delete
    deploy deposit disable drop edit enable fill follow forward fund grant insert invite lock login logout make mark
    merge modify move notify patch pay place post press publish purchase push put reboot refund register reject
    release remove rename renew reopen replace reply reschedule reserve reset resolve restart restore revoke rollback
    save scale schedule sell send set share start stop submit subscribe terminate transfer trash turn unfollow unlock
    unsubscribe update upload upsert void withdraw write""")
# These compute as often as they write ("add two numbers"), so alone they say nothing.
_NEED_AN_OBJECT = stems_of("add apply make")
# In `post_get` or `comment_delete`, the first word is the noun.
_NEVER_NOUNS = stems_of("get fetch retrieve create delete remove")
# After the first sentence, these describe the signature and not the work.
_SIGNATURE_VERBS = stems_of("return accept")
_SENTENCE_START = re.compile(r"(?:^|[.:]\s+)(\w+)")
_RETURNS_RESULTS = re.compile(r"\breturns? (?:a|the) list of\b", re.IGNORECASE)


def effect_of(name: str, description: str, annotations: Mapping[str, Any]) -> Effect:
    if isinstance(read_only := annotations.get("readOnlyHint"), bool):
        return Effect.READ if read_only else Effect.WRITE
    if annotations.get("destructiveHint") is True:
        return Effect.WRITE
    if isinstance(method := annotations.get("method"), str):
        return Effect.READ if method.upper() in ("GET", "HEAD", "OPTIONS", "TRACE", "QUERY") else Effect.WRITE
    if stems_of(name) <= _NEED_AN_OBJECT:
        return Effect.UNKNOWN
    named, described = _effect_of_verb(named_verb(name)), _effect_of_verb(described_verb(description))
    if named is Effect.WRITE and (described is Effect.READ or _RETURNS_RESULTS.search(description)):
        return Effect.UNKNOWN
    return described if named is Effect.UNKNOWN else named


def named_verb(name: str) -> str | None:
    """The stem of the verb in a tool's name. A verb is written bare: `books` and `booking` are nouns."""
    bare = [stem(word) for word in words_of(name.rpartition(".")[2]) if not is_inflected(word)]
    verbs = [verb for verb in bare if verb in READ_VERBS or verb in WRITE_VERBS]
    if (
        len(verbs) > 1
        and verbs[-1] == bare[-1]
        and verbs[0] not in READ_VERBS | _NEVER_NOUNS
        and verbs[-1] in _NEVER_NOUNS
    ):
        return verbs[-1]
    return verbs[0] if verbs else None


def described_verb(description: str) -> str | None:
    """The stem of the first verb that opens a sentence."""
    for at, word in enumerate(_SENTENCE_START.findall(description.strip())[:4]):
        verb = stem(word.lower())
        if (verb in READ_VERBS or verb in WRITE_VERBS) and not (at and verb in _SIGNATURE_VERBS):
            # A later sentence is as often advice ("Set `deep` to ...") as the work, unless a label introduces it.
            return verb if not at or verb in READ_VERBS or re.search(rf":\s+{word}\b", description) else None
    return None


def _effect_of_verb(verb: str | None) -> Effect:
    return Effect.READ if verb in READ_VERBS else Effect.WRITE if verb in WRITE_VERBS else Effect.UNKNOWN

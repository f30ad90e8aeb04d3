"""Names and prose as words: splitting, stemming, near misses and lists for messages."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ed|(?<![su])s)$")
_INFLECTED = re.compile(r"[^s]s$|\w{3}ing$|[^e]ed$")
_DOUBLED_END = re.compile(r"(?<=\w\w)([b-df-hj-np-rtv-z])\1$")
_LONGEST_NAME, _LONGEST_PHRASE = 80, 200
_MOST_LISTED, _LONGEST_LIST = 12, 240
# The most characters in a message, a help or a note.
LONGEST_TEXT = 400
_CLOSE = 0.75


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """`findParcelID` and `find_parcel_id` both give `("find", "parcel", "id")`."""
    return tuple(map(str.lower, _WORD.findall(text)))


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """A crude stem, good for comparing only: `cancelled`, `cancels` and `cancel` agree.

    It takes off inflections only. Snowball also takes off derivations, so that nouns pass for verbs: `activity` would
    agree with `activate`, and `activity_list` would be a write.
    """
    if word == "ids":
        return "id"
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    bare = _DOUBLED_END.sub(r"\1", _SUFFIX.sub("", _SUFFIX.sub("", word)))
    return bare[:-1] if len(bare) > 3 and bare.endswith("e") else bare


@lru_cache(maxsize=4096)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, words_of(text)))


def content_stems(phrase: str) -> tuple[str, ...]:
    """The stems of a short phrase, in order and without articles."""
    return tuple(stem(word) for word in words_of(phrase[:_LONGEST_PHRASE]) if word not in ("the", "a", "an"))


def whole_words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The one candidate that is really close to `name`. A tie gives none."""
    ranked = sorted(((_likeness(name, candidate), candidate) for candidate in set(candidates)), reverse=True)
    if not ranked or ranked[0][0] < _CLOSE or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
        return None
    return ranked[0][1]


def _likeness(left: str, right: str) -> float:
    left_stems, right_stems = stems_of(left), stems_of(right)
    if not left_stems or not right_stems:
        return 0.0
    if left_stems == right_stems:
        return 1.0
    if left_stems < right_stems or right_stems < left_stems:
        return _CLOSE + 0.2 * len(left_stems & right_stems) / len(left_stems | right_stems)
    matcher = SequenceMatcher(None, "".join(words_of(left))[:_LONGEST_NAME], "".join(words_of(right))[:_LONGEST_NAME])
    return matcher.ratio() if matcher.real_quick_ratio() >= _CLOSE and matcher.quick_ratio() >= _CLOSE else 0.0


def listing(parts: Iterable[str], conjunction: str = "and", most: int = _MOST_LISTED) -> str:
    """`a, b and c`; a long list ends with the number left out."""
    shown = list(parts)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def names(parts: Iterable[object], conjunction: str = "and") -> str:
    shown = [f"`{shortened(str(part), _LONGEST_NAME)}`" for part in parts]
    fitting = sum(length <= _LONGEST_LIST for length in accumulate(map(len, shown[:_MOST_LISTED])))
    return listing(shown, conjunction, fitting)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Control and direction-changing characters are shown as escapes, and tabs as spaces."""
    if text.isprintable():
        return text
    return "".join("    " if c == "\t" else c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def clipped(text: str) -> str:
    """A long quotation is cut first, so that the sentence around it survives."""
    if len(text) <= LONGEST_TEXT:
        return text
    text = re.sub(r"`([^`]*)`", lambda quoted: f"`{shortened(quoted[1], _LONGEST_NAME)}`", text)
    if len(text) <= LONGEST_TEXT:
        return text
    cut = shortened(text, LONGEST_TEXT - 1)
    return cut + "`" * (cut.count("`") % 2)


def is_inflected(word: str) -> bool:
    """`books`, `booking` and `booked`, as against the bare `book`."""
    return _INFLECTED.search(word) is not None

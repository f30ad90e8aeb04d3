"""Which name was meant. Stricter than advice, which a reader weighs: `min_price` is no slip for `max_price`."""

import re
from collections.abc import Iterable

from contractcheck.english.words import closest, words_of


def meant_name(name: str, candidates: Iterable[str]) -> str | None:
    found = near_misses(name, candidates)
    return found[0] if len(found) == 1 else None


def near_misses(name: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that are near in the strongest way that any is."""
    distinct = list(dict.fromkeys(candidates))
    for is_near in (is_respelling, is_slip, _adds_or_drops_words):
        if found := [candidate for candidate in distinct if is_near(name, candidate)]:
            return found
    return []


def is_respelling(name: str, other: str) -> bool:
    """The same letters in another case or with other separators: `orderId` and `order_id`."""
    return _letters(name) == _letters(other) != ""


def is_slip(name: str, other: str) -> bool:
    """A plural for a singular, or one letter added, dropped, changed or swapped with the next."""
    if _digits(name) != _digits(other) or not closest(name, [other]):
        return False
    if _singulars(name) == _singulars(other):
        return True
    # In `point_x` and `point_y`, the one letter is the meaning.
    if all(len(word) <= 2 for word in set(words_of(name)) ^ set(words_of(other))):
        return False
    left, right = _letters(name), _letters(other)
    while left and left[:1] == right[:1]:
        left, right = left[1:], right[1:]
    return right in (left[1:], left[1::-1] + left[2:]) or right[1:] in (left, left[1:])


def _adds_or_drops_words(name: str, other: str) -> bool:
    mine, theirs = set(_singulars(name)), set(_singulars(other))
    return bool(mine and theirs) and (mine < theirs or theirs < mine) and not (mine ^ theirs) & {"no", "non", "not"}


def _singulars(name: str) -> list[str]:
    """Not stems, which would make one word of `rate` and `rating`."""
    return [re.sub(r"ies$", "y", word).removesuffix("s") for word in words_of(name)]


def _letters(name: str) -> str:
    return "".join(words_of(name))


def _digits(name: str) -> list[str]:
    return [word for word in words_of(name) if word.isdigit()]

"""Which name or value was meant. A model obeys a suggestion, so letters or a word in common are not enough."""

import re
from collections.abc import Hashable, Iterable

from contractcheck.english.nouns import ID, ROLES, are_opposed, has_direction, senses_of
from contractcheck.english.verbs import KNOWN_VERBS
from contractcheck.english.words import closest, stem, stems_of, words_of

# In a name, these say nothing about which thing is meant.
_COLOURLESS = frozenset("the a all full list array value data info detail".split())
# What follows one of these in a name only says more about the word before: `price_per_night` is a price.
_TAIL_STARTS = frozenset("per at on in".split())
# A page has only the one for the next.
_PAGE_MARKS, _OF_PAGES = stems_of("cursor"), stems_of("next")
_NEGATIONS = frozenset("no non not".split())
_SYNONYMS = tuple(
    map(
        stems_of, ("cost price fee fare", "amount sum total", "state status", "name title", "query search keyword term")
    )
)
# Keys that hold a result and name no thing; and keys that any thing has, so that another's say nothing of it.
WRAPPERS = stems_of("result data payload response output value item row record entry content body total")
_OF_ANY_THING = stems_of("id uuid name title type kind status state description url created updated at on date count")
# Fields of a reply that may hold a document as text.
TEXT_CARRIERS = stems_of("content text body data payload result output response json raw value stdout message string")
_LONGEST_ABBREVIATION, _SHORTEST_WITH_WRONG_LETTER = 3, 5


def meant_name(name: str, candidates: Iterable[str], about: frozenset[str] = frozenset()) -> str | None:
    """The one candidate that is near in the strongest way that any is.

    A word more or less must be one of those that it is all `about`: an order's `id` is `order_id`, not `customer_id`.
    """
    distinct = list(dict.fromkeys(candidates))
    for is_near in (is_respelling, is_slip):
        if found := [candidate for candidate in distinct if is_near(name, candidate)]:
            return found[0] if len(found) == 1 else None
    found = [candidate for candidate in distinct if _is_qualified(name, candidate, about)]
    # Beside a `base_price`, nothing says that `price` is the `price_per_night`.
    has_rival = sum(stems_of(name) < stems_of(candidate) for candidate in distinct) > 1
    is_told_apart = len(found) == 1 and (stems_of(found[0]) - stems_of(name)) & about
    return found[0] if len(found) == 1 and (is_told_apart or not has_rival) else None


def meant_value(value: object, choices: Iterable[Hashable]) -> tuple[Hashable] | None:
    """The one choice that it misspells. In a value, signs carry meaning: `A+` is no `A-`."""
    by_text = {str(choice): choice for choice in choices if _signs(str(choice)) == _signs(str(value))}
    for is_near in (str.__eq__, is_respelling, is_slip):
        if found := [choice for text, choice in by_text.items() if is_near(str(value), text)]:
            return (found[0],) if len(found) == 1 else None
    return None


def may_mean(name: str, other: str) -> bool:
    """A weaker likeness, for where `other` is what is needed anyway: part of the name, its start, or a synonym."""
    mine, theirs = _singulars(name), _singulars(other)
    if not mine or not theirs or are_opposed(name, other) or _NEGATIONS & set(mine).symmetric_difference(theirs):
        return False
    if meant_name(name, [other]):
        return True
    short, long = sorted((mine, theirs), key=lambda words: (len(words), len(words[0])))
    if set(short) < set(long):
        return _head(long) in short or set(long) - set(short) == {"id"}
    if len(short) > 1:
        return False
    word = short[0]
    if len(long) == 2 and word == long[0][0] + long[1]:  # `uid` for `user_id`.
        return True
    is_abbreviation = len(word) <= _LONGEST_ABBREVIATION and long[0].startswith(word) and not has_direction(word)
    is_alike = senses_of(word) & senses_of(_head(long)) or is_synonym(word, _head(long))
    return bool(
        is_alike
        or (has_direction(word) and senses_of(word) & senses_of(" ".join(long)))
        or (is_abbreviation and len(long) == 1)
    )


def is_synonym(name: str, other: str) -> bool:
    return any(stems_of(name) | stems_of(other) <= group for group in _SYNONYMS)


def adds_or_drops_words(name: str, other: str) -> bool:
    mine, theirs = set(_singulars(name)), set(_singulars(other))
    return bool(mine and theirs) and (mine < theirs or theirs < mine) and not (mine ^ theirs) & _NEGATIONS


def is_another_id(name: str, other: str) -> bool:
    """As `customer_id` is beside `order_id`. A role, as in `receiver_id`, may be any thing's."""
    things = [stems_of(each) - ID for each in (name, other) if stems_of(each) > ID and not has_direction(each)]
    return len(things) == 2 and not things[0] & things[1] and not (things[0] | things[1]) & ROLES


def is_of_any_thing(key: str) -> bool:
    return stems_of(key) <= _OF_ANY_THING


def is_respelling(name: str, other: str) -> bool:
    """The same letters in another case or with other separators: `orderId` and `order_id`."""
    return _letters(name) == _letters(other) != ""


def is_slip(name: str, other: str) -> bool:
    """A plural for a singular, or one letter added, dropped, changed or swapped with the next."""
    if _digits(name) != _digits(other) or not closest(name, [other]):
        return False
    if _singulars(name) == _singulars(other):
        return True
    differing = set(words_of(name)) ^ set(words_of(other))
    # One letter is the meaning in `point_x` and `point_y`, in `get` and `set`, and in `rate` and `date`.
    if all(len(word) <= 2 for word in differing) or (len(differing) == 2 and len({word[0] for word in differing}) == 2):
        return False
    if len(verbs := set(map(stem, differing))) > 1 and verbs <= KNOWN_VERBS:
        return False
    left, right = _letters(name), _letters(other)
    while left and left[:1] == right[:1]:
        left, right = left[1:], right[1:]
    is_changed = left[1:] == right[1:] and min(map(len, differing)) >= _SHORTEST_WITH_WRONG_LETTER
    return right in (left[1:], left[1::-1] + left[2:]) or right[1:] == left or is_changed


def _is_qualified(name: str, other: str, about: frozenset[str]) -> bool:
    mine, theirs = _singulars(name), _singulars(other)
    if sorted(mine) == sorted(theirs):
        return not has_direction(name)
    if not adds_or_drops_words(name, other) or _head(mine) != _head(theirs):
        return False
    extra = set(mine).symmetric_difference(_before_tail(theirs) if len(mine) < len(theirs) else theirs)
    # `choices` is no `tool_choice`, though `tags` may be `tag_list`.
    is_same_number = bool(set(words_of(name)) & set(words_of(other))) or bool(extra & {"list", "array"})
    about |= _OF_PAGES if stem(_head(mine)) in _PAGE_MARKS else frozenset()
    return is_same_number and all(word in _COLOURLESS or stem(word) in about for word in extra)


def _before_tail(words: list[str]) -> list[str]:
    return words[: next((at for at, word in enumerate(words) if at and word in _TAIL_STARTS), None)]


def _head(words: list[str]) -> str:
    """The word that says what the thing is."""
    return next((word for word in reversed(_before_tail(words)) if word not in _COLOURLESS), words[-1])


def _singulars(name: str) -> list[str]:
    """Not stems, which would make one word of `rate` and `rating`."""
    return [re.sub(r"ies$", "y", word).removesuffix("s") or word for word in words_of(name)]


def _letters(name: str) -> str:
    return "".join(words_of(name))


def _digits(name: str) -> list[str]:
    return [word for word in words_of(name) if word.isdigit()]


def _signs(text: str) -> str:
    return re.sub(r"(?<=[^\W\d])[-. ](?=\w)|[\w ]", "", text)

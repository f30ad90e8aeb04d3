"""The numbers that a text states, and those that follow from them in a step of mental arithmetic."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations

_DIGITS = re.compile(r"(\d{1,3}(?:[,_' \u202f]\d{3})+(?!\d)|\d{1,18})(\.\d{1,18})?|(?<!\d)(\.\d{1,18})")
_DIGIT, _NOT_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"\D"), re.compile(r"[a-z]+")
_INTEGER = re.compile(r"(?<![\d.])\d{1,18}(?!\.?\d)")
_SCALED = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)\s?(k|m|bn?|thousand|million|billion|grand|dozen|hundred)\b")
_DECIMAL_COMMA = re.compile(r"(\d{1,3}(?:\.\d{3})*|\d{1,18}),(\d{1,2})(?!\d)|\d{1,3}(?:\.\d{3})+(?!\d)")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_WORDS: dict[str, int] = {
    **{f"{word}th": value for value, word in enumerate(_UNITS)},
    **{word: value for value, word in enumerate(_UNITS)},
    **{word: value for value, word in enumerate(_ORDINALS, 1)},
    **{form: 10 * value for value, word in enumerate(_TENS, 2) for form in (word, f"{word[:-1]}ieth")},
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "grand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER_WORDS = frozenset(_WORDS | _SCALES)
_SUFFIXES = _SCALES | {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
_IDIOMS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("half", "halve", "halves"), (0.5, 50, 2, 30)),
    **dict.fromkeys(("quarter", "quarters"), (0.25, 25, 4, 15, 3)),
    **dict.fromkeys(("twice", "double", "couple", "pair", "both"), (2,)),
    **dict.fromkeys(("thrice", "triple"), (3,)),
    **dict.fromkeys(("week", "weeks", "weekly"), (7, 5)),
    **dict.fromkeys(("hour", "hours", "hourly"), (60, 3600)),
    **dict.fromkeys(("day", "days", "daily"), (24,)),
    **dict.fromkeys(("month", "months", "monthly"), (30, 12)),
    **dict.fromkeys(("year", "years", "yearly", "annual"), (12, 365)),
    **{"fortnight": (14, 2), "decade": (10,), "noon": (12,), "fiver": (5,), "tenner": (10,)},
}
# Percentages, cents, units of time, metric and binary prefixes.
_CONVERSIONS = (100, 60, 3600, 1000, 1024, 1024**2)
_IN_UNITS_OF_TIME = ((r"hours?|days?", 24), (r"days?|weeks?", 7), (r"months?|years?", 12))
_UNIT_OF_TIME = re.compile("hour|day|week|month|year")
_FIGURE = re.compile(r"\d{1,18}(?:\.\d+)?")
_LONE_FIGURE = re.compile(rf"(?<![\w.:/-]){_FIGURE.pattern}(?![\w:/,-]|\.\d)")
_PERCENTAGE = re.compile(r"(?<![\d.])(\d{1,6}(?:\.\d+)?)\s?(?:%|per ?cent)")
MAX_COMBINED = 24
_LARGEST, _TOLERANCE = 10**30, 1e-9


def figures_in(text: str, alone: bool = False) -> set[float]:
    """The numbers that are written in digits; with `alone`, not those within an id, a date or a time."""
    return set(map(float, (_LONE_FIGURE if alone else _FIGURE).findall(text)))


@lru_cache(maxsize=64)
def percentages_in(text: str) -> tuple[set[float], set[float]]:
    """The percentages, and any other figures beside them."""
    if "%" not in text and "cent" not in text:  # Most tasks; this is far quicker than the patterns.
        return set(), set()
    return set(map(float, _PERCENTAGE.findall(text))), figures_in(_PERCENTAGE.sub("", text))


def numbers_in(text: str) -> set[float]:
    text = text.lower()
    found = set(_in_digits(text)) if _DIGIT.search(text) else set()
    words = _WORD.findall(text)
    for word in _IDIOMS.keys() & words:
        found.update(_IDIOMS[word])
    if not _NUMBER_WORDS.isdisjoint(words):
        found.update(_spelled(words))
    for units, factor in _IN_UNITS_OF_TIME if _UNIT_OF_TIME.search(text) else ():
        for span in re.findall(rf"(?<![\w.-])([\w.-]+)[ -](?:{units})\b", text) if re.search(units, text) else ():
            counts = [float(span)] if re.fullmatch(r"\d{1,6}(?:\.\d+)?", span) else list(_spelled(span.split("-")))[-1:]
            found.update(result for count in counts for result in (count * factor, count / factor) if result % 1 == 0)
    return found


def _in_digits(text: str) -> list[float]:
    """Each way in which they may be meant."""
    return [
        *(float(_NOT_DIGIT.sub("", whole) + part if whole else bare) for whole, part, bare in _DIGITS.findall(text)),
        *map(float, _INTEGER.findall(text)),
        *(float(number) * _SUFFIXES[scale] for number, scale in _SCALED.findall(text)),
        *(float(each[0].replace(".", "").replace(",", ".")) for each in _DECIMAL_COMMA.finditer(text)),
    ]


def _spelled(words: list[str]) -> Iterator[float]:
    """Each number word, and the running value of a phrase such as "two hundred and forty"."""
    total = current = 0.0
    for at, word in enumerate(words):
        if word in _WORDS:
            yield _WORDS[word]
            # "twelve fifty" is a price.
            yield from (current + _WORDS[word] / 100,) if current else ()
            current += _WORDS[word]
        elif word in _SCALES:
            current = (current or 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, current = total + current, 0
        elif word == "half" and current:
            current += 0.5
        elif word not in ("and", "a", "point") or not (total or current) or at + 1 == len(words):
            total = current = 0
            continue
        elif word == "point" and words[at + 1] in _WORDS:
            yield total + current + _WORDS[words[at + 1]] / 10
        yield total + current


def follows_from(number: float, stated: Collection[float]) -> bool:
    """Whether `number` is stated, is a stated one in another unit, or combines two: 0.95 from "5% off"."""
    # With many numbers at hand nearly anything is some sum of two, so nothing could be concluded.
    if len(stated) > MAX_COMBINED:
        return True
    results, size = _results_of(frozenset(stated)), min(abs(number), _LARGEST)
    at = bisect_left(results, size)
    return any(abs(size - near) <= _TOLERANCE * max(size, 1) for near in results[max(at - 1, 0) : at + 1])


@lru_cache(maxsize=64)
def _results_of(stated: frozenset[float]) -> list[float]:
    pairs = list(combinations(sorted(stated), 2))
    rates = [
        rate for each in stated if 0 < each <= 100 for rate in (each / 100, 1 + each / 100, 1 - each / 100, 100 - each)
    ]
    converted = [result for each in stated for factor in _CONVERSIONS for result in (each * factor, each / factor)]
    combined = [value for low, high in pairs for value in (low + high, high - low, low * high, high / (low or 1))]
    in_cents = [value for low, high in pairs for value in (100 * high + low, 100 * low + high)]
    return sorted([*stated, *rates, *converted, *combined, *in_cents, *(each * r for each in stated for r in rates)])

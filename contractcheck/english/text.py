"""A text that values may have been copied from."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations

from contractcheck.english.dates import ISO_DATE, date_in, names_date
from contractcheck.english.numbers import follows_from, numbers_in
from contractcheck.lazy import lazy

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MOST_DATES, _MOST_DIGITS, _LONGEST_VALUE = 8, 18, 200


def places_of(text: str, part: str) -> Iterator[int]:
    """A plain search: a pattern made for each value would cost more to compile than a whole check takes."""
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def has_token(text: str, token: str, goes_on: Callable[[str], bool]) -> bool:
    """Whether `token` stands somewhere with no character that `goes_on` next to it."""
    for start in places_of(text, token):
        end = start + len(token)
        if not (start and goes_on(text[start - 1])) and not goes_on(text[end : end + 1]):
            return True
    return False


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def is_mentioned(value: object, text: str) -> bool:
    if isinstance(value, int | float):
        return abs(value) in numbers_in(text)
    return has_token(text.casefold().replace("_", " "), str(value).casefold().replace("_", " "), str.isalnum)


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    @lazy
    def folded(self) -> str:
        return self.text.casefold()

    @lazy
    def squeezed(self) -> str:
        return _NOT_ALPHANUMERIC.sub("", self.folded)

    @lazy
    def numbers(self) -> set[float]:
        return numbers_in(self.text)

    @lazy
    def _operands(self) -> set[float]:
        """The numbers that one would calculate with: not the parts of a date, but the days between two."""
        days = sorted({day for found in ISO_DATE.finditer(self.text) if (day := date_in(found[0]))})[:_MOST_DATES]
        spans = {float((last - first).days + extra) for first, last in combinations(days, 2) for extra in (0, 1)}
        return numbers_in(ISO_DATE.sub(" ", self.text)) | spans if days else self.numbers

    def has_text(self, value: str) -> bool:
        """As a whole token: `S-7` is not in "S-72". Case, and the punctuation of a long value, may differ."""
        folded = value.casefold().strip()
        if has_token(self.folded, folded, str.isalnum):
            return True
        pieces = [piece for piece in _NOT_ALPHANUMERIC.split(folded) if piece]
        if "".join(pieces) not in self.squeezed or len("".join(pieces)) > _LONGEST_VALUE:
            return False
        spaced = r"[\W_]{0,3}".join(map(re.escape, "".join(pieces)))
        return re.search(rf"(?<![^\W_]){spaced}(?![^\W_])", self.folded) is not None

    def supports(self, value: object, exactly: bool) -> bool:
        if isinstance(value, int | float):
            return abs(value) in self.numbers or (not exactly and follows_from(value, self._operands))
        text = str(value)
        if day := date_in(text):
            return day.isoformat() in self.text or names_date(self.text, day)
        return self.has_text(text) or (
            text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS and float(text) in self.numbers
        )

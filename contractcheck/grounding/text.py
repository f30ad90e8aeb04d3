"""A text that values may have been copied from."""

import re
from functools import cached_property

from contractcheck.grounding.dates import date_in, names_date
from contractcheck.grounding.numbers import follows_from, numbers_in

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def squeezed(self) -> str:
        return _NOT_ALPHANUMERIC.sub("", self.folded)

    @cached_property
    def numbers(self) -> set[float]:
        return numbers_in(self.text)

    def has_text(self, value: str) -> bool:
        """As a whole token: `S-7` is not in "S-72". Case, and the punctuation of a long value, may differ."""
        folded = value.casefold().strip()
        if folded in self.folded and re.search(rf"(?<![^\W_]){re.escape(folded)}(?![^\W_])", self.folded):
            return True
        pieces = [piece for piece in _NOT_ALPHANUMERIC.split(folded) if piece]
        if "".join(pieces) not in self.squeezed or len("".join(pieces)) > 200:
            return False
        spaced = r"[\W_]{0,3}".join(map(re.escape, "".join(pieces)))
        return re.search(rf"(?<![^\W_]){spaced}(?![^\W_])", self.folded) is not None

    def supports(self, value: object, exactly: bool) -> bool:
        if isinstance(value, int | float):
            return abs(value) in self.numbers or (not exactly and follows_from(value, self.numbers))
        text = str(value)
        if day := date_in(text):
            return names_date(self.text, day)
        return self.has_text(text) or (
            text.isascii() and text.isdigit() and len(text) < 19 and float(text) in self.numbers
        )

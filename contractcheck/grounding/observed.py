"""What earlier steps printed, indexed so that a look-up costs the same however many steps there were."""

import re
from collections import defaultdict

from contractcheck.grounding.dates import date_in
from contractcheck.grounding.numbers import follows_from
from contractcheck.grounding.text import Text

_TOKEN = re.compile(r"[^\W_]+")
_KEY = re.compile(r"""['"]([^'"\n]{1,80})['"]\s*:|\b(\w{1,80})=""")
# A list of nothing but names is how a program prints a record's keys.
_KEY_LIST = re.compile(r"""\[((?:\s*['"]\w{1,80}['"],?)++)\s*\]""")
_ANY_DATE = re.compile(r"\d{4}-\d\d-\d\d|\b(?:19|20)\d\d\b|\b1\d{9}\b")


class Observed:
    def __init__(self) -> None:
        # True once a step has printed something that was not recorded.
        self.has_gaps = False
        self.keys: set[str] = set()
        self._numbers: set[float] = set()
        self._has_dates = False
        self._by_token: defaultdict[str, list[Text]] = defaultdict(list)

    def add(self, output: str) -> None:
        text = Text(output)
        self._numbers |= text.numbers
        self._has_dates |= _ANY_DATE.search(output) is not None
        self.keys.update(quoted or bare for quoted, bare in _KEY.findall(output))
        self.keys.update(key for listed in _KEY_LIST.findall(output) for key in re.findall(r"\w+", listed))
        for token in set(_TOKEN.findall(text.folded)):
            self._by_token[token].append(text)

    def supports(self, value: object, exactly: bool) -> bool:
        if isinstance(value, int | float):
            return abs(value) in self._numbers or (not exactly and follows_from(value, self._numbers))
        text = str(value)
        if date_in(text):  # Having seen a date, a model may count from it.
            return self._has_dates
        holders = [self._by_token.get(token, []) for token in _TOKEN.findall(text.casefold())]
        return any(each.has_text(text) for each in reversed(min(holders, key=len, default=[])))

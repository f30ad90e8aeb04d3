"""What earlier steps printed, indexed so that a look-up costs the same however many steps there were."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import islice

from contractcheck.english.dates import ANY_DATE, date_in
from contractcheck.english.numbers import MAX_COMBINED, follows_from
from contractcheck.english.text import Text

_TOKEN = re.compile(r"[^\W_]+")

# Its number, its text, and a function that finds its keys.
_Output = tuple[int, Text, Callable[[], Iterable[str]]]


class Observed:
    """The first `count` outputs of a session. Later views add to the same indexes, which hold each output's number."""

    def __init__(self) -> None:
        # True once a step has printed something that was not recorded.
        self.has_gaps = False
        self.count, self.has_dates = 0, False
        self._outputs: list[_Output] = []
        # How many of them each index has taken in. It does so at a look-up, which few steps need.
        self._indexed: dict[str, int] = {}
        self._keys: dict[str, int] = {}
        self._numbers: dict[float, int] = {}
        self._by_token: defaultdict[str, list[tuple[int, Text]]] = defaultdict(list)

    def after(self, output: str | None, keys: Callable[[], Iterable[str]] = tuple) -> "Observed":
        later = copy(self)
        if output is None:
            later.has_gaps = True
            return later
        later.count += 1
        later.has_dates |= ANY_DATE.search(output) is not None
        self._outputs.append((later.count - 1, Text(output), keys))
        return later

    def has_key(self, key: str) -> bool:
        """Whether `key` was printed as the key of a dict."""
        for at, _, keys in self._new_to("keys"):
            for each in keys():
                self._keys.setdefault(each, at)
        return self._keys.get(key, self.count) < self.count

    def supports(self, value: object, exactly: bool) -> bool:
        if isinstance(value, int | float):
            for at, output, _ in self._new_to("numbers"):
                for number in output.numbers:
                    self._numbers.setdefault(number, at)
            some = [number for number, at in islice(self._numbers.items(), MAX_COMBINED + 1) if at < self.count]
            return self._numbers.get(abs(value), self.count) < self.count or (not exactly and follows_from(value, some))
        text = str(value)
        if date_in(text):  # Having seen a date, a model may count from it.
            return self.has_dates
        for at, output, _ in self._new_to("tokens"):
            for token in set(_TOKEN.findall(output.folded)):
                self._by_token[token].append((at, output))
        holders = [self._by_token.get(token, []) for token in _TOKEN.findall(text.casefold())]
        return any(at < self.count and each.has_text(text) for at, each in reversed(min(holders, key=len, default=[])))

    def _new_to(self, index: str) -> Iterator[_Output]:
        """Threads may take in the same output, which does no harm."""
        for place in range(self._indexed.get(index, 0), len(self._outputs)):
            yield self._outputs[place]
            self._indexed[index] = place + 1

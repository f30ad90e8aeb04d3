"""Places in a program where a fault could be planted.

A program is written once, soundly. Where a model could have slipped, its text holds a mark that stands for both the
sound code and the slips; rendering picks one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Category = Literal["call", "shape", "routing", "provenance"]

# Private-use characters: `literal` escapes them, so no registry can bring one in.
_MARK = re.compile("\ue000(\\d+)\ue001")
HERE = "\ue002"


@dataclass(frozen=True)
class Slip:
    category: Category
    kind: str
    # `HERE` in it marks the faulty line, where that is not its first.
    code: str
    # It is a fault only if the sound program and its task never mention this.
    unless_mentioned: str | None = None


class Spots:
    def __init__(self) -> None:
        self._sound: list[str] = []
        self._slips: list[list[Slip]] = []

    def mark(self, sound: str, slips: Iterable[Slip]) -> str:
        self._sound.append(sound)
        self._slips.append([slip for slip in slips if slip.code != sound])
        return f"\ue000{len(self._sound) - 1}\ue001"

    def slips_in(self, text: str) -> list[tuple[int, Slip]]:
        return [(number, slip) for number in sorted(self._within(text)) for slip in self._slips[number]]

    def _within(self, text: str) -> set[int]:
        numbers = set(map(int, _MARK.findall(text)))
        return numbers.union(*(self._within(self._sound[number]) for number in numbers))

    def render(self, text: str, planted: tuple[int, Slip] | None = None) -> str:
        def chosen(mark: re.Match[str]) -> str:
            number = int(mark[1])
            if planted is None or planted[0] != number:
                return self.render(self._sound[number], planted)
            code = self.render(planted[1].code)
            return code if HERE in code else HERE + code

        return _MARK.sub(chosen, text)

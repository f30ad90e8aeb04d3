"""The one source of chance for every generator here: hypothesis in a test, a seed elsewhere."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Choices:
    """`below(n)` gives a number under `n`. Generators put the simplest option first, so that 0 is what shrinks."""

    def __init__(self, below: Callable[[int], int]) -> None:
        self._below = below

    @classmethod
    def seeded(cls, seed: int | str) -> "Choices":
        return cls(Random(seed).randrange)

    @classmethod
    def leaning(cls, random: Random, share: float) -> "Choices":
        """Takes the simplest option in that share of its choices."""
        return cls(lambda n: 0 if random.random() < share else random.randrange(1, n))

    def below(self, n: int) -> int:
        return self._below(n) if n > 1 else 0

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def one_in(self, n: int) -> bool:
        return self.below(n) == n - 1

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        left = list(options)
        count = min(least + self.below(most - least + 1), len(left))
        return [left.pop(self.below(len(left))) for _ in range(count)]


SIMPLEST = Choices(lambda _: 0)

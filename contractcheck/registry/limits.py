"""How large a registry may be. The limits on nesting and on values are those of any JSON file."""

from contractcheck.errors import InputError
from contractcheck.files import MAX_NESTING, MAX_VALUES

MAX_BYTES = 50_000_000
MAX_TOOLS = 20_000
MAX_FILES = 10_000
MAX_NAME = 1_000

_FREE_STEPS = 30_000
_CHARACTERS_PER_STEP = 20
_CONTAINERS = (dict, list, tuple)


class TooLarge(InputError):
    """Unlike the fault of one tool, this ends the reading."""


class Budget:
    """Bounds the work that `$ref`s multiply. A step is about what it takes to read one parameter."""

    def __init__(self, name: str = "registry", characters: int = 0) -> None:
        self._name, self._steps, self.spent = name, _FREE_STEPS + characters // _CHARACTERS_PER_STEP, 0.0

    def spend(self, steps: float = 0) -> None:
        self.spent += steps
        if self.spent > self._steps:
            raise TooLarge(f"{self._name}: its `$ref`s expand to more than the limit for a registry of its size")


def check_tool_count(count: int, name: str) -> None:
    if count > MAX_TOOLS:
        raise TooLarge(f"{name}: holds more than the limit of {MAX_TOOLS:,} tools")


def checked_size(data: object, name: str) -> int:
    """Hold data from memory, whose parts may be shared or contain themselves, to the limits of a file.

    Returns about how many characters it would take in one.
    """
    level, count = [data], 0
    for _ in range(MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, _CONTAINERS)]
        if not containers:
            return count * _CHARACTERS_PER_STEP
        if (count := count + sum(map(len, containers))) > MAX_VALUES:
            raise TooLarge(f"{name}: holds more than the limit of {MAX_VALUES:,} values, or contains itself")
        level = [part for each in containers for part in (each.values() if isinstance(each, dict) else each)]
    raise TooLarge(f"{name}: nested more than the limit of {MAX_NESTING} levels, or contains itself")

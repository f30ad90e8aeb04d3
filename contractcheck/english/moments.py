"""Reads a date or a time of day in any usual spelling."""

import re
from typing import NamedTuple

from contractcheck.english.dates import MONTH, month_number

_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?)(?::(\d\d)(?::\d\d(?:\.\d+)?)?\s*(?:([ap])\.?m\b\.?)?|\s*([ap])\.?m\b\.?)(?:z|[+-]\d\d:?\d\d)?"
)
_FILLER = re.compile(
    r"(?<=\d)(?:st|nd|rd|th|t)|\b(?:of|at|on|the|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b"
)
_LONGEST = 60


class Moment(NamedTuple):
    """None stands for a part that is not written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    minutes: int | None = None


def readings_of(text: str) -> list[Moment]:
    """What a text that is nothing but a date or a time may mean: `3/4/2030` is one of two days."""
    if len(text) > _LONGEST:
        return []
    text, minutes = text.lower(), None
    if clock := _CLOCK.search(text):
        half = clock[3] or clock[4]
        minutes = (int(clock[1]) % 12 + 12 * (half == "p") if half else int(clock[1])) * 60 + int(clock[2] or 0)
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    named = MONTH.search(text)
    text = _FILLER.sub(" ", MONTH.sub(" ", text, count=1))
    if re.search(r"[^\d\s,./-]", text):
        return []
    numbers = re.findall(r"\d+", text)
    years, rest = [int(each) for each in numbers if len(each) == 4], [int(each) for each in numbers if len(each) != 4]
    year = years[0] if len(years) == 1 else None
    if not numbers and not named:
        return [Moment(minutes=minutes)] if clock else []
    if named:
        days = [(month_number(named[1]), rest[0])] if len(rest) == 1 else []
    elif year and len(rest) == 2:
        days = [(rest[0], rest[1])] + [(rest[1], rest[0])] * (len(numbers[0]) != 4)
    else:
        days = []
    return [Moment(year, month, day, minutes) for month, day in dict.fromkeys(days) if 0 < month < 13 and 0 < day < 32]


def is_same_moment(given: str, wanted: str) -> bool | None:
    """Whether `given` has all the parts of `wanted`. None if it lacks one, or can be read in two ways."""
    outcomes: set[bool | None] = set()
    for mine in readings_of(given):
        for theirs in readings_of(wanted):
            parts = [(a, b) for a, b in zip(mine, theirs, strict=True) if b is not None]
            differs = any(a is not None and a != b for a, b in parts)
            outcomes.add(False if differs else all(a is not None for a, _ in parts) or None)
    return outcomes.pop() if len(outcomes) == 1 else None

"""Values that a task gives under a parameter's own name, as in `with start date 2030-01-31`."""

import re
from functools import lru_cache

from contractcheck.english.words import words_of
from contractcheck.grounding.dates import date_in
from contractcheck.grounding.numbers import follows_from, numbers_in
from contractcheck.grounding.text import has_token
from contractcheck.grounding.value_kinds import ValueKind, kind_of_value
from contractcheck.registry.tool import Parameter
from contractcheck.shapes.shape import Const

_VALUE = re.compile(r"""[ :=]{1,3}(?:"([^"\n]{1,80})"|'([^'\n]{1,80})'|(\d[\w:.-]*\w|\d)(?![\w%]|[,/]\d))""")
_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,15})?")
# Then what the task states is a bound or a start, and not the value itself.
_IS_RELATIVE = re.compile(
    r"\b(?:not|except|other than|instead|before|after|above|below|next|previous|more|less|plus|minus|from|than)\b",
    re.IGNORECASE,
)


def given_for(parameter: Parameter, passed: object, task: str) -> str | float | None:
    """The one value that the task gives for the parameter, if it is of the same kind as the one that is passed."""
    text = _after_name(words_of(parameter.name), task)
    if text is None or isinstance(passed, bool):
        return None
    if isinstance(passed, int | float):
        return (float if "." in text else int)(text) if _NUMBER.fullmatch(text) else None
    is_choice = Const(text) in parameter.schema.shapes and Const(passed) in parameter.schema.shapes
    return text if is_choice or kind_of_value(text) is kind_of_value(passed) is ValueKind.DATE else None


@lru_cache(maxsize=1024)
def _after_name(words: tuple[str, ...], task: str) -> str | None:
    if len("".join(words)) < 4 or words[-1] not in task.lower():
        return None
    found = [
        (name.start(), value)
        for name in re.finditer(rf"\b{'[ _-]'.join(words)}\b", task, re.IGNORECASE)
        if (value := _VALUE.match(task, name.end()))
    ]
    if len(found) != 1:
        return None
    start, value = found[0]
    return None if _IS_RELATIVE.search(task, max(0, start - 30), value.end() + 20) else value[value.lastindex or 0]


def is_mentioned(value: object, text: str) -> bool:
    if isinstance(value, int | float):
        return abs(value) in numbers_in(text)
    return has_token(text.casefold().replace("_", " "), str(value).casefold().replace("_", " "), str.isalnum)


def is_restated(passed: object, given: str | float) -> bool:
    """Whether it is the given value in another unit, counted from zero, or as an exclusive bound."""
    if isinstance(passed, int | float) and not isinstance(given, str):
        return follows_from(passed, {given}) or abs(passed - given) == 1
    first, second = date_in(str(passed)), date_in(str(given))
    return first is not None and second is not None and abs((first - second).days) <= 1

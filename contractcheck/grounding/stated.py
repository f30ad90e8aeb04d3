"""Values that a task gives under a parameter's own name, as in `with start date 2030-01-31`."""

import re

from contractcheck.english.dates import date_in
from contractcheck.english.labels import value_after
from contractcheck.english.numbers import follows_from
from contractcheck.english.value_kinds import ValueKind, kind_of_value
from contractcheck.english.words import words_of
from contractcheck.registry.tool import Parameter
from contractcheck.shapes.shape import Const

_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,15})?")


def given_for(parameter: Parameter, passed: object, task: str) -> str | float | None:
    """The one value that the task gives for the parameter, if it is of the same kind as the one that is passed."""
    text = value_after(words_of(parameter.name), task)
    if text is None or isinstance(passed, bool):
        return None
    if isinstance(passed, int | float):
        return (float if "." in text else int)(text) if _NUMBER.fullmatch(text) else None
    is_choice = Const(text) in parameter.schema.shapes and Const(passed) in parameter.schema.shapes
    return text if is_choice or kind_of_value(text) is kind_of_value(passed) is ValueKind.DATE else None


def is_restated(passed: object, given: str | float) -> bool:
    """Whether it is the given value in another unit, counted from zero, or as an exclusive bound."""
    if isinstance(passed, int | float) and not isinstance(given, str):
        return follows_from(passed, {given}) or abs(passed - given) == 1
    first, second = date_in(str(passed)), date_in(str(given))
    return first is not None and second is not None and abs((first - second).days) <= 1

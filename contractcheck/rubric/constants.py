"""Whether a value of the task stands among a program's literals, in one of its equal forms."""

import math
from collections.abc import Iterable
from itertools import combinations

from contractcheck.english.moments import is_same_moment, readings_of
from contractcheck.english.numbers import MAX_COMBINED, follows_from, numbers_in
from contractcheck.english.text import Text


def is_among(wanted: object, literals: list[object]) -> bool:
    if isinstance(wanted, int | float) and not isinstance(wanted, bool):
        return abs(wanted) in _numbers(literals)
    texts = [each for each in literals if isinstance(each, str)]
    if wanted in literals or any(Text(each).has_text(str(wanted)) for each in texts):
        return True
    return bool(readings_of(str(wanted))) and any(is_same_moment(each, str(wanted)) for each in texts)


def has_equal_form(wanted: object, literals: list[object], task: str | None) -> bool:
    """A rate of 20% is also `0.2`, `20 / 100`, `/ 5`, and the `0.8` or `1.2` that it leaves or makes.

    A number may also be multiplied out with another of the task.
    """
    written = _numbers(literals)
    if isinstance(wanted, str):
        parts = [[part for part in each[:3] if part] for each in readings_of(wanted)]
        return any(each and written.issuperset(each) for each in parts)
    if isinstance(wanted, bool) or not isinstance(wanted, int | float) or not wanted:
        return False
    stated = numbers_in(task or "")
    factors = sorted(stated - {0, 1, abs(wanted)})[:MAX_COMBINED]
    if any(math.isclose(number, abs(wanted) * factor) for number in written - stated - {100} for factor in factors):
        return True
    rate = abs(wanted) if abs(wanted) < 1 else abs(wanted) / 100
    if rate >= 1 or not (abs(wanted) < 1 or f"{abs(wanted):g}%" in (task or "").replace(" %", "%")):
        return False
    # Another number of the task stands for itself.
    others = stated - {rate * 100, 100}
    forms = (rate, rate * 100, 1 / rate, 1 - rate, 1 + rate, 100 - rate * 100, 100 + rate * 100)
    return any(math.isclose(form, number) for form in forms for number in written - others)


def may_be_folded(wanted: object, literals: list[object], task: str | None) -> bool:
    """Whether a literal of the program could hold the value worked in: 0.95 holds 5%, and a date its parts."""
    if not isinstance(wanted, int | float):
        pieces = numbers_in(str(wanted))
        is_part = any(
            isinstance(each, str) and len(each) > 2 and each.casefold() in str(wanted).casefold() for each in literals
        )
        return is_part or bool(pieces & _numbers(each for each in literals if not isinstance(each, str)))
    if isinstance(wanted, int) and wanted in (0, 1, 2):  # These hide in `len`, `+` and `a + a`.
        return True
    stated, written = numbers_in(task or ""), _numbers(literals)
    if {wanted / 100, wanted * 100} & (written - stated) or has_equal_form(wanted, literals, task):
        return True
    if wanted % 1 and not {wanted, round(wanted * 100, 9)} & stated and len(written) > 1:
        return True  # The rubric has worked it out from the task's words, and the program may do so otherwise.
    return any(_holds(number, wanted, stated) for number in written - stated - {0, 1, 100})


def _numbers(literals: Iterable[object]) -> set[float]:
    found: set[float] = set()
    for literal in literals:
        if isinstance(literal, str):
            found |= numbers_in(literal)
        elif isinstance(literal, int | float) and not isinstance(literal, bool):
            found.add(abs(literal))
    return found


def _holds(number: float, wanted: float, stated: set[float]) -> bool:
    if follows_from(number, {wanted}):
        return True
    products = [first * second for first, second in combinations(sorted(stated)[:MAX_COMBINED], 2)]
    if any(math.isclose(number, wanted * factor) for factor in (*stated, *products)):
        return True
    return any(follows_from(number, {wanted, other}) and not follows_from(number, {other}) for other in stated)

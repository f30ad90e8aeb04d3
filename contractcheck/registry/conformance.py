"""Whether concrete values keep to the clauses on formats, choices, bounds and order."""

import math
from datetime import datetime

from contractcheck.english.formats import format_named, moment_in
from contractcheck.english.words import listing, names
from contractcheck.registry.clauses import PARAMETERS, Clause, Clauses

VALUE_KEYS = ("format", "choices", "minimum", "maximum", "multiple_of")
ORDER_KEYS = ("after", "not_before")
_BOUNDS = {"minimum": "at least", "maximum": "at most", "multiple_of": "a multiple of"}


def demand_of(clause: Clause) -> str:
    """What a clause on one value asks for, to follow "takes"."""
    if clause.key == "format":
        return listing((each.wording for each in map(format_named, clause.listed) if each), "or")
    return names(clause.listed, "or") if clause.key == "choices" else f"{_BOUNDS[clause.key]} {clause.value}"


def keeps_to(clause: Clause, value: object) -> bool:
    """A value of another type is its schema's business."""
    if clause.key == "choices":
        if clause.basis.is_declared or not isinstance(value, str):
            return value is None or value in clause.listed
        # Prose does not say that case matters, or that only one may be given.
        allowed = {str(each).casefold() for each in clause.listed}
        return value.casefold() in allowed or {part.strip() for part in value.casefold().split(",")} <= allowed
    if clause.key == "format":
        return not isinstance(value, str) or any(each and each.fits(value) for each in map(format_named, clause.listed))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return True
    if clause.key == "multiple_of":
        is_huge = not abs(value) < 2**53
        return is_huge or math.isclose(math.remainder(value, clause.value), 0, abs_tol=1e-9)
    return bool(value >= clause.value if clause.key == "minimum" else value <= clause.value)


def are_in_order(clauses: Clauses, order: Clause, earlier: object, later: object) -> bool | None:
    """None where the two cannot be compared. Times without a day cannot, since a span may pass midnight."""
    first, last = _position(clauses, order.value, earlier), _position(clauses, str(order.path[0]), later)
    if isinstance(first, datetime) and isinstance(last, datetime) and (first.tzinfo is None) == (last.tzinfo is None):
        # A bare day as the end may mean the end of that day.
        if (
            len(str(earlier)) != len(str(later))
            and first.date() == last.date()
            and len(str(later)) <= len("2000-01-01")
        ):
            return None
        return first < last or (first == last and order.key == "not_before")
    # Zero and negative numbers often mean "no limit", or count from the end.
    if isinstance(first, int | float) and isinstance(last, int | float) and (last > 0 or order.basis.is_declared):
        return first < last or (first == last and order.key == "not_before")
    return None


def _position(clauses: Clauses, parameter: str, value: object) -> object:
    if not isinstance(value, str):
        return value
    stated = clauses.at(PARAMETERS, (parameter,), "format")
    templates = [each for each in (stated.listed if stated else ()) if "yy" in each.lower()]
    return next(filter(None, (moment_in(value, each) for each in (*templates, None))), None)

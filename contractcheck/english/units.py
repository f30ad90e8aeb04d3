"""Units of measure: in the name of a value, in its description, and after a number in a task."""

import re
from functools import lru_cache

from contractcheck.english.numbers import numbers_in
from contractcheck.english.words import words_of

PERCENT, FRACTION, CENTS = "percent", "fraction", "cents"
_MOST_QUANTITIES = 20
# By what they measure. The first spelling is a unit's name.
_UNITS = {
    "time": "milliseconds millisecond millis ms, seconds second secs sec, minutes minute mins, hours hour hrs, "
    "days day, weeks week",
    "length": "millimetres millimeters mm, centimetres centimeters cm, metres meters metre meter, "
    "kilometres kilometers kilometre kilometer km, inches inch, feet ft, miles mile",
    "mass": "grams gram, kilograms kilogram kilos kg, ounces oz, lbs lb, tonnes tonne",
    "volume": "millilitres milliliters ml, litres liters litre liter, gallons gallon",
    "temperature": "celsius, fahrenheit, kelvin",
    "data": "bytes, kilobytes kb, megabytes mb, gigabytes gb",
    "money": "cents pence, dollars dollar usd, euros euro eur",
    "angle": "radians",
    "ratio": f"{PERCENT} percentage pct, {FRACTION}",
}
_NAMES = {word: each.split()[0] for units in _UNITS.values() for each in units.split(",") for word in each.split()}
MEASURES = {each.split()[0]: measure for measure, units in _UNITS.items() for each in units.split(",")}
# In a name these are as often a point in time, a device or a place in a row.
_UNSURE_IN_NAMES = frozenset("second minute hour day week meter metre mile gram mm ft lb".split())
_IN_PERCENT = re.compile(r"%|percent|\bpct\b", re.IGNORECASE)
_IS_FRACTION = re.compile(r"fraction|decimal|\b0\.\d|\b0 (?:to|and) 1\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:or|default|per|units? of|depending|square|cubic)\b|\w/\w", re.IGNORECASE)
_QUANTITY = re.compile(
    r"(?<![\w.,-])(\d[\d,.]{0,18}|[a-z-]{3,20})[ -]?(?<![a-z])(?:degrees |°)?(?=([a-z]+)\b(?!/| per))"
)


def unit_of(name: str, description: str) -> str | None:
    """The one unit that a number's name and description give it."""
    if _IN_PERCENT.search(said := f"{' '.join(words_of(name))} {description}"):
        return FRACTION if _IS_FRACTION.search(said) else PERCENT
    words = words_of(name)
    if "per" in words or _CHOICE.search(description.partition(". ")[0]):
        return None
    stated = re.findall(r"(?:\bin (?:degrees )?|\()(\w+)\b(?!/| per)", description.lower())
    named = [word for word in words[-1:] if word not in _UNSURE_IN_NAMES]
    units = {_NAMES[word] for word in (*stated, *named) if word in _NAMES}
    return CENTS if CENTS in units else units.pop() if len(units) == 1 else None


@lru_cache(maxsize=64)
def quantities_in(task: str) -> dict[float, str]:
    """The numbers that a task gives only once, and with a unit."""
    text = re.sub(
        r"([$€])(\d[\d,]*(?:\.\d+)?)", lambda found: f"{found[2]} {'usd' if found[1] == '$' else 'eur'}", task
    )
    text = text.lower()
    found: dict[float, str] = {}
    for quantity in _QUANTITY.finditer(text):
        if quantity[2] in _NAMES and (numbers := numbers_in(quantity[1])) and len(found) < _MOST_QUANTITIES:
            number = float(quantity[1]) if re.fullmatch(r"\d+\.\d+", quantity[1]) else max(numbers)
            if number not in numbers_in(text[: quantity.start()] + text[quantity.end() + len(quantity[2]) :]):
                found[number] = _NAMES[quantity[2]]
    return found


def is_taken_as(unit: str, task: str) -> bool:
    """As in "count the distance as miles"."""
    return any(
        _NAMES.get(word) == unit for word in re.findall(r"\bas (?:if (?:it were )?)?(?:in )?(\w+)", task.lower())
    )


def is_converter(name: str) -> bool:
    """By a tool's name, as `convert_price` or `to_kilograms`."""
    words = words_of(name)
    return "convert" in words or ("to" in words and words[-1] in _NAMES)


def ends_of_conversion(name: str) -> tuple[str, str] | None:
    """The words on either side of "to" in a tool's name."""
    words = words_of(name)
    return next(((words[at - 1], words[at + 1]) for at in range(1, len(words) - 1) if words[at] == "to"), None)

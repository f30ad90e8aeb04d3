"""Whether a date in the program is one that a text names, in whatever format."""

import re
from datetime import date

from contractcheck.english.numbers import numbers_in

ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
# A date, a year or a Unix time.
ANY_DATE = re.compile(r"\d{4}-\d\d-\d\d|\b(?:19|20)\d\d\b|\b1\d{9}\b")
_MONTHS = "january february march april may june july august september october november december".split()
MONTH = re.compile(rf"\b({'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS)}|sept)\b")
_NUMERIC = re.compile(r"\b\d{1,4}[/.-]\d{1,2}\b")
_RELATIVE = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|now|ago|eve|christmas|easter|new year|fortnight|overdue|q[1-4]|h[12]"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?|spring|summer|autumn|fall|winter"
    r"|(?:day|night|week|weekend|month|quarter|year|morning|afternoon|evening)s?)\b"
)
_ANCHORLESS = re.compile(r"\b(?:days?|nights?|years?)\b")
_NEARBY_DAYS = 62
_FIRST_YEAR, _LAST_YEAR = 1900, 2200
_SHORTEST_MONTH = 28


def month_number(word: str) -> int:
    return next(at for at, name in enumerate(_MONTHS, 1) if name.startswith(word[:3]))


def date_in(value: str) -> date | None:
    found = ISO_DATE.match(value)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def names_date(text: str, day: date) -> bool:
    """Generous: a date may be reformatted, be the edge of a named period, or be counted from another date."""
    text = text.lower()
    written = [each for found in ISO_DATE.finditer(text) if (each := date_in(found[0]))]
    if any(abs((day - each).days) <= 1 for each in written):
        return True
    relative = _RELATIVE.findall(text)
    if relative and any(abs((day - each).days) <= _NEARBY_DAYS for each in written):
        return True
    if any(not _ANCHORLESS.fullmatch(word) for word in relative) or (relative and not written):
        return True
    prose = ISO_DATE.sub(" ", text)
    numbers = numbers_in(prose)
    years = {number for number in numbers if _FIRST_YEAR <= number <= _LAST_YEAR}
    is_edge = day.day == 1 or day.day >= _SHORTEST_MONTH
    if years and day.year not in years and not (is_edge and {day.year - 1, day.year + 1} & years):
        return False
    months = set(map(month_number, MONTH.findall(prose)))
    if _NUMERIC.search(prose):
        months |= {int(number) for number in numbers if number in range(1, 13)}
    names_day = bool(numbers & {day.day - 1, day.day, day.day + 1})
    if not months and written:
        return names_day and re.search(r"\d(?:st|nd|rd|th)\b", prose) is not None
    if not months:
        return names_day or (is_edge and bool(years))
    return (names_day or is_edge) and bool(
        months & {day.month, day.month % 12 + 1, (day.month - 2) % 12 + 1} if is_edge else day.month in months
    )

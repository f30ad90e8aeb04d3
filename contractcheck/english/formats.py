"""Formats of text that prose states: a template such as `YYYY-MM-DD HH:MM`, or a name such as `email`."""

import re
from collections.abc import Callable
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

from contractcheck.english.dates import ISO_DATE

_FIELD = "YYYY|yyyy|YY|yy|MM|mm|DD|dd|HH|hh|SS|ss"
_TEMPLATE = rf"(?:{_FIELD})(?:[-/.: T]?(?:{_FIELD})){{1,5}}Z?"
# What follows may be a part of the template that is not understood: a zone, a fraction, AM or PM.
_STATED_TEMPLATE = rf"(?<![\w/:.+±-])({_TEMPLATE})(?![\w\[+±]|[-/.:']\w| [+±\[]| (?:[AaPp][Mm]|[a-zA-Z]|TZ|UTC)\b)"
_DIRECTIVES = {"yyyy": "%Y", "yy": "%y", "dd": "%d", "hh": "%H", "ss": "%S"}
_MOMENTS = (datetime(2031, 3, 14, 9, 30), datetime(2031, 11, 22, 17, 5), datetime(2029, 7, 21, 23, 45))
ISO = "ISO 8601"
# The analysis says `date-time` of any day with a time.
_SCHEMA_FORMATS = {
    "date": ("2031-03-14",),
    "date-time": tuple(f"2031-03-14{gap}09:30{end}" for gap in "T " for end in ("", "Z", ":00", ":00Z")),
}


class Format(NamedTuple):
    # To follow "takes".
    wording: str
    fits: Callable[[str], object]
    samples: tuple[str, ...]


def _is_iso(text: str) -> bool:
    """The standard also has durations, intervals, months and weeks."""
    return re.match(r"(?:\d{4}(?:-\d\d|-?W|\d{4}|$)|T?\d\d:\d\d|-?P[\dT]|R\d*/)", text) is not None


_NAMED = {
    ISO: Format("a date or time in ISO 8601", _is_iso, tuple(each.isoformat() for each in _MOMENTS)),
    "email": Format("an e-mail address", lambda text: "@" in text, ("ada@example.com", "noor@example.org")),
    "url": Format("a URL", lambda text: re.search("[.:/]", text), ("https://example.com/a", "https://example.org/7")),
    "postcode": Format("a postal code", lambda text: re.search(r"\d", text), ("10115", "94016")),
    "hex": Format("hexadecimal digits", lambda text: re.fullmatch(r"(?i)[\s\da-fx#:]+", text), ("4a6f", "00ff")),
    "E.164": Format("a number in E.164, with `+`", lambda text: re.fullmatch(r"\+\d{5,15}", text), ("+15550100",)),
    "file name": Format("a name without a path", lambda text: "/" not in text.rstrip("/"), ("notes.txt", "plan.md")),
}
# These say what the value is, so they open the description.
_OPENINGS = {
    "email": r"e-?mail address(?:es)?",
    "url": r"URL",
    "postcode": r"(?:zip|post|postal) ?code",
    "hex": r"hex(?:adecimal)?(?:[- ]encoded)? (?:string|text)",
}
_ANYWHERE = {
    ISO: r"(?i)\b(?:ISO[- ]?8601|RFC[- ]?3339|ISO format)\b",
    "E.164": r"\bE\.164\b",
    "file name": r"(?i)\bno (?:file )?paths? (?:is |are )?allowed|\b(?:not|cannot be|not allow) (?:a )?paths?\b(?! \w)",
}
FORMAT_NAMES = (*_NAMED, "3 letters", "starts with #")


def formats_in(sentence: str, is_first: bool) -> list[str]:
    if templates := re.findall(_STATED_TEMPLATE, sentence):
        return [each for each in dict.fromkeys(templates) if format_named(each)]
    found = [name for name, pattern in _ANYWHERE.items() if re.search(pattern, sentence)]
    opening = r"(?i)(?:(?:the|an?) )?(?:\w+'s )?(?:{})(?: (?:of|to|for)\b|\.?$)"
    found += [name for name, words in _OPENINGS.items() if is_first and re.match(opening.format(words), sentence)]
    if letters := re.match(r"(?i)(?:(?:the|an?) )?(2|3|two|three)[- ]letter (?:\w+ ){0,2}code\b", sentence):
        found.append(f"{2 if letters[1].lower() in ('2', 'two') else 3} letters")
    if start := re.search(r"(?:must|should) (?:start|begin) with (?:[`'\"]([^`'\" ]{1,20})[`'\"]|([#@/+$]))", sentence):
        found.append(f"starts with {start[1] or start[2]}")
    return found[:1]


@lru_cache(maxsize=256)
def format_named(name: str) -> Format | None:
    if letters := re.fullmatch(r"([1-9]) letters", name):
        size = int(letters[1])
        return Format(f"a code of {name}", lambda text: len(text) == size, ("ABCDEFGHI"[:size], "RSTUVWXYZ"[:size]))
    if (start := name.removeprefix("starts with ")) != name:
        return Format(f"text that starts with `{start}`", lambda text: text.startswith(start), (f"{start}alpha",))
    if (directives := _directives(name)) is None:
        return _NAMED.get(name)
    samples = tuple(moment.strftime(directives) for moment in _MOMENTS)
    return Format(f"text in the format `{name}`", lambda text: moment_in(text, name), samples)


@lru_cache(maxsize=256)
def _directives(template: str) -> str | None:
    if not re.fullmatch(_TEMPLATE, template):
        return None
    lower = template.lower()

    def directive(field: re.Match[str]) -> str:
        is_minute = "hh" in lower[: field.start()][-3:] or "ss" in lower[field.end() :][:3]
        return _DIRECTIVES.get(field[0].lower()) or ("%M" if is_minute else "%m")

    written = re.sub(_FIELD, directive, template)
    used = re.findall("%.", written)
    return written if len(set(used)) == len(used) else None


def moment_in(text: str, template: str | None = None) -> datetime | None:
    """Read by the template, or else as ISO 8601."""
    try:
        if template and (directives := _directives(template)):
            if directives == "%Y-%m-%d" and text.isascii() and ISO_DATE.fullmatch(text):  # The usual case, and quicker.
                return datetime.fromisoformat(text)
            # The end of a day is written 24:00, which `strptime` refuses.
            return datetime.strptime(re.sub(r"(?<![\d:])24:00", "23:59", text), directives)
        return datetime.fromisoformat(text) if re.match(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def rewritten(text: str, template: str) -> str | None:
    """An ISO date or time in the template's format, if nothing is lost or made up on the way."""
    moment, directives = moment_in(text), _directives(template)
    if moment is None or directives is None or (len(text) == len("2000-01-01") and "%H" in directives):
        return None
    written = moment.strftime(directives)
    return (
        written if moment_in(written, template) == moment and ("%H" in directives or moment.time() == time()) else None
    )


def examples_of(name: str) -> tuple[str, ...]:
    """Of a layout of dates, named by a template or by JSON Schema."""
    found = format_named(name) if _directives(name) else None
    return found.samples if found else _SCHEMA_FORMATS.get(name, ())


def fixed_text_in(code: str) -> str:
    """What an f-string always holds, with a letter for each part that varies. Empty for any other code."""
    found = re.fullmatch(r"""f(["'])((?:[^{}"'\\]|\{[^{}]*\})*)\1""", code)
    return re.sub(r"\{[^{}]*\}", "x", found[2]) if found else ""

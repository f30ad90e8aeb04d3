"""Writes other people's text to a terminal so that it stays text."""

import os
import re
import unicodedata
from typing import TextIO

from contractcheck.english.words import printable as printable

_CODES = {"error": "1;31", "warning": "1;33", "pass": "1;32", "note": "1", "frame": "1;34", "strong": "1"}


def inert(line: str) -> str:
    """A CI runner obeys a line of its log that starts with `::`, or holds `##[` or `##vso[`."""
    return re.sub(r"^\s*:(?=:)|#(?=#(?:vso)?\[)", lambda mark: f"{mark[0][:-1]}\\x{ord(mark[0][-1]):x}", line)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class Paint:
    def __init__(self, stream: TextIO) -> None:
        self._is_on = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._is_on else text

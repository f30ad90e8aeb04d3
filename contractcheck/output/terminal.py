"""Writes other people's text to a terminal so that it stays text."""

import os
import unicodedata
from typing import TextIO

_CODES = {"error": "1;31", "warning": "1;33", "pass": "1;32", "frame": "1;34", "strong": "1"}


def printable(text: str) -> str:
    """Control and direction-changing characters are shown as escapes, and tabs as spaces."""
    if text.isprintable():
        return text
    return "".join("    " if c == "\t" else c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class Paint:
    def __init__(self, stream: TextIO) -> None:
        self._is_on = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._is_on else text

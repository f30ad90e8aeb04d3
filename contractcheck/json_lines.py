"""Reads a JSON Lines file, one record at a time."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from contractcheck.errors import InputError
from contractcheck.files import parse_record, streamed

MAX_RECORD_CHARACTERS = 20_000_000


class JsonLine(NamedTuple):
    """One line of a JSON Lines file. It is parsed on request, so that a bad line is that record's error alone."""

    path: Path
    line: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def data(self) -> dict[str, Any]:
        if len(self.text) > MAX_RECORD_CHARACTERS:
            raise InputError(f"{self.place}: the record is longer than {MAX_RECORD_CHARACTERS:,} characters")
        try:
            self.text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"{self.place}: not valid Unicode text; save the file as UTF-8") from error
        try:
            data = parse_record(self.text, str(self.path), self.line)
        except InputError as error:  # A fault that has no column comes without its line.
            raise InputError(str(error).replace(f"{self.path}: ", f"{self.place}: ", 1)) from error
        if not isinstance(data, dict):
            raise InputError(f"{self.place}: expected a JSON object")
        return data


def records(path: Path) -> Iterator[JsonLine]:
    """The lines that are neither blank nor comments. Raises `InputError` only if the file as a whole cannot be read."""
    with streamed(path) as text:
        for number, line in enumerate(_lines(text), 1):
            # Files that were joined with `cat` have a BOM at the start of each part.
            content = (line := line.removeprefix("\ufeff")).strip()
            if number == 1 and content in ("[", "{", "[{"):
                raise InputError(f"{path}: the JSON is spread over lines; write one record a line")
            if content and not content.startswith(("//", "#")):
                yield JsonLine(path, number, line)


def _lines(file: io.TextIOWrapper) -> Iterator[str]:
    """Of a line past the limit, only enough is kept to show that it is."""
    while line := (rest := file.readline(MAX_RECORD_CHARACTERS + 2)):
        while rest and not rest.endswith("\n"):
            rest = file.readline(MAX_RECORD_CHARACTERS)
        yield line.removesuffix("\n")

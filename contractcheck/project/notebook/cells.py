"""Reads a Jupyter notebook, remembering where in its JSON each character of each cell is written."""

import json
import json.scanner
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from contractcheck.errors import InputError
from contractcheck.program.editing import Edit
from contractcheck.program.guard import MAX_CHARACTERS
from contractcheck.program.source import LINE_END, Source
from contractcheck.project.notebook.magics import as_python

FORMAT = 4

# One character of a JSON string, or a CRLF, which a cell counts as one.
_CHARACTER = re.compile(r"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class _JsonString(str):
    """A JSON string, with the offsets of what stands between its quotes."""

    start: int
    end: int


@dataclass(frozen=True)
class NotebookCell:
    # Among all the cells, from 1.
    number: int
    file: Source
    pieces: list[_JsonString]
    text: str
    python: str
    # What it printed, showed or raised; None if the notebook does not say.
    output: str | None

    def place_in_file(self, line: int, column: int) -> tuple[int, int]:
        """A stand-in for a magic can be longer than the magic, so a column stops at the end of its line."""
        cell = self._lines
        length = len(cell.lines[min(line, len(cell.lines)) - 1])
        return self.file.place_at(self._offsets[cell.offset_of(line, min(column, length + 1))])

    def edit_to(self, text: str) -> Edit:
        """The change to the file that gives the cell this text, in the layout that it had."""
        first, last, file = self.pieces[0], self.pieces[-1], self.file.text
        before = file[: first.start - 1]
        is_list, gap = before.rstrip().endswith("["), before[len(before.rstrip()) :]
        between = file[first.end + 1 : self.pieces[1].start - 1] if len(self.pieces) > 1 else f",{gap}"
        lines = re.findall(r".*\n|.+", text) if is_list else [text]
        written = (json.dumps(line, ensure_ascii=file.isascii()) for line in lines)
        return Edit(first.start - 1, last.end + 1, between.join(written))

    @cached_property
    def _lines(self) -> Source:
        return Source(self.text)

    @cached_property
    def _offsets(self) -> list[int]:
        found = (each for piece in self.pieces for each in _CHARACTER.finditer(self.file.text, piece.start, piece.end))
        return [*(each.start() for each in islice(found, MAX_CHARACTERS)), self.pieces[-1].end]


def code_cells(text: str) -> list[NotebookCell]:
    """The cells that hold Python, of which there is at least one."""
    file = Source(text)
    match _parsed(file.text):
        case {"nbformat": int(version)} if version != FORMAT:
            raise InputError(f"the notebook is of format {version}; only format {FORMAT} is read")
        case {"metadata": {"kernelspec": {"language": str(language)}}} if not language.lower().startswith("python"):
            raise InputError(f"the notebook's language is {language}, not Python")
        case {"cells": list(cells)}:
            if found := [cell for number, data in enumerate(cells, 1) if (cell := _cell(number, data, file))]:
                return found
            raise InputError("the notebook holds no Python code")
    raise InputError("not a notebook: it has no list of `cells`")


def _parsed(text: str) -> Any:
    def parse_string(text: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
        written = _JsonString(value)
        written.start, written.end = start, end - 1
        return written, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = parse_string
    # The C scanner does not call `parse_string`.
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from error


def _cell(number: int, data: object, file: Source) -> NotebookCell | None:
    if not isinstance(data, dict) or data.get("cell_type") not in ("code", "markdown", "raw"):
        raise InputError(f"cell {number}: `cell_type` must be code, markdown or raw")
    if data["cell_type"] != "code":
        return None
    source = data.get("source")
    pieces: list[Any] = source if isinstance(source, list) else [source]
    if not all(isinstance(piece, str) for piece in pieces):
        raise InputError(f"cell {number}: `source` must be text, or a list of lines")
    text = "".join(LINE_END.sub("\n", piece) for piece in pieces)
    python = as_python(text) if text.strip() else None
    outputs = data.get("outputs")
    output = "\n".join(_shown(outputs)) if outputs and isinstance(outputs, list) else None
    return None if python is None else NotebookCell(number, file, pieces, text, python, output)


def _shown(outputs: list[object]) -> Iterator[str]:
    for output in outputs:
        match output:
            case {"output_type": "error", "ename": name, "evalue": value}:
                yield f"Traceback (most recent call last)\n{name}: {value}"
            case {"text": text} | {"data": {"text/plain": text}}:
                yield _COLOUR.sub("", "".join(map(str, text)) if isinstance(text, list) else str(text))

"""Finds and reads the files that hold one candidate each: programs, replies and notebooks."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from contractcheck.english.words import counted
from contractcheck.errors import InputError, located
from contractcheck.files import decode, parse_record, read_bytes, unreadable
from contractcheck.project.candidate import Candidate
from contractcheck.project.context import header_of

# A notebook's pictures count. A program is refused long before this, by a finding.
MAX_NOTEBOOK_BYTES = 100_000_000
MAX_PROGRAM_BYTES = 20_000_000
STDIN_NAME = "<stdin>"

_OTHER_LANGUAGES = dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "JavaScript") | dict.fromkeys(
    (".ts", ".mts", ".cts", ".tsx"), "TypeScript"
)


def programs_in(folder: str) -> Iterator[str]:
    """The empty file that marks a package is left out."""
    for path in _files_in(folder):
        is_marker = path.name == "__init__.py" and path.is_file() and _is_blank(path)
        if path.suffix.lower() in (".py", ".ipynb") and not is_marker:
            yield str(path)


def _is_blank(path: Path) -> bool:
    try:
        return all(line.strip()[:1] in b"#" for line in path.read_bytes().splitlines())
    except OSError:
        return False


def scripts_left_out(paths: Iterable[str]) -> str | None:
    """A remark on the JavaScript and TypeScript in these folders, so that no one takes them for checked."""
    files = [path for each in paths if os.path.isdir(each) for path in _files_in(each)]  # noqa: PTH112
    count = sum(path.suffix.lower() in _OTHER_LANGUAGES and "node_modules" not in path.parts for path in files)
    return f"{counted(count, 'JavaScript or TypeScript file')} left out: only Python is checked" if count else None


def _files_in(folder: str) -> Iterator[Path]:
    """Hidden files and folders, and virtual environments, are left out."""
    for parent, folders, files in os.walk(folder, onerror=_refuse_folder):
        folders[:] = [
            name for name in folders if not name.startswith(".") and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def _refuse_folder(error: OSError) -> None:
    raise unreadable(Path(error.filename), error) from error


def from_file(path: str) -> Candidate:
    if language := _OTHER_LANGUAGES.get(Path(path).suffix.lower()):
        raise InputError(f"{path}: this is {language}, and only Python is checked")
    if path.lower().endswith(".ipynb"):
        return _notebook(path, decode(read_bytes(Path(path), MAX_NOTEBOOK_BYTES), path))
    return _by_content(path, program_text(path))


def program_text(path: str) -> str:
    return decode(read_bytes(Path(path), MAX_PROGRAM_BYTES), path, is_python=True)


def from_stream(stream: BinaryIO) -> Candidate:
    if len(data := stream.read(MAX_PROGRAM_BYTES + 1)) > MAX_PROGRAM_BYTES:
        raise InputError(f"{STDIN_NAME}: larger than the limit of {MAX_PROGRAM_BYTES / 1e6:g} MB")
    return _by_content(None, decode(data, STDIN_NAME, is_python=True))


def _by_content(path: str | None, text: str) -> Candidate:
    """Most JSON is also a Python program that does nothing, and would pass."""
    name = path or STDIN_NAME
    match None if name.lower().endswith(".py") else _opening_json(text):
        case {"cells": _}:
            return _notebook(path, text)
        case dict() | [dict(), *_]:
            raise InputError(
                f"{name}: this is JSON, not a program; a batch is a .jsonl file, and a registry follows -r"
            )
    return Candidate(name, text, path, header_of(text))


def _opening_json(text: str) -> object:
    try:
        return json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _notebook(path: str | None, text: str) -> Candidate:
    from contractcheck.project.notebook.cells import code_cells

    name = path or STDIN_NAME
    parse_record(text, name)  # Checks it against the limits on JSON.
    with located(name):
        return Candidate(name, text, path, header_of(code_cells(text)[0].text), is_notebook=True)

"""Finds and reads the files that hold one candidate each: programs, replies and notebooks."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from contractcheck.errors import InputError
from contractcheck.files import read_bytes, unreadable
from contractcheck.reading.candidate import Candidate
from contractcheck.reading.context import header_of
from contractcheck.reading.notebooks import code_cells
from contractcheck.reading.storage import decoded

# A notebook's pictures count. A program is refused long before this, by a finding.
MAX_NOTEBOOK_BYTES = 100_000_000
MAX_PROGRAM_BYTES = 20_000_000
STDIN_NAME = "<stdin>"

# Most JSON is also a Python program that does nothing, and would pass.
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
_NOTEBOOK = re.compile(r'\s*+\{\s*+"(?:cells|metadata|nbformat)"')


def programs_in(folder: str) -> Iterator[str]:
    """Hidden folders and virtual environments are left out, and so is the empty file that marks a package."""
    for parent, folders, files in os.walk(folder, onerror=_refuse_folder):
        folders[:] = [
            name for name in folders if not name.startswith(".") and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        for path in (Path(parent, name) for name in files if not name.startswith(".")):
            is_marker = path.name == "__init__.py" and path.is_file() and not path.stat().st_size
            if path.suffix.lower() in (".py", ".ipynb") and not is_marker:
                yield str(path)


def _refuse_folder(error: OSError) -> None:
    raise unreadable(Path(error.filename), error) from error


def from_file(path: str) -> Candidate:
    is_notebook = path.lower().endswith(".ipynb")
    text = decoded(read_bytes(Path(path), MAX_NOTEBOOK_BYTES if is_notebook else MAX_PROGRAM_BYTES), path)
    return _candidate(path, text, is_notebook, may_be_data=not path.lower().endswith(".py"))


def from_stream(stream: BinaryIO) -> Candidate:
    if len(data := stream.read(MAX_PROGRAM_BYTES + 1)) > MAX_PROGRAM_BYTES:
        raise InputError(f"{STDIN_NAME}: larger than the limit of {MAX_PROGRAM_BYTES / 1e6:g} MB")
    text = decoded(data, STDIN_NAME)
    return _candidate(None, text, is_notebook=bool(_NOTEBOOK.match(text)), may_be_data=True)


def _candidate(path: str | None, text: str, is_notebook: bool, may_be_data: bool) -> Candidate:
    name = path or STDIN_NAME
    if may_be_data and not is_notebook and _JSON.match(text):
        raise InputError(f"{name}: this is JSON, not a program; a batch is a .jsonl file, and a registry follows -r")
    try:
        opening = code_cells(text)[0].text if is_notebook else text
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return Candidate(name, text, path, header_of(opening), is_notebook)

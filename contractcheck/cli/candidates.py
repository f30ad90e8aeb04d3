"""Finds the candidates on the command line: files, folders, standard input and `.jsonl` batches."""

import io
import os
import sys
import tokenize
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.files import decode, read_bytes
from contractcheck.reading.batches import Record, candidate_of, id_of, records
from contractcheck.reading.candidate import Candidate
from contractcheck.reading.context import header_of
from contractcheck.report import Report
from contractcheck.reporting.details import Detailed

__all__ = [
    "STDIN",
    "Candidate",
    "candidates",
    "expand",
    "is_batch",
    "name_of",
    "read_candidate",
    "read_program",
    "report_on",
]

STDIN = "-"


def is_batch(path: str) -> bool:
    return path.lower().endswith(".jsonl")


def expand(paths: Iterable[str]) -> list[str]:
    """Folders become their Python files. Done first, so that a mistyped path stops the run before it starts."""
    files = []
    for path in paths:
        if Path(path).is_dir() and path != STDIN:
            if not (found := sorted(_python_files(path))):
                raise InputError(f"{path}: the folder holds no .py file")
            files += found
        elif path == STDIN or os.path.lexists(path):
            files.append(path)
        else:
            raise InputError(f"{path}: no such file or folder")
    return files


def _python_files(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name for name in folders if not name.startswith(".") and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (str(Path(parent, name)) for name in files if name.lower().endswith(".py"))


def read_program(path: str) -> str:
    data = sys.stdin.buffer.read() if path == STDIN else read_bytes(Path(path))
    encoding = "utf-8-sig"
    with suppress(SyntaxError):
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    return decode(data, name_of(path), encoding)


def read_candidate(path: str) -> Candidate:
    text = read_program(path)
    return Candidate(name_of(path), text, path=None if path == STDIN else path, header=header_of(text))


def name_of(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def candidates(files: Iterable[str]) -> Iterator[Candidate | Report]:
    """A candidate that cannot be read comes as its report, and the rest go on."""
    for path in files:
        try:
            yield from map(_from_record, records(Path(path))) if is_batch(path) else [read_candidate(path)]
        except InputError as error:
            yield Detailed.of(Report(name_of(path), error=str(error)), path=None if path == STDIN else path)


def _from_record(record: Record) -> Candidate | Report:
    data: dict[str, object] = {}
    try:
        return candidate_of(record, data := record.data())
    except InputError as error:
        return Detailed.of(
            Report(id_of(record, data), error=str(error)), path=str(record.path), record_line=record.line
        )


def report_on(
    candidate: Candidate, checker: Checker, task: str | None, amend: Callable[[Report], Report] = lambda report: report
) -> Report:
    """`amend` sees a report while its `code` is still the program: for a notebook, once for each cell."""
    return replace(amend(checker.check(candidate.code, task, observations=candidate.observations)), id=candidate.id)

"""Finds the candidates on the command line: files, folders, standard input and `.jsonl` batches."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.json_lines import JsonLine, records
from contractcheck.output.details import Detailed
from contractcheck.project.batches import candidate_of, id_of
from contractcheck.project.candidate import Candidate
from contractcheck.project.programs import STDIN_NAME, from_file, from_stream, programs_in, scripts_left_out
from contractcheck.report import Report

STDIN = "-"


def is_batch(path: str) -> bool:
    return path.lower().endswith((".jsonl", ".ndjson"))


def name_of(path: str) -> str:
    return STDIN_NAME if path == STDIN else path


def expand(paths: Iterable[str]) -> list[str]:
    """Folders become their programs. Done first, so that a mistyped path stops the run before it starts."""
    files = []
    for path in paths:
        if os.path.isdir(path) and path != STDIN:  # noqa: PTH112 - `Path.is_dir` raises for a name that is too long.
            if not (found := sorted(programs_in(path))):
                others = scripts_left_out([path])
                raise InputError(f"{path}: the folder holds no .py file and no notebook" + f"; {others}" * bool(others))
            files += found
        elif path == STDIN or os.path.lexists(path):
            files.append(path)
        else:
            raise InputError(f"{path}: no such file or folder")
    return files


def candidates(files: Iterable[str]) -> Iterator[Candidate | Report]:
    """A candidate that cannot be read comes as its report, and the rest go on."""
    for path in files:
        try:
            yield from map(_from_record, records(Path(path))) if is_batch(path) else [_read(path)]
        except InputError as error:
            yield Detailed.of(Report(name_of(path), error=str(error)), path=None if path == STDIN else path)


def read_program(path: str) -> str:
    """For the commands that take one program."""
    candidate = _read(path)
    if candidate.is_notebook:
        raise InputError(f"{name_of(path)}: this command takes a program, not a notebook")
    return str(candidate.code)


def _read(path: str) -> Candidate:
    return from_stream(sys.stdin.buffer) if path == STDIN else from_file(path)


def _from_record(record: JsonLine) -> Candidate | Report:
    data: dict[str, object] = {}
    try:
        return candidate_of(record, data := record.data())
    except InputError as error:
        report = Report(id_of(record, data), error=str(error))
        return Detailed.of(report, path=str(record.path), record_line=record.line)

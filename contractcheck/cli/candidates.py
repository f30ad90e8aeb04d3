"""Finds the candidates on the command line: files, folders, standard input and `.jsonl` batches."""

import codecs
import io
import os
import sys
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.files import decode, parse_json, read_bytes, unreadable
from contractcheck.hosts.host import Host, load_host
from contractcheck.report import Report

STDIN = "-"


@dataclass(frozen=True)
class Candidate:
    """What is left as None is taken from the flags."""

    id: Any
    code: str | list[str]
    # The file and line of a batch's record.
    place: str | None = None
    task: str | None = None
    registry: tuple[Path, ...] | None = None
    rubric: Path | None = None
    host: Host | None = None
    observations: tuple[str | None, ...] = ()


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


def name_of(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def candidates(files: Iterable[str]) -> Iterator[Candidate | Report]:
    """A candidate that cannot be read comes as its report, and the rest go on."""
    for path in files:
        try:
            yield from _records(Path(path)) if is_batch(path) else [Candidate(name_of(path), read_program(path))]
        except InputError as error:
            yield Report(name_of(path), error=str(error))


def _records(path: Path) -> Iterator[Candidate | Report]:
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        place = id = f"{path}:{number}"
        try:
            record = parse_json(decode(line, str(path), first_line=number).rstrip("\r\n"), str(path), number)
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected a JSON object")
            id = place if record.get("id") is None else record["id"]
            yield _candidate(id, record, place, path.parent)
        except InputError as error:
            yield Report(id, error=str(error))


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                yield from decode(file.read(), str(path)).encode().split(b"\n")
            else:
                yield from file
    except OSError as error:
        raise unreadable(path, error) from error


def _candidate(id: object, record: dict[str, Any], place: str, folder: Path) -> Candidate:
    def checked(key: str, expected: str, lists: tuple[type, ...] = (), alone: bool = True) -> Any:
        value = record.get(key)
        is_list = isinstance(value, list) and bool(lists) and all(isinstance(each, lists) for each in value)
        if value is None or is_list or (alone and isinstance(value, str)):
            return value
        raise InputError(f"{place}: `{key}` must be {expected}")

    code = checked("code", "text, or a list of steps", (str,))
    if code is None or code == []:
        raise InputError(f"{place}: the record has no `code`")
    registry, rubric = checked("registry", "a path, or a list of paths", (str,)), checked("rubric", "a path")
    observations = checked("observations", "a list of texts", (str, type(None)), alone=False) or ()
    try:
        host = None if record.get("host") is None else load_host(record["host"])
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    registries = tuple(folder / each for each in ([registry] if isinstance(registry, str) else registry or ()))
    return Candidate(
        id,
        code,
        place,
        checked("task", "text"),
        registries or None,
        folder / rubric if rubric else None,
        host,
        tuple(observations),
    )

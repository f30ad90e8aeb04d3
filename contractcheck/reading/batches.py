"""Reads a `.jsonl` batch, one record at a time."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.files import decode, parse_json, unreadable
from contractcheck.hosts.host import load_host
from contractcheck.reading.candidate import Candidate
from contractcheck.report import Report


def read_batch(path: Path) -> Iterator[Candidate | Report]:
    """A record that cannot be read comes as its report, and the rest go on."""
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

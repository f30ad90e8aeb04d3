"""An append-only record of finished work, so that a run that is stopped or killed can go on."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from io import FileIO
from pathlib import Path
from threading import Lock
from typing import Any, cast

from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.files import decode, parse_record, writing

VERSION = 1
_FORMAT = "contractcheck-eval-journal"

Key = tuple[str, int, str]


@dataclass(frozen=True)
class Attempt:
    """One method's work on one trial of a task. Its costs include the first draft's."""

    task: str
    trial: int
    method: str
    # What the method would have submitted before its first round, and after each; and how each of those did.
    programs: list[str]
    outcomes: list[str]
    answer: str | None
    error: str | None
    rounds: int
    escalations: int
    executions: int
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float

    @property
    def key(self) -> Key:
        return self.task, self.trial, self.method


class Journal:
    def __init__(self, path: Path, file: FileIO, settings: dict[str, Any]) -> None:
        self._path, self._file, self._lock = path, file, Lock()
        self.attempts: dict[Key, Attempt] = {}
        self.settings = settings
        file.seek(0)
        data = file.readall()
        # A line without its end was cut short by a kill. That work is done again.
        *lines, torn = data.split(b"\n")
        header = {"format": _FORMAT, "version": VERSION, "settings": settings}
        if lines or not _line(header).startswith(torn):
            self._read(lines or [torn], settings)
        file.truncate(len(data) - len(torn))
        if not lines:
            self._append(header)

    def add(self, attempt: Attempt) -> None:
        with self._lock:
            self._append(asdict(attempt))
            self.attempts[attempt.key] = attempt

    def _append(self, entry: dict[str, Any]) -> None:
        with writing(self._path):
            rest = _line(entry)
            while rest:
                rest = rest[self._file.write(rest) :]
            os.fsync(self._file.fileno())

    def _read(self, lines: list[bytes], settings: dict[str, Any]) -> None:
        text = decode(b"\n".join(lines), name := str(self._path))
        header, *entries = (parse_record(line, name, at) for at, line in enumerate(text.split("\n"), 1))
        if (
            not isinstance(header, dict)
            or header.get("format") != _FORMAT
            or not isinstance(header.get("settings"), dict)
        ):
            raise InputError(f"{name}: not a journal of `contractcheck eval`; name another folder with --out")
        if header.get("version") != VERSION:
            raise InputError(f"{name}: the journal has version {header.get('version')}; this release reads {VERSION}")
        if header["settings"].get("contractcheck") != settings.get("contractcheck"):
            # Each release has its own digests of what it loaded.
            settings = settings | {key: header["settings"].get(key) for key in ("contractcheck", "tasks", "registries")}
            self.settings = settings
        if changed := [key for key in settings if header["settings"].get(key) != settings[key]]:
            raise InputError(
                f"{name}: this run began with other settings ({names(changed)}); "
                "use the same again, or name another folder with --out"
            )
        for number, entry in enumerate(entries, 2):
            if not _is_attempt(entry):
                raise InputError(f"{name}:{number}: not an attempt; delete the line to have it made again")
            attempt = Attempt(**entry)
            self.attempts[attempt.key] = attempt


@contextmanager
def open_journal(path: Path, settings: dict[str, Any]) -> Iterator[Journal]:
    import fcntl  # Windows has none, and evaluates labelled programs all the same.

    with writing(path):
        file = FileIO(path, "a+")
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path}: another run is using this journal") from None
        yield Journal(path, file, settings)


def _is_attempt(entry: object) -> bool:
    kinds = {field.name: list if field.type == list[str] else cast(type, field.type) for field in fields(Attempt)}
    return (
        isinstance(entry, dict)
        and entry.keys() == kinds.keys()
        and all(isinstance(entry[name], kind) and entry[name] != [] for name, kind in kinds.items())
    )


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry).encode() + b"\n"

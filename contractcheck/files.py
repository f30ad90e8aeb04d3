"""Reads and writes users' files, with errors that name the file and the place."""

import codecs
import json
import os
import stat
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: not a usable path: {error}") from error


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read: {(error.strerror or str(error)).lower()}")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str, encoding: str = "utf-8-sig", first_line: int = 1) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        raise InputError(f"{name}:{line}: not valid {error.encoding} text; save the file as UTF-8") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: `{encoding}` is no text encoding") from error


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{name}:{first_line + error.lineno - 1}:{error.colno}"
        raise InputError(f"{place}: not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: the JSON is nested too deeply or holds too long a number") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its mode and owner. A symlink is followed."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".contractcheck-{uuid.uuid4().hex}")
    try:
        status = target.stat() if target.exists() else None
        # Renaming over the file would get round its permissions, or replace a device.
        if status and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"{path}: cannot be written: the file is read-only, or no regular file")
        with scratch.open("xb") as file:
            if status:
                with suppress(OSError, AttributeError):  # Only a privileged user can give a file away.
                    os.chown(scratch, status.st_uid, status.st_gid)
                scratch.chmod(stat.S_IMODE(status.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()

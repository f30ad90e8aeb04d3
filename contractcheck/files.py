"""Reads and writes users' files, with errors that name the file and the place."""

import codecs
import json
import os
import re
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate, islice, repeat
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError

MAX_NESTING = 128
MAX_VALUES = 3_000_000

# Closing marks are optional, so that a string or a comment left open is scanned once.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
# Each passes over all that is to stay, and then finds what is to go.
_COMMENT = re.compile(rf'((?:[^"/\ufeff\xa0]++|{_STRING})*+)(?:(//[^\r\n]*|/\*(?s:.*?)\*/|[\ufeff\xa0])|(?s:.*))')
_TRAILING_COMMA = re.compile(rf'((?:[^",\[{{]++|{_STRING}|[\[{{][\s,]*+|,(?=\s*+[^\]}}]))*+)(?:(,)(?=\s*+\S)|(?s:.*))')
_KEY_OR_BRACE = re.compile(rf"({_STRING})(\s*+:)?|[{{}}]")
_SPACE = re.compile(r"[ \t\r\n]*")
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_LEVEL_CHANGE = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))


def read_bytes(path: Path, most: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(-1 if most is None else most + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: not a usable path: {error}") from error
    if most is not None and len(data) > most:
        raise InputError(f"{path}: larger than the limit of {most / 1e6:g} MB")
    return data


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read: {(error.strerror or str(error)).lower()}")


def read_text(path: Path, most: int | None = None) -> str:
    data = read_bytes(path, most)
    return decode(data, str(path), json.detect_encoding(data))


def decode(data: bytes, name: str, encoding: str = "utf-8-sig", first_line: int = 1) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        raise InputError(f"{name}:{line}: not valid {error.encoding} text; save the file as UTF-8") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: `{encoding}` is no text encoding") from error


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """JSON as people write it, with comments and trailing commas. A key given two different values is refused."""
    return _parse(text, name, first_line, _DECODER.decode)


def parse_json_values(text: str, name: str, most: int | None = None) -> list[Any]:
    """As `parse_json`, for any number of values in a row, such as JSON Lines. It stops after `most` of them."""
    return _parse(text, name, 1, lambda plain: list(islice(_values_in(plain), most)))  # type: ignore[no-any-return]


def _parse(text: str, name: str, first_line: int, parse: Callable[[str], Any]) -> Any:
    _check_size(text, name)
    try:
        try:
            return parse(text)
        except json.JSONDecodeError:
            text = _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))
            _check_size(text, name)  # A quote in a comment may have hidden brackets.
            return parse(text)
    except json.JSONDecodeError as error:
        place = f"{name}:{first_line + error.lineno - 1}:{error.colno}"
        raise InputError(f"{place}: not valid JSON: {error.msg}{_advice(text, error.pos)}") from error
    except _RepeatedKey as repeated:
        line = first_line + text.count("\n", 0, _second_use(text, repeated.args[0]))
        raise InputError(f"{name}:{line}: the key {repeated.args[0]!r} is repeated; keep one") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: the JSON is nested too deeply or holds too long a number") from error


def _check_size(text: str, name: str) -> None:
    """The decoder recurses in C, and a value costs some fifty times its text, so both are bounded beforehand."""
    opened = text.count("[") + text.count("{")
    if opened + text.count(",") + text.count("/*") + text.count("//") > MAX_VALUES:
        raise InputError(f"{name}: holds more than the limit of {MAX_VALUES:,} values")
    if opened > MAX_NESTING:
        marks = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NO_STRUCTURE)
        brackets = b"".join(marks.replace(b'""', b"").split(b'"', 2 * MAX_VALUES)[::2])
        if max(accumulate(map(_LEVEL_CHANGE.get, brackets[: 2 * MAX_VALUES], repeat(0))), default=0) > MAX_NESTING:
            raise InputError(f"{name}: the JSON is nested too deeply; the limit is {MAX_NESTING} levels")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """What the pattern's second group finds becomes spaces, so that lines and columns stay as the user sees them."""
    return pattern.sub(lambda found: found[1] + re.sub(".", " ", found[2]) if found[2] else found[0], text)


def _advice(text: str, at: int) -> str:
    if not text[at:].strip():
        return "; the text ends too early"
    if text[at] in "'\u2018\u2019\u201c\u201d":
        return '; write quotes as plain `"`'
    return "; write `true`, `false` or `null`" if text.startswith(("True", "False", "None"), at) else ""


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        for key, value in pairs:
            if value != made[key]:
                raise _RepeatedKey(key)
    return made


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _values_in(text: str) -> Iterator[Any]:
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = _DECODER.raw_decode(text, space.end())
        yield value


def _second_use(text: str, key: str) -> int:
    """The offset at which an object first has `key` again."""
    has_key = [False]
    for token in _KEY_OR_BRACE.finditer(text):
        if token[0] == "{":
            has_key.append(False)
        elif token[0] == "}":
            has_key.pop()
        elif token[2] and json.loads(token[1]) == key:
            if has_key[-1]:
                return token.start()
            has_key[-1] = True
    return 0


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

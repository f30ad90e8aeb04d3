"""Reads and writes users' files, with errors that name the file and the place."""

import io
import json
import os
import re
import stat
import tokenize
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import rapidjson

from contractcheck.errors import InputError

MAX_NESTING = 128
MAX_VALUES = 3_000_000

# Closing marks are optional, so that a string or a comment left open is scanned once.
_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'
_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_NO_BRACKET = re.compile(rf'(?:[^"/\[\]{{}}]++|{_STRING}|{_COMMENT}|/)++')
_TOKEN = re.compile(rf"({_STRING})(\s*+:)?|({_COMMENT})|[{{}}]")
_SPACE = re.compile(r"[ \t\r\n]*")
_FAULT = re.compile(r"Parse error at offset (\d+): (.*?)\.?")
_INVISIBLE = {"\xa0": "no-break space", "\ufeff": "byte order mark"}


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
    return decode(read_bytes(path, most), str(path))


def encoding_of(data: bytes, is_python: bool = False) -> str:
    """UTF-8, UTF-16 or UTF-32, with a BOM or without; or what a program's coding line declares."""
    encoding = json.detect_encoding(data)
    if is_python and encoding == "utf-8":
        with suppress(SyntaxError):  # Decoding says better what is wrong.
            return tokenize.detect_encoding(iter(data[:1000].splitlines()).__next__)[0]
    return encoding


def decode(data: bytes, name: str, is_python: bool = False) -> str:
    try:
        return data.decode(encoding := encoding_of(data, is_python))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not valid {error.encoding} text; save the file as UTF-8") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: `{encoding}` is no text encoding") from error


@contextmanager
def streamed(path: Path) -> Iterator[io.TextIOWrapper]:
    """Bytes that are not UTF-8 become lone surrogates, so that they spoil only their own line."""
    try:
        with path.open("rb") as file:
            encoding = encoding_of(file.peek(4))
            errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
            with io.TextIOWrapper(file, encoding, errors) as text:
                yield text
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise InputError(f"{path}: not valid {encoding} text; save the file as UTF-8") from error


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """JSON as people write it, with comments and trailing commas. A key given two different values is refused."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")  # For rapidjson, only a line feed ends a comment.
    with _guarded(text, name, first_line, is_record=False):
        try:
            return _COMMENTED(text)
        except ValueError as error:
            if not (fault := _FAULT.fullmatch(str(error))):
                raise
            raise json.JSONDecodeError(fault[2], text, len(text.encode()[: int(fault[1])].decode())) from error


def parse_record(text: str, name: str, first_line: int = 1) -> Any:
    """JSON as programs write it: without comments, but a string may be cut within an emoji, which rapidjson refuses."""
    with _guarded(text, name, first_line):
        return _PLAIN.decode(text)


def parse_records(text: str, name: str) -> Iterator[Any]:
    """Any number of records in a row."""
    at = 0
    with _guarded(text, name, 1):
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = _PLAIN.raw_decode(text, space.end())
            yield value


def has_comments(text: str) -> bool:
    return any(token[3] for token in _TOKEN.finditer(text))


def check_size(text: str, name: str) -> None:
    """The decoders recurse in C, and a value costs some fifty times its text, so both are bounded beforehand."""
    opened = text.count("[") + text.count("{")
    if opened + text.count(",") > MAX_VALUES:
        raise InputError(f"{name}: holds more than the limit of {MAX_VALUES:,} values")
    if opened > MAX_NESTING:
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NO_BRACKET.sub("", text))
        if max(depths, default=0) > MAX_NESTING:
            raise InputError(f"{name}: the JSON is nested too deeply; the limit is {MAX_NESTING} levels")


@contextmanager
def _guarded(text: str, name: str, first_line: int, is_record: bool = True) -> Iterator[None]:
    check_size(text, name)
    try:
        yield
    except json.JSONDecodeError as error:
        place = f"{name}:{first_line + error.lineno - 1}:{error.colno}"
        raise InputError(f"{place}: not valid JSON: {error.msg}{_advice(text, error.pos, is_record)}") from error
    except _RepeatedKey as repeated:
        line = first_line + text.count("\n", 0, _second_use(text, repeated.args[0]))
        raise InputError(f"{name}:{line}: the key {repeated.args[0]!r} is repeated; keep one") from None
    except UnicodeError as error:
        raise InputError(f"{name}: not valid Unicode text") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: the JSON is nested too deeply or holds too long a number") from error


def _advice(text: str, at: int, is_record: bool) -> str:
    if not text[at:].strip():
        return "; the text ends too early"
    if text[at] in "'\u2018\u2019\u201c\u201d":
        return '; write quotes as plain `"`'
    if text[at] in _INVISIBLE:
        return f"; remove the {_INVISIBLE[text[at]]}"
    if is_record and (text[at] == "/" or (text[at] in "]}" and text[:at].rstrip().endswith(","))):
        return "; remove the comment or trailing comma"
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


class _PairwiseDecoder(rapidjson.Decoder):
    start_object, end_object = list, staticmethod(_object)


_COMMENTED = _PairwiseDecoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS)
_PLAIN = json.JSONDecoder(object_pairs_hook=_object)


def _second_use(text: str, key: str) -> int:
    """The offset at which an object first has `key` again."""
    has_key = [False]
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            has_key.append(False)
        elif token[0] == "}":
            has_key.pop()
        elif token[2] and json.loads(token[1]) == key:
            if has_key[-1]:
                return token.start()
            has_key[-1] = True
    return 0


@contextmanager
def writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its mode and owner. A symlink is followed."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".contractcheck-{uuid.uuid4().hex}")
    with writing(path), ExitStack() as undo:
        status = target.stat() if target.exists() else None
        # Renaming over the file would get round its permissions, or replace a device.
        if status and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"{path}: cannot be written: the file is read-only, or no regular file")
        with scratch.open("xb") as file:
            undo.callback(scratch.unlink, missing_ok=True)
            if status:
                with suppress(OSError, AttributeError):  # Only a privileged user can give a file away.
                    os.chown(scratch, status.st_uid, status.st_gid)
                scratch.chmod(stat.S_IMODE(status.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)

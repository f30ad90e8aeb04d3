"""How a program's file is stored: its BOM or coding line, and its line ends."""

import codecs
import json
import tokenize
from contextlib import suppress

from contractcheck.errors import InputError
from contractcheck.files import decode
from contractcheck.program.source import LINE_END

# A little-endian UTF-32 file also starts like a UTF-16 one.
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The BOM, if any, and the encoding of what follows it."""
    for encoding in _MARKED:
        if data.startswith(bom := "\ufeff".encode(encoding)):
            return bom, encoding
    with suppress(SyntaxError):
        if (declared := tokenize.detect_encoding(iter(data[:1000].splitlines()).__next__)[0]) != "utf-8":
            return b"", declared
    return b"", json.detect_encoding(data)


def decoded(data: bytes, name: str) -> str:
    bom, encoding = encoding_of(data)
    return decode(data.removeprefix(bom), name, encoding)


def encoded_like(old: bytes, text: str, name: str) -> bytes:
    bom, encoding = encoding_of(old)
    text = text.removeprefix("\ufeff")
    # With mixed line ends there is no one style to restore, and a fix has kept each line's own.
    if len(line_ends := set(LINE_END.findall(decoded(old, name)))) == 1:
        text = LINE_END.sub(line_ends.pop(), text)
    try:
        new = bom + text.encode(encoding)
    except UnicodeEncodeError as error:
        raise InputError(f"{name}: cannot be written: {encoding} has no {text[error.start]!r}") from error
    if not text.isascii() and codecs.lookup(encoding_of(new)[1]).name != codecs.lookup(encoding).name:
        raise InputError(f"{name}: cannot be written: the file is {encoding}, which the new text does not declare")
    return new

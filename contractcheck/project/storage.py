"""Stores a program's new text as its old one was stored: with its BOM or coding line, and its line ends."""

import codecs

from contractcheck.errors import InputError
from contractcheck.files import decode, encoding_of
from contractcheck.program.source import LINE_END


def encoded_like(old: bytes, text: str, name: str) -> bytes:
    codec = encoding = encoding_of(old, is_python=True)
    text = text.removeprefix("\ufeff")
    # With mixed line ends there is no one style to restore, and a fix has kept each line's own.
    if len(line_ends := set(LINE_END.findall(decode(old, name, is_python=True)))) == 1:
        text = LINE_END.sub(line_ends.pop(), text)
    if encoding in ("utf-16", "utf-32"):  # These would write the machine's byte order, not the file's.
        text, codec = f"\ufeff{text}", encoding + ("-le" if old.startswith(codecs.BOM_LE) else "-be")
    try:
        new = text.encode(codec)
    except UnicodeEncodeError as error:
        raise InputError(f"{name}: cannot be written: {encoding} has no {text[error.start]!r}") from error
    if not text.isascii() and codecs.lookup(encoding_of(new, is_python=True)).name != codecs.lookup(encoding).name:
        raise InputError(f"{name}: cannot be written: the file is {encoding}, which the new text does not declare")
    return new

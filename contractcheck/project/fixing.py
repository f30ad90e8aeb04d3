"""Writes a fixed program back, or shows the change as a diff."""

import difflib
import io
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.files import encoding_of, read_bytes, write_atomically
from contractcheck.project.storage import encoded_like


def write_back(path: str | Path, new_text: str) -> None:
    """Replace a file's text in one step. It keeps its encoding, BOM, line ends and mode; a symlink is followed."""
    old = read_bytes(Path(path)) if Path(path).is_file() else None
    if old is None:
        cause = "it is not a regular file" if Path(path).exists() else "no such file or directory"
        raise InputError(f"{path}: cannot be written: {cause}")
    if (new := encoded_like(old, new_text, str(path))) != old:
        write_atomically(Path(path), new)


def diff_of(path: Path | None, old: str, new: str) -> bytes:
    """A diff that applies to the file as it is stored, BOM and encoding included; UTF-16 is shown as UTF-8."""
    encoding = encoding_of(read_bytes(path), is_python=True) if path else "utf-8"
    start = "\ufeff" if encoding == "utf-8-sig" else ""
    diff = unified_diff(str(path or "-"), start + old, start + new)
    return diff.encode("utf-8" if encoding.startswith("utf") else encoding, errors="backslashreplace")


def unified_diff(name: str, old: str, new: str) -> str:
    """A diff that `patch -p0` applies; empty when nothing changed."""
    # `patch` takes a name to end at its first space, unless a tab follows it.
    label = f"{name}\t" if " " in name else name
    lines = difflib.unified_diff(_lines(old), _lines(new), label, label)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    """As `patch` counts them; `str.splitlines` also breaks at a form feed or a lone carriage return."""
    return io.StringIO(text, newline="\n").readlines()

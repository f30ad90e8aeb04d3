"""Writes long documents in constant memory."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

MAX_HELD_IN_MEMORY = 1 << 20


def write_array(values: Iterable[object], out: TextIO) -> None:
    """A JSON array with a value a line: indenting within values would put the fast encoder out of use."""
    out.write("[")
    for number, value in enumerate(values):
        out.write(f"{',' if number else ''}\n{json.dumps(value)}")
    out.write("\n]")


@contextmanager
def held_back(parts: Iterable[str]) -> Iterator[Iterable[str]]:
    """Works through `parts` and gives their text back, for a document whose totals come before them."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(MAX_HELD_IN_MEMORY, "w+", encoding="utf-8") as spool:
        for part in parts:
            spool.write(part)
        spool.seek(0)
        yield spool

"""Writes long documents in constant memory."""

import json
from collections.abc import Iterable
from typing import TextIO


def write_array(values: Iterable[object], out: TextIO) -> None:
    """A JSON array with a value a line: indenting within values would put the fast encoder out of use."""
    out.write("[")
    for number, value in enumerate(values):
        out.write(f"{',' if number else ''}\n{json.dumps(value)}")
    out.write("\n]")

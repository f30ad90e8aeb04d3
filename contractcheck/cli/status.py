"""Exit statuses, and messages for standard error."""

import sys
from enum import IntEnum

from contractcheck.output.terminal import inert, printable


class Status(IntEnum):
    OK = 0
    FAILED = 1
    UNUSABLE_INPUT = 2
    NO_USABLE_ANSWER = 3


def say(message: str) -> None:
    print(inert(f"contractcheck: {printable(message)}"), file=sys.stderr)

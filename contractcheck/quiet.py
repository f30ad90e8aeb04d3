"""Silences the warnings that CPython gives about a candidate's text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_LOCK = RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """Without the lock, two threads could leave the whole process with its warnings off."""
    with _LOCK, warnings.catch_warnings(action="ignore"):
        yield

"""Keeps the garbage collector away from modules and registries, which stay to the end of the command."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_owns_process = False


def own_process() -> None:
    """A program that calls `main` goes on afterwards, so by default its collector is left alone."""
    global _owns_process
    _owns_process = True
    atexit.register(gc.freeze)


@contextmanager
def lasting() -> Iterator[None]:
    """What exists by the end of this block is never searched for garbage."""
    if not (_owns_process and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

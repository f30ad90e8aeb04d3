"""Turns a framework's absence into an instruction."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f'run `pip install ".[{extra}]"` in the folder of contractcheck'
        raise ImportError(f"this gate needs the `{extra}` extra: {advice} ({error})") from error

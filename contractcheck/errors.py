"""The exceptions that callers can catch."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A registry, rubric, host or file cannot be used. The message names the place and the cause."""


class ModelError(RuntimeError):
    """A model was asked and gave no usable answer."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Puts the place before the message of an `InputError` from code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error

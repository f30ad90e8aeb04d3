"""Says which extra to install when one is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from contractcheck.errors import InputError


class MissingExtra(InputError, ImportError):
    pass


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'in contractcheck\'s folder, run `pip install ".[{extra}]"`'
        raise MissingExtra(f"the `{error.name}` package is missing; {advice}") from error

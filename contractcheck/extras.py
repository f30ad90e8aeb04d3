"""Says which extra to install when one is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from contractcheck.errors import InputError


class MissingExtra(InputError, ImportError):
    pass


def how_to_install(extra: str) -> str:
    """By path: the project is on no package index."""
    return f'in contractcheck\'s folder, run `pip install ".[{extra}]"`'


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(f"the `{error.name}` package is missing; {how_to_install(extra)}") from error

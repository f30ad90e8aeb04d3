"""A progress bar on standard error, for a run that turns out to be long."""

import sys
from collections.abc import Callable, Generator, Iterable
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

SECONDS_BEFORE_BAR = 1.0


def with_progress(
    items: Iterable[T], total: Callable[[], int | None], writes_to_terminal: Callable[[T], bool]
) -> Generator[T, None, None]:
    """The bar makes way while the caller deals with an item that `writes_to_terminal`, and is gone at the end."""
    items, started, done = iter(items), monotonic(), 0
    for done, item in enumerate(items, 1):  # noqa: B007 - the bar starts from it.
        yield item
        if monotonic() - started >= SECONDS_BEFORE_BAR:
            break
    else:
        return
    from tqdm import tqdm

    with tqdm(total=total(), initial=done, unit=" programs", file=sys.stderr, leave=False, dynamic_ncols=True) as bar:
        for item in items:
            bar.update()
            if makes_way := writes_to_terminal(item):
                bar.clear()
            yield item
            if makes_way:
                bar.refresh()

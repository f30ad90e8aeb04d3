"""Runs a stream of tasks side by side, and gives their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def in_order(tasks: Iterable[Callable[[], T]], threads: int, ahead: int) -> Generator[T, None, None]:
    """At most `threads` tasks run at a time, and at most `ahead` are held, however slow one of them is."""
    queue: SimpleQueue[tuple[Future[T], Callable[[], T]] | None] = SimpleQueue()
    waiting: deque[Future[T]] = deque()

    def work() -> None:
        for future, task in iter(queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:
                    future.set_exception(error)

    started = 0
    try:
        for task in tasks:
            if started < threads:
                # Not an executor's thread: after Ctrl-C the process would wait for it, and so for a model's answer.
                Thread(target=work, daemon=True).start()
                started += 1
            waiting.append(Future())
            queue.put((waiting[-1], task))
            while waiting and (len(waiting) >= ahead or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
        for _ in range(started):
            queue.put(None)

"""Calls an async model from blocking code, and a blocking model from async code."""

import asyncio
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from contractcheck.errors import ModelError
from contractcheck.models.model import AsyncModel, Model, Reply, Request

T = TypeVar("T")

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class OnLoop:
    """For a worker thread of `loop`: the model's connections and locks may belong to that loop."""

    model: AsyncModel
    loop: asyncio.AbstractEventLoop

    def complete(self, request: Request) -> Reply:
        if _running_loop() is self.loop:
            raise RuntimeError("a blocking call on the event loop's own thread would never end; use a worker thread")
        if self.loop.is_running():
            future = asyncio.run_coroutine_threadsafe(self.model.acomplete(request), self.loop)
            # A loop that stops never settles the future, and this thread would keep the process alive.
            while self.loop.is_running() or future.done():
                try:
                    return future.result(_POLL_SECONDS)
                except CancelledError:
                    raise ModelError("the request to the model was cancelled") from None
                except TimeoutError:
                    if future.done():
                        return future.result()
        raise ModelError("the event loop stopped before the model answered")


@dataclass(frozen=True)
class ToCompletion:
    """Gives each request an event loop of its own."""

    model: AsyncModel

    def complete(self, request: Request) -> Reply:
        if _running_loop() is None:
            return asyncio.run(self.model.acomplete(request))
        with ThreadPoolExecutor(1) as thread:  # As in a notebook: a thread cannot run two loops.
            return thread.submit(self.complete, request).result()


@dataclass(frozen=True)
class InThread:
    model: Model

    async def acomplete(self, request: Request) -> Reply:
        return await off_loop(lambda _: self.model.complete(request))


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


async def off_loop(work: Callable[[asyncio.AbstractEventLoop], T]) -> T:
    """Run blocking work that may call back into this loop, on a thread of its own and not one of the loop's."""
    loop, executor = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    try:
        return await loop.run_in_executor(executor, work, loop)
    finally:
        executor.shutdown(wait=False)

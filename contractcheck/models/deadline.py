"""Bounds the whole of a request. An HTTP client's timeout bounds only each silence, which a drip of bytes resets."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import Any, TypeVar

import httpx2

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `TimeoutError`. A thread cannot be stopped, so one that is late is left behind, as a daemon."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return outcome.result(seconds)


def bounded(http_client: Any, seconds: float) -> Any:
    """The client, with a deadline for each attempt. It ends in the library's own timeout, so the SDK retries it."""
    send = http_client.send

    def send_blocking(request: Any, **options: Any) -> Any:
        try:
            return within(seconds, lambda: send(request, **{**options, "stream": False}))
        except TimeoutError:
            raise httpx2.ReadTimeout("the deadline has passed", request=request) from None

    async def send_async(request: Any, **options: Any) -> Any:
        try:
            return await asyncio.wait_for(send(request, **{**options, "stream": False}), seconds)
        except TimeoutError:
            raise httpx2.ReadTimeout("the deadline has passed", request=request) from None

    http_client.send = send_async if isinstance(http_client, httpx2.AsyncClient) else send_blocking
    return http_client

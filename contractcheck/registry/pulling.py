"""Reads the list of tools from a live MCP server. No tool is ever called."""

import asyncio
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import urlsplit

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import ValidationError

from contractcheck.english.words import shortened
from contractcheck.errors import InputError

MOST_PAGES = 10_000

Tools = list[dict[str, Any]]


def pull_from_url(url: str, headers: Mapping[str, str], seconds: float) -> Tools:
    refusals: list[str] = []

    async def note_refusal(response: httpx2.Response) -> None:
        """The SDK reports only that there was an error."""
        refusals[:] = [f"HTTP {response.status_code} {response.reason_phrase}"] if response.is_error else []

    async def pull() -> Tools:
        hooks = {"response": [note_refusal]}
        async with httpx2.AsyncClient(headers=dict(headers), timeout=None, event_hooks=hooks) as http:
            return await _list_tools(streamable_http_client(url, http_client=http), seconds)

    try:
        return asyncio.run(pull())
    except Exception as error:
        raise InputError(f"{_without_secrets(url)}: {refusals[0] if refusals else _cause(error, seconds)}") from error


def pull_from_command(command: Sequence[str], environment: Mapping[str, str], seconds: float) -> Tools:
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(environment))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return asyncio.run(_list_tools(stdio_client(server, errlog=log), seconds))
        except Exception as error:
            raise InputError(f"{command[0]}: {_cause(error, seconds)}{_last_words(log)}") from error


@contextmanager
def complaints_to(complain: Callable[[str], None]) -> Iterator[None]:
    """The SDK only logs a tool that it drops or a line that it cannot parse, and logs it with a traceback."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            complain(shortened(record.getMessage(), 300))

    logger, handler = logging.getLogger("mcp"), Handler(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


async def _list_tools(transport: Any, seconds: float) -> Tools:
    tools: Tools = []
    cursor: str | None = None
    seen: set[str | None] = set()
    async with asyncio.timeout(seconds), Client(transport) as client:
        while len(seen) < MOST_PAGES and cursor not in seen:
            seen.add(cursor)
            page = await client.list_tools(cursor=cursor)
            tools += [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools]
            if not (cursor := page.next_cursor):
                return tools
    raise InputError("the server's pages of tools never end")


def _cause(error: BaseException, seconds: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case TimeoutError():
            return f"no list of tools within {seconds:g} s; a longer --timeout may help"
        case OSError(strerror=str(text)):
            return f"cannot be started: {text.lower()}"
        case ValidationError():
            first = error.errors()[0]
            return f"the server's answer is not valid MCP: at /{'/'.join(map(str, first['loc']))}: {first['msg']}"
    return shortened(str(error), 300) or type(error).__name__


def _last_words(log: IO[str]) -> str:
    log.seek(0)
    last = ""
    for line in log:
        last = line.strip() or last
    return f"; the server last said: {shortened(last, 300)}" if last else ""


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "the URL"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

"""Reads the list of tools from a live MCP server. No tool is ever called."""

import asyncio
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import urlsplit

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client import MCPMessage, SendNext
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import INVALID_PARAMS
from pydantic import ValidationError

from contractcheck.english.words import shortened
from contractcheck.errors import InputError
from contractcheck.registry.registry import NAMESPACE
from contractcheck.registry.servers import CommandServer, HttpServer, Server

MOST_PAGES = 10_000

Tools = list[dict[str, Any]]


def pull_from(server: Server, seconds: float) -> Tools:
    return _over_http(server, seconds) if isinstance(server, HttpServer) else _over_stdio(server, seconds)


def pull_from_all(servers: Mapping[str, Server], origin: str, seconds: float) -> Tools:
    """Each tool in its server's namespace. One failure ends it, as the calls of a missing tool would be errors."""
    tools: Tools = []
    for name, server in servers.items():
        try:
            pulled = pull_from(server, seconds)
        except InputError as error:
            advice = "; to go without it, name the other servers after the file" * (len(servers) > 1)
            raise InputError(f"{origin}: server `{name}`: {error}{advice}") from error
        for tool in pulled:
            hints = tool["annotations"] if isinstance(tool.get("annotations"), dict) else {}
            tools.append(tool | {"annotations": hints | {NAMESPACE: name}})
    return tools


def _over_http(server: HttpServer, seconds: float) -> Tools:
    refusals: list[str] = []

    async def note_refusal(response: httpx2.Response) -> None:
        """The SDK reports only that there was an error. A server may refuse the optional GET and DELETE."""
        if server.is_sse or response.request.method == "POST":
            refusals[:] = [f"HTTP {response.status_code} {response.reason_phrase}"] if response.is_error else []

    def client(*_: object, **__: object) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(headers=dict(server.headers), timeout=None, event_hooks={"response": [note_refusal]})

    async def pull() -> Tools:
        if server.is_sse:
            return await _list_tools(sse_client(server.url, httpx_client_factory=client), seconds)
        async with client() as http:
            return await _list_tools(streamable_http_client(server.url, http_client=http), seconds)

    try:
        return asyncio.run(pull())
    except Exception as error:
        cause, inner = _cause(error, seconds), _innermost(error)
        if refusals and not isinstance(inner, TimeoutError):
            cause = f"{refusals[0]}: {cause}" if isinstance(inner, MCPError) else refusals[0]
        raise InputError(f"{_without_secrets(server.url)}: {cause}") from error


def _over_stdio(server: CommandServer, seconds: float) -> Tools:
    program, *arguments = server.command
    parameters = StdioServerParameters(command=program, args=arguments, env=dict(server.environment), cwd=server.folder)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return asyncio.run(_list_tools(stdio_client(parameters, errlog=log), seconds))
        except Exception as error:
            raise InputError(f"{program}: {_cause(error, seconds)}{_last_words(log)}") from error


@contextmanager
def complaints_to(complain: Callable[[str], None]) -> Iterator[None]:
    """The SDK only logs a line that it cannot parse, and logs it with a traceback."""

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
    pages: list[Tools] = []

    async def keep_page(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
        """The SDK would drop keys that it does not know, and refuse a whole page for one schema."""
        result = await call_next(message)
        tools = result.get("tools") if message.method == "tools/list" else None
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            return result
        pages.append([{key: value for key, value in tool.items() if value is not None} for tool in tools])
        return result | {"tools": []}

    async with asyncio.timeout(seconds), Client(transport, middleware=[keep_page]) as client:
        await _turn_pages(client, pages)
    return [tool for page in pages for tool in page]


async def _turn_pages(client: Client, pages: list[Tools]) -> None:
    """An empty cursor is a cursor. But some servers mean the end by it, and then refuse it or start again."""
    cursor: str | None = None
    seen: set[str | None] = set()
    while len(pages) < MOST_PAGES and (cursor == "" or cursor not in seen):
        seen.add(cursor)
        try:
            following = (await client.list_tools(cursor=cursor)).next_cursor
        except MCPError as error:
            if cursor == "" and error.code == INVALID_PARAMS:
                return
            raise
        if cursor == "" and (pages[-1] or following == "") and pages[-1] in pages[:-1]:
            pages.pop()
            return
        if (cursor := following) is None:
            return
    raise InputError("the server's pages of tools never end")


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _cause(error: BaseException, seconds: float) -> str:
    match error := _innermost(error):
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

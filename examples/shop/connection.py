"""Presents an MCP server's tools as plain functions, which take keywords and return parsed JSON."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

# Put your own server here: a command, or a URL.
SERVER = StdioServerParameters(command=sys.executable, args=["server.py"])


@contextmanager
def connect() -> Iterator[dict[str, Callable[..., Any]]]:
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(SERVER)) as client:

        def call(name: str, /, **arguments: Any) -> Any:
            result = portal.call(client.call_tool, name, arguments)
            text = "\n".join(block.text for block in result.content if block.type == "text")
            if result.is_error:
                raise RuntimeError(text)
            if result.structured_content is not None:
                return result.structured_content
            try:
                return json.loads(text)
            except ValueError:
                return text

        yield {tool.name: partial(call, tool.name) for tool in portal.call(client.list_tools).tools}

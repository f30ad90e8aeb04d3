"""The answer to MCP's `tools/list` in its JSON-RPC envelope, alone or among the other messages of a session."""

from collections.abc import Iterator
from itertools import islice

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource, tools_in
from contractcheck.registry.dialects.tool_list import note_further_page
from contractcheck.registry.limits import check_tool_count
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import literal_text


def _messages(source: RegistrySource) -> Iterator[RegistrySource]:
    return map(source.at, range(len(source.data))) if isinstance(source.data, list) else iter([source])


def _recognises(source: RegistrySource) -> bool:
    return any(message.has("jsonrpc") for message in islice(_messages(source), 1))


def _read(source: RegistrySource) -> Iterator[Tool]:
    check_tool_count(len(source.data), source.name)
    for message in _messages(source):
        if not message.has("jsonrpc"):
            raise InputError(f"{message.place}: expected a JSON-RPC message, as the first entry is")
    results = (message.at("result") for message in _messages(source) if message.has("result"))
    pages = [result for result in results if result.has("tools")]
    if not pages:
        errors = [message.at("error") for message in _messages(source) if message.has("error")]
        cause = f"; the server said {literal_text(errors[0].get('message'))}" if errors else ""
        raise InputError(f"{source.place}: no JSON-RPC result holds `tools`{cause}")
    for page in pages:
        yield from tools_in(page)
    note_further_page(pages[-1])


DIALECT = Dialect("MCP", _recognises, _read)

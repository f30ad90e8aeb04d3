"""How to reach an MCP server, also as the `mcpServers` of a client's configuration says it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.registry.dialects import RegistrySource

_VARIABLE = re.compile(r"\$\{(?:env:)?([^{}]*?)(?::-([^{}]*))?\}")
_URL_KEYS = ("url", "httpUrl", "serverUrl")


@dataclass(frozen=True)
class HttpServer:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    # The transport that came before streamable HTTP.
    is_sse: bool = False


@dataclass(frozen=True)
class CommandServer:
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: str | None = None


Server = HttpServer | CommandServer


def is_header(name: str, value: str) -> bool:
    """The value is likely a secret, and the HTTP library's own complaint would show it."""
    return bool(name) and (name + value).isascii() and (name + value).isprintable()


def servers_in(config: RegistrySource, chosen: Sequence[str]) -> dict[str, Server]:
    """The chosen servers, or else all that are not switched off."""
    key = next((key for key in ("mcpServers", "servers") if isinstance(config.get(key), dict)), None)
    if key is None:
        raise InputError(f"{config.name}: expected an object with `mcpServers`")
    entries = {str(name): config.at(key).at(name) for name in config.get(key)}
    for name in chosen:
        if name not in entries:
            advice = did_you_mean(name, entries, f"it has {names(entries) or 'none'}")
            raise InputError(f"{config.name}: has no server `{name}`{advice}")
    active = [name for name, each in entries.items() if not each.get("disabled") and each.get("enabled") is not False]
    if not (chosen or active):
        raise InputError(f"{config.at(key).place}: holds no server that is switched on")
    return {name: _server(entries[name]) for name in chosen or active}


def _server(entry: RegistrySource) -> Server:
    if key := next(filter(entry.get, _URL_KEYS), None):
        url, headers = _text(entry.at(key)), _texts(entry, "headers", dict)
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(f"{entry.at(key).place}: expected a URL that starts with http:// or https://")
        if not all(is_header(*header) for header in headers.items()):
            raise InputError(f"{entry.at('headers').place}: expected names and values in printable ASCII")
        return HttpServer(url, headers, "sse" in (entry.get("type"), entry.get("transport")))
    if not entry.get("command"):
        raise InputError(f"{entry.place}: expected an object with a `command` or a `url`")
    command = [_text(entry.at("command")), *_texts(entry, "args", list).values()]
    return CommandServer(command, _texts(entry, "env", dict), _text(entry.at("cwd")) if entry.get("cwd") else None)


def _texts(entry: RegistrySource, key: str, cls: type[dict[str, Any] | list[Any]]) -> dict[str, str]:
    given = entry.get(key) or cls()
    if not isinstance(given, cls):
        raise InputError(f"{entry.at(key).place}: expected {'a list' if cls is list else 'an object'}")
    steps = list(given) if cls is dict else range(len(given))
    return {str(step): _text(entry.at(key).at(step)) for step in steps}


def _text(part: RegistrySource) -> str:
    """With `${NAME}` and `${NAME:-default}` filled in from the environment, as clients do."""

    def value_of(variable: re.Match[str]) -> str:
        value = os.environ.get(variable[1])
        if value is None and variable[2] is None:
            raise InputError(f"{part.place}: the variable `{variable[1]}` is not set")
        return value or variable[2] or ""

    if not isinstance(part.data, str | int | float):
        raise InputError(f"{part.place}: expected text")
    return _VARIABLE.sub(value_of, part.data) if isinstance(part.data, str) else str(part.data).lower()

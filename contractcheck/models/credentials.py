"""Keeps keys and passwords out of whatever is shown or stored."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

# Blanking a placeholder key such as "x" would garble the message and protect nothing.
_SHORTEST_SECRET = 4
_LOGIN = re.compile(r"^([\w+.-]*:?//)?[^?#]*@")


def public_url(url: str) -> str:
    """Without the login and the query, either of which may hold a key. `url` need not be well formed."""
    return re.split("[?#]", _LOGIN.sub(r"\1", url))[0]


def split_login(url: str) -> tuple[str, tuple[str, str] | None]:
    """The HTTP library logs each URL, so a login has to travel apart from it."""
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url, None
    login = unquote(parts.username or ""), unquote(parts.password or "")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), login


def split_query(url: str) -> tuple[str, dict[str, str]]:
    """The SDKs would append the endpoint's path to the query."""
    parts = urlsplit(url)
    return parts._replace(query="", fragment="").geturl(), dict(parse_qsl(parts.query, keep_blank_values=True))


def secrets_in_url(url: str) -> list[str]:
    login = re.findall(r"//([^:@/]*):?(.*)@", url)
    written = [*(password or user for user, password in login), *re.findall(r"[?&][^=&]*=([^&#]*)", url)]
    return [*written, *map(unquote, written)]


def redacted(text: str, secrets: Iterable[str | None]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text

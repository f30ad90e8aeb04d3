"""Shortens the wait that a server asks for: Anthropic's SDK would obey one of seven weeks."""

import time
from collections.abc import MutableMapping
from email.utils import parsedate_to_datetime
from typing import Any

LONGEST_WAIT_SECONDS = 30.0


def cap_wait(response: Any) -> None:
    """A response hook of the HTTP client, which runs before the SDK reads the headers."""
    headers: MutableMapping[str, str] = response.headers
    seconds = _seconds(headers.pop("retry-after-ms", ""), headers.pop("retry-after", ""))
    if seconds > 0:
        headers["retry-after-ms"] = str(min(seconds, LONGEST_WAIT_SECONDS) * 1000)


async def acap_wait(response: Any) -> None:
    cap_wait(response)


def _seconds(milliseconds: str, seconds_or_date: str) -> float:
    try:
        return float(milliseconds) / 1000 if milliseconds else float(seconds_or_date)
    except ValueError:
        pass
    try:
        return parsedate_to_datetime(seconds_or_date).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0

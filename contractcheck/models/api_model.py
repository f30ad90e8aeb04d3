"""What the clients share: settings, sending, and failures that hold no key.

A client says what to send as a generator, so that one piece of code serves `complete` and `acomplete`.
"""

import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from contractcheck.errors import InputError, ModelError
from contractcheck.models.credentials import public_url, redacted, secrets_in_url, split_login
from contractcheck.models.model import Reply, Request
from contractcheck.models.retry_after import acap_wait, cap_wait

TIMEOUT_SECONDS = 300.0
CONNECT_SECONDS = 10.0
MAX_RETRIES = 2
_LONGEST_MESSAGE = 500

Json = dict[str, Any]


@dataclass(frozen=True)
class Failure:
    """A value and no exception: the SDK's own would be chained to ours, and a server may echo the key in it."""

    message: str
    status: int | None = None


# Yields request bodies, is sent what came of each, and returns the reply.
Dialogue = Generator[Json, Json | Failure, Reply]


class ApiModel(ABC):
    """Holds settings only. Each request opens its own client, so one model suits any thread, loop or process."""

    api: ClassVar[str]
    default_max_tokens: ClassVar[int | None]
    url_variable: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        max_retries: int = MAX_RETRIES,
        max_tokens: int | None = None,
    ) -> None:
        if not name.strip():
            raise InputError("the model's name is empty")
        if not 0 < timeout < math.inf:
            raise InputError(f"`timeout` must be a positive number of seconds, not {timeout}")
        if not isinstance(max_retries, int) or max_retries < 0:
            raise InputError(f"`max_retries` must be a whole number from 0, not {max_retries}")
        if max_tokens is not None and (not isinstance(max_tokens, int) or max_tokens < 1):
            raise InputError(f"`max_tokens` must be a whole number from 1, not {max_tokens}")
        self.name, self.timeout, self.max_retries = name, timeout, max_retries
        self.max_tokens = max_tokens or self.default_max_tokens
        self._base_url, self._api_key = base_url or os.environ.get(self.url_variable) or None, api_key

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, base_url={self._base_url and public_url(self._base_url)!r})"

    @property
    def identity(self) -> str:
        """What tells this model's replies from another's, in a cache."""
        return json.dumps([self.api, self.name, public_url(self._base_url or "").rstrip("/")])

    def complete(self, request: Request) -> Reply:
        dialogue = self._dialogue(request)
        step: Json | Reply = next(dialogue)
        while not isinstance(step, Reply):
            step = _advance(dialogue, self._post(step))
        return _without_unwanted_tools(step, request)

    async def acomplete(self, request: Request) -> Reply:
        dialogue = self._dialogue(request)
        step: Json | Reply = next(dialogue)
        while not isinstance(step, Reply):
            step = _advance(dialogue, await self._apost(step))
        return _without_unwanted_tools(step, request)

    @abstractmethod
    def _dialogue(self, request: Request) -> Dialogue:
        """Raises `ModelError` when no reply can be had."""

    @abstractmethod
    def _sdk(self) -> Any:
        """The SDK's module. It takes seconds to import, so that waits for the first request."""

    @abstractmethod
    def _client(self, is_async: bool, **settings: Any) -> Any:
        """The SDK's client."""

    @abstractmethod
    def _endpoint(self, client: Any) -> Any:
        """The client's resource that has `create`."""

    def _error(self, message: str) -> ModelError:
        return ModelError(f"{self.name}: {message}")

    def _post(self, body: Json) -> Json | Failure:
        sdk = self._sdk()
        try:
            with self._open(sdk, is_async=False) as client:
                return _json_of(self._endpoint(client).with_raw_response.create(**body))
        except Exception as error:  # The SDKs let errors of many other libraries through.
            return self._failure(sdk, error)

    async def _apost(self, body: Json) -> Json | Failure:
        sdk = self._sdk()
        try:
            async with self._open(sdk, is_async=True) as client:
                return _json_of(await self._endpoint(client).with_raw_response.create(**body))
        except Exception as error:
            return self._failure(sdk, error)

    def _open(self, sdk: Any, is_async: bool) -> Any:
        key = self._keys()[0] if self._keys() else ""
        if not (key.isascii() and key.isprintable()) or key != key.strip():
            # The HTTP library would refuse it too, but would quote it in its log.
            raise ValueError("the key holds a line break, a stray space or a character outside ASCII")
        url, login = split_login(self._base_url) if self._base_url else (None, None)
        http_client = sdk.DefaultAsyncHttpxClient if is_async else sdk.DefaultHttpxClient
        return self._client(
            is_async,
            base_url=url,
            api_key=self._api_key,
            timeout=sdk.Timeout(self.timeout, connect=min(self.timeout, CONNECT_SECONDS)),
            max_retries=self.max_retries,
            http_client=http_client(auth=login, event_hooks={"response": [acap_wait if is_async else cap_wait]}),
        )

    def _keys(self) -> list[str]:
        """The one in use comes first."""
        return [key for key in (self._api_key, *map(os.environ.get, self.key_variables)) if key]

    def _failure(self, sdk: Any, error: Exception) -> Failure:
        secrets, status = [*self._keys(), *secrets_in_url(self._base_url or "")], None
        if isinstance(error, sdk.APIStatusError):
            status = error.status_code
            message = f"the server answered {status}: {_complaint(error.body) or 'no reason given'}"
            # A token from a profile on disk is known only from the request that carried it.
            secrets.append(error.request.headers.get("authorization", "").rpartition(" ")[2])
        elif isinstance(error, sdk.APITimeoutError):
            message = f"the request timed out (the limit is {self.timeout:g} s)"
        elif isinstance(error, sdk.APIConnectionError):
            message = f"cannot reach {public_url(str(error.request.url))}: {error.__cause__ or error}"
        elif isinstance(error, TypeError) and "authentication" in str(error):  # How Anthropic's SDK says so.
            message = f"no credentials were found; set {self.key_variables[0]}"
        else:
            message = str(error) or type(error).__name__
        return Failure(" ".join(redacted(message, secrets).split())[:_LONGEST_MESSAGE], status)


def token_count(usage: object, *names: str) -> int:
    """Servers leave out counts, or the whole of `usage`."""
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int))


def _advance(dialogue: Dialogue, answer: Json | Failure) -> Json | Reply:
    try:
        return dialogue.send(answer)
    except StopIteration as end:
        reply: Reply = end.value
        return reply


def _without_unwanted_tools(reply: Reply, request: Request) -> Reply:
    """A faulty reply's calls may be incomplete; and not every server enforces `tool_choice`."""
    if reply.tool_uses and (reply.fault or not (request.tools and request.may_use_tools)):
        return replace(reply, tool_uses=(), fault=reply.fault or "the model asked for a tool when it had to answer")
    return reply


def _json_of(response: Any) -> Json | Failure:
    """The SDKs' own types validate nothing, and a later turn must send the reply back as it came."""
    try:
        data = json.loads(response.http_response.content)
    except (ValueError, RecursionError):
        data = None
    return data if isinstance(data, dict) else Failure("the server's answer is no JSON object; check the base URL")


def _complaint(body: object) -> str:
    for key in ("error", "message"):
        if isinstance(body, dict) and key in body:
            body = body[key]
    return str(body or "")

"""What the clients share: settings, sending, and failures that hold no key.

A client says what to send as a generator, so that one piece of code serves `complete` and `acomplete`.
"""

import json
import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from contractcheck.errors import InputError, ModelError
from contractcheck.models.credentials import public_url, redacted, secrets_in_url, split_login, split_query
from contractcheck.models.model import Reply, Request
from contractcheck.models.retry_after import acap_wait, cap_wait

TIMEOUT_SECONDS = 300.0
CONNECT_SECONDS = 10.0
MAX_RETRIES = 2
ROLES = ("user", "assistant")
_LONGEST_MESSAGE = 500
_BAD_REQUEST = (400, 422)
# Routers answer 404, and llama.cpp 500, for a feature that they lack.
_UNSUPPORTED = (*_BAD_REQUEST, 404, 500, 501)
# The parts of a request that it can do without, and how a server's refusal names each.
_OPTIONAL = {"schema": r"(?i)output_config|_format|json.schema|structured|grammar", "tools": r"(?i)tool|function.call"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Failure:
    """A value and no exception: the SDK's own would be chained to ours, and a server may echo the key in it."""

    message: str
    status: int | None = None


# Yields request bodies, is sent what came of each, and returns the outcome.
Dialogue = Generator[Json, Json | Failure, Reply | Failure]


class ApiModel(ABC):
    """Unless it is given a `client`, each request opens its own, so one model suits any thread, loop or process."""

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
        client: Any = None,
    ) -> None:
        if not name.strip():
            raise InputError("the model's name is empty")
        if not 0 < timeout < math.inf:
            raise InputError(f"`timeout` must be a positive number of seconds, not {timeout}")
        if not isinstance(max_retries, int) or max_retries < 0:
            raise InputError(f"`max_retries` must be a whole number from 0, not {max_retries}")
        if max_tokens is not None and (not isinstance(max_tokens, int) or max_tokens < 1):
            raise InputError(f"`max_tokens` must be a whole number from 1, not {max_tokens}")
        if client is not None:
            if base_url or api_key:
                raise InputError("`client` has its own server and key; leave out `base_url` and `api_key`")
            try:
                self._endpoint(client)
                base_url, max_retries = str(client.base_url), client.max_retries
            except AttributeError:
                kind = type(client).__name__
                raise InputError(f"`client` must be a client of the `{self.api}` package, not a `{kind}`") from None
        self._given_client = client
        # The optional parts of a request that this server has said it lacks.
        self._unsupported: set[str] = set()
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
        dialogue = self._negotiation(request)
        step: Json | Reply = next(dialogue)
        while not isinstance(step, Reply):
            step = _advance(dialogue, self._post(step))
        return step

    async def acomplete(self, request: Request) -> Reply:
        dialogue = self._negotiation(request)
        step: Json | Reply = next(dialogue)
        while not isinstance(step, Reply):
            step = _advance(dialogue, await self._apost(step))
        return step

    def _negotiation(self, request: Request) -> Dialogue:
        """Asks again without each optional part that the server refuses."""
        dropped, named = set(self._unsupported), set()
        while isinstance(outcome := (yield from self._dialogue(sent := _without(dropped, request))), Failure):
            present = {"schema": self._sends_schema(sent), "tools": _without({"tools"}, sent) != sent}
            suspects = [part for part in _OPTIONAL if present[part] and outcome.status in _UNSUPPORTED]
            if blamed := [part for part in suspects if re.search(_OPTIONAL[part], outcome.message)]:
                named.add(blamed[0])
            elif not suspects or outcome.status not in _BAD_REQUEST:
                raise self._error(outcome.message)
            # Servers word a refusal in too many ways to tell it from another bad request.
            dropped.add((blamed or suspects)[0])
        self._unsupported |= named
        return _without_unwanted_tools(outcome, sent)

    def _sends_schema(self, request: Request) -> bool:
        return bool(request.schema)

    @abstractmethod
    def _dialogue(self, request: Request) -> Dialogue:
        """Sends the request as it stands."""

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
            if self._given_client is not None:
                return self._post_with_given_client(body)
            with self._open(sdk, is_async=False) as client:
                return _json_of(self._endpoint(client).with_raw_response.create(**body))
        except Exception as error:  # The SDKs let errors of many other libraries through.
            return self._failure(sdk, error)

    async def _apost(self, body: Json) -> Json | Failure:
        import asyncio

        from contractcheck.models.bridges import off_loop

        sdk = self._sdk()
        try:
            if self._given_client is None:
                async with self._open(sdk, is_async=True) as client:
                    return _json_of(await self._endpoint(client).with_raw_response.create(**body))
            if hasattr(self._given_client, "__aenter__"):
                return _json_of(await asyncio.wait_for(self._create(body), self._all_attempts))
            return await off_loop(lambda _: self._post_with_given_client(body))
        except Exception as error:
            return self._failure(sdk, error)

    def _post_with_given_client(self, body: Json) -> Json | Failure:
        import asyncio

        from contractcheck.models.deadline import within

        if hasattr(self._given_client, "__aenter__"):
            # A connection that is kept open would belong to an event loop that has ended.
            closing = {**body, "extra_headers": {"Connection": "close"}}
            return within(2 * self._all_attempts, lambda: asyncio.run(self._apost(closing)))
        return _json_of(within(self._all_attempts, lambda: self._create(body)))

    def _create(self, body: Json) -> Any:
        return self._endpoint(self._given_client).with_raw_response.create(**body, timeout=self.timeout)

    @property
    def _all_attempts(self) -> float:
        return self.timeout * (1 + self.max_retries)

    def _open(self, sdk: Any, is_async: bool) -> Any:
        from contractcheck.models.deadline import bounded

        key = self._keys()[0] if self._keys() else ""
        if not (key.isascii() and key.isprintable()) or key != key.strip():
            # The HTTP library would refuse it too, but would quote it in its log.
            raise ValueError("the key holds a line break, a stray space or a character outside ASCII")
        url, login = split_login(self._base_url or "")
        url, query = split_query(url)
        http_client = (sdk.DefaultAsyncHttpxClient if is_async else sdk.DefaultHttpxClient)(
            auth=login, event_hooks={"response": [acap_wait if is_async else cap_wait]}
        )
        return self._client(
            is_async,
            base_url=url or None,
            default_query=query,
            api_key=self._api_key,
            timeout=sdk.Timeout(self.timeout, connect=min(self.timeout, CONNECT_SECONDS)),
            max_retries=self.max_retries,
            http_client=bounded(http_client, self.timeout),
        )

    def _keys(self) -> list[str]:
        """The one in use comes first."""
        return [key for key in (self._api_key, *map(os.environ.get, self.key_variables)) if key]

    def _failure(self, sdk: Any, error: Exception) -> Failure:
        secrets, status = [*self._keys(), *secrets_in_url(self._base_url or "")], None
        secrets += [key for key in [getattr(self._given_client, "api_key", None)] if isinstance(key, str)]
        if isinstance(error, sdk.APIStatusError):
            status = error.status_code
            message = f"the server answered {status}: {_complaint(error.body) or 'no reason given'}"
            # A token from a profile on disk is known only from the request that carried it.
            carried = (error.request.headers.get(name, "") for name in ("authorization", "x-api-key"))
            secrets += [value.rpartition(" ")[2] for value in carried]
        elif isinstance(error, sdk.APITimeoutError | TimeoutError):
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


def _without(parts: set[str], request: Request) -> Request:
    """Tools stay declared once a turn names one."""
    keeps_tools = "tools" not in parts or any(exchange.results for exchange in request.exchanges)
    return replace(request, schema=None if "schema" in parts else request.schema, tools=request.tools * keeps_tools)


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
    if isinstance(body, list) and len(body) == 1:  # As Gemini wraps it.
        [body] = body
    for key in ("error", "message"):
        if isinstance(body, dict) and key in body:
            body = body[key]
    return str(body or "")

"""A model behind Anthropic's Messages API. The SDK takes two seconds to import, so it is loaded on first use."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from contractcheck.errors import ModelError
from contractcheck.models.model import Model, Reply, Request, Usage

if TYPE_CHECKING:
    from anthropic import Anthropic

MAX_TOKENS = 16_000
TIMEOUT_SECONDS = 300.0

_FAULTS = {
    "max_tokens": "the reply was cut off at the token limit",
    "refusal": "the model refused",
    "model_context_window_exceeded": "the prompt does not fit the model's context window",
    "schema_enforcement_failed": "the reply broke the required format",
}


class AnthropicModel:
    """Credentials are the SDK's own: `ANTHROPIC_API_KEY`, unless `api_key` is given."""

    def __init__(self, name: str, *, base_url: str | None = None, api_key: str | None = None) -> None:
        self.name = name
        self._base_url, self._api_key = base_url, api_key

    @cached_property
    def _client(self) -> "Anthropic":
        from anthropic import Anthropic

        return Anthropic(base_url=self._base_url, api_key=self._api_key, timeout=TIMEOUT_SECONDS)

    def complete(self, request: Request) -> Reply:
        message = self._send(request)
        content = getattr(message, "content", None)
        if not isinstance(content, list):
            raise ModelError(f"{self.name}: the server's answer is not a Messages API reply")
        text = "".join(str(getattr(block, "text", "")) for block in content if getattr(block, "type", None) == "text")
        reason = message.stop_reason
        fault = (
            None
            if reason in ("end_turn", "stop_sequence")
            else _FAULTS.get(reason, f"the reply stopped with `{reason}`")
        )
        return Reply(text, _usage(message.usage), fault)

    def _send(self, request: Request) -> Any:
        from anthropic import AnthropicError

        options: dict[str, Any] = {}
        if request.schema:
            options["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        try:
            return self._client.messages.create(
                model=self.name,
                max_tokens=MAX_TOKENS,
                system=request.system,
                messages=[{"role": "user", "content": request.prompt}],
                **options,
            )
        except TypeError as error:  # How the SDK says that it found no credentials.
            raise ModelError(f"{self.name}: no credentials were found; set ANTHROPIC_API_KEY") from error
        except (AnthropicError, ValueError) as error:
            raise ModelError(f"{self.name}: {error}") from error


def _usage(usage: object) -> Usage:
    def count(name: str) -> int:
        return number if isinstance(number := getattr(usage, name, None), int) else 0

    read = count("input_tokens") + count("cache_creation_input_tokens") + count("cache_read_input_tokens")
    return Usage(1, read, count("output_tokens"))


def as_model(model: str | Model) -> Model:
    return AnthropicModel(model) if isinstance(model, str) else model

"""A model behind Anthropic's Messages API."""

from itertools import cycle
from typing import Any

from contractcheck.models.api_model import ROLES, ApiModel, Dialogue, Failure, Json, token_count
from contractcheck.models.model import Exchange, Reply, Request, ToolUse, Usage

MAX_CONTINUATIONS = 4

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_FAULTS = {
    "max_tokens": "the reply was cut off at the token limit",
    "refusal": "the model refused",
    "model_context_window_exceeded": "the prompt does not fit the model's context window",
    "schema_enforcement_failed": "the reply broke the required format",
    "pause_turn": f"the model was still paused after {MAX_CONTINUATIONS} continuations",
}


class AnthropicModel(ApiModel):
    """Credentials are the SDK's own: `ANTHROPIC_API_KEY`, unless `api_key` is given."""

    api = "anthropic"
    default_max_tokens = 16_000
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")

    def _sdk(self) -> Any:
        import anthropic

        return anthropic

    def _client(self, is_async: bool, **settings: Any) -> Any:
        return (self._sdk().AsyncAnthropic if is_async else self._sdk().Anthropic)(**settings)

    def _endpoint(self, client: Any) -> Any:
        return client.messages

    def _dialogue(self, request: Request) -> Dialogue:
        body = {"model": self.name, "max_tokens": self.max_tokens, **_options(request)}
        messages, usage = _messages(request), Usage()
        blocks: list[Json] = []
        for _ in range(1 + MAX_CONTINUATIONS):
            paused = [{"role": "assistant", "content": blocks}] if blocks else []
            answer = yield {**body, "messages": messages + paused}
            if isinstance(answer, Failure):
                return answer
            content, counts = answer.get("content"), answer.get("usage")
            if not isinstance(content, list) or not all(map(_is_block, content)):
                return Failure("the server's answer is not a Messages API reply")
            blocks = blocks + content
            usage += Usage(1, token_count(counts, *_INPUT_COUNTS), token_count(counts, "output_tokens"))
            last = answer
            if last.get("stop_reason") != "pause_turn":
                break
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        uses = tuple(ToolUse(use["id"], use["name"], use["input"]) for use in blocks if use["type"] == "tool_use")
        return Reply(text, usage, _fault(last, uses), uses, raw=blocks)


def _options(request: Request) -> Json:
    options: Json = {"system": request.system} if request.system else {}
    if request.schema:
        options["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if request.tools:
        options["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in request.tools
        ]
        if not request.may_use_tools:
            options["tool_choice"] = {"type": "none"}
    return options


def _messages(request: Request) -> list[Json]:
    # The server caches all that precedes the mark: the tool offers, the system prompt and the context.
    context = [{**_text(request.context), "cache_control": {"type": "ephemeral"}}] if request.context else []
    contents = [
        [*context, _text(rest)] if (rest := turn.removeprefix(request.context)) != turn else [_text(turn)]
        for turn in request.turns
    ] or [[*context, _text(request.prompt)]]
    opening = [{"role": role, "content": content} for role, content in zip(cycle(ROLES), contents)]
    return [*opening, *(turn for exchange in request.exchanges for turn in _turns(exchange))]


def _turns(exchange: Exchange) -> list[Json]:
    reply = exchange.reply
    rebuilt = [_text(reply.text)] if reply.text else []
    rebuilt += [{"type": "tool_use", "id": use.id, "name": use.name, "input": use.arguments} for use in reply.tool_uses]
    results = [
        {"type": "tool_result", "tool_use_id": use.id, "content": result}
        for use, result in zip(reply.tool_uses, exchange.results, strict=True)
    ]
    # Thinking blocks are signed, and must go back untouched.
    said = reply.raw if isinstance(reply.raw, list) else rebuilt
    return [{"role": "assistant", "content": said}, {"role": "user", "content": results or [_text(exchange.remark)]}]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _is_block(block: object) -> bool:
    match block:
        case {"type": "text", "text": str()} | {"type": "tool_use", "id": str(), "name": str(), "input": dict()}:
            return True
        case {"type": str(kind)}:
            return kind not in ("text", "tool_use")
    return False


def _fault(answer: Json, uses: tuple[ToolUse, ...]) -> str | None:
    match answer:
        case {"stop_reason": "end_turn" | "stop_sequence"}:
            return None
        case {"stop_reason": "tool_use"}:
            return None if uses else "the reply stopped for a tool and named none"
        case {"stop_reason": "refusal", "stop_details": {"explanation": str(explanation)}}:
            return f"{_FAULTS['refusal']}: {explanation}"
    reason = str(answer.get("stop_reason"))
    return _FAULTS.get(reason, f"the reply stopped with `{reason}`")

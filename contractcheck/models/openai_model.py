"""A model behind the Chat Completions API: vLLM, Ollama, llama.cpp and the like."""

import json
from itertools import chain, cycle, repeat
from typing import Any

from contractcheck.extras import how_to_install
from contractcheck.models.api_model import ROLES, ApiModel, Dialogue, Failure, Json, token_count
from contractcheck.models.model import Exchange, Reply, Request, ToolUse, Usage

_FINISHED = ("stop", "eos", "tool_calls")
_FAULTS = {"length": "the reply was cut off at the token limit", "content_filter": "the model refused"}


class OpenAIModel(ApiModel):
    """The key is `OPENAI_API_KEY`, unless `api_key` is given. With a base URL, none is needed."""

    api = "openai"
    # The server's own limit: vLLM refuses a request whose limit does not fit the context window.
    default_max_tokens = None
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    # Changed once the server has asked for the newer name.
    _limit_field = "max_tokens"

    def _sdk(self) -> Any:
        try:
            import openai
        except ImportError as error:
            raise self._error(f"the `openai` package is missing; {how_to_install('openai')}") from error
        return openai

    def _client(self, is_async: bool, **settings: Any) -> Any:
        if not self._keys() and not self._base_url:
            raise ValueError("no server and no credentials were found; give a base URL, or set OPENAI_API_KEY")
        # The SDK insists on a key, though most local servers read none.
        settings["api_key"] = next(iter(self._keys()), "unused")
        return (self._sdk().AsyncOpenAI if is_async else self._sdk().OpenAI)(**settings)

    def _endpoint(self, client: Any) -> Any:
        return client.chat.completions

    def _sends_schema(self, request: Request) -> bool:
        return "response_format" in _options(request)

    def _dialogue(self, request: Request) -> Dialogue:
        body: Json = {"model": self.name, "messages": _messages(request), **_options(request)}
        if self.max_tokens:
            body[self._limit_field] = self.max_tokens
        while isinstance(answer := (yield body), Failure):
            if not (answer.status == 400 and "max_tokens" in body and "max_completion_tokens" in answer.message):
                return answer
            self._limit_field = "max_completion_tokens"
            body[self._limit_field] = body.pop("max_tokens")
        match answer:
            case {"choices": [{"message": dict(message)} as choice, *_]} if _is_message(message):
                counts = answer.get("usage")
                usage = Usage(1, token_count(counts, "prompt_tokens"), token_count(counts, "completion_tokens"))
                return _reply(message, str(choice.get("finish_reason")).lower(), usage)
        return Failure("the server's answer is not a Chat Completions reply")


def _options(request: Request) -> Json:
    options: Json = {}
    # Local servers enforce a format on every token, which would leave the model no way to ask for a tool.
    if request.schema and not (request.tools and request.may_use_tools):
        format = {"name": "reply", "schema": request.schema, "strict": True}
        options["response_format"] = {"type": "json_schema", "json_schema": format}
    if request.tools:
        options["tools"] = [
            _function(name=tool.name, description=tool.description, parameters=tool.input_schema)
            for tool in request.tools
        ]
        if not request.may_use_tools:
            options["tool_choice"] = "none"
    return options


def _messages(request: Request) -> list[Json]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    # One string, since not every chat template takes parts. Servers cache a common prefix unasked.
    texts = request.turns or ["\n\n".join(filter(None, (request.context, request.prompt)))]
    opening = [{"role": role, "content": text} for role, text in zip(cycle(ROLES), texts)]
    return [*system, *opening, *(turn for exchange in request.exchanges for turn in _turns(exchange))]


def _turns(exchange: Exchange) -> list[Json]:
    reply = exchange.reply
    if not reply.tool_uses:
        return [{"role": "assistant", "content": reply.text}, {"role": "user", "content": exchange.remark}]
    results = [
        {"role": "tool", "tool_call_id": use.id, "content": result}
        for use, result in zip(reply.tool_uses, exchange.results, strict=True)
    ]
    own = _own_fields(reply.raw)
    calls = [
        {**_own_fields(raw), "id": use.id, **_function(name=use.name, arguments=json.dumps(use.arguments))}
        for use, raw in zip(reply.tool_uses, chain(own.get("tool_calls", ()), repeat(None)), strict=False)
    ]
    return [{**own, "role": "assistant", "content": reply.text, "tool_calls": calls}, *results]


def _own_fields(raw: object) -> Json:
    """Some servers want their own fields back, such as the reasoning or its signature; few accept their own nulls."""
    return {key: value for key, value in raw.items() if value} if isinstance(raw, dict) else {}


def _function(**fields: object) -> Json:
    return {"type": "function", "function": fields}


def _is_message(message: Json) -> bool:
    return isinstance(message.get("content"), str | list | None) and isinstance(message.get("tool_calls"), list | None)


def _text_of(content: object) -> str:
    """Some servers give a list of parts, with the reasoning as one of them."""
    match content:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list():
            return "".join(_text_of(part) for part in content if not isinstance(part, list))
    return ""


def _reply(message: Json, reason: str, usage: Usage) -> Reply:
    calls = message.get("tool_calls") or []
    uses = tuple(use for number, call in enumerate(calls) if (use := _tool_use(call, number)))
    fault = None
    if message.get("refusal"):
        fault = f"the model refused: {message['refusal']}"
    elif reason not in _FINISHED:
        fault = _FAULTS.get(reason, f"the reply stopped with `{reason}`")
    elif len(uses) < len(calls):
        fault = "a tool call has no name, or its arguments are no JSON object"
    elif reason == "tool_calls" and not uses:
        fault = "the reply stopped for a tool and named none"
    return Reply(_text_of(message.get("content")), usage, fault, uses, raw=message)


def _tool_use(call: Any, number: int) -> ToolUse | None:
    """Some servers give no id, or give the arguments already decoded."""
    try:
        name, arguments = call["function"]["name"], call["function"].get("arguments") or {}
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (LookupError, TypeError, ValueError, RecursionError):
        return None
    is_usable = isinstance(name, str) and isinstance(arguments, dict)
    return ToolUse(str(call.get("id") or f"call_{number}"), name, arguments) if is_usable else None

"""Both clients, blocking and async, through the real SDKs against a scripted server."""

import asyncio
import logging
import subprocess
import sys
import time
import traceback
from dataclasses import replace
from types import SimpleNamespace

import pytest

from contractcheck.errors import InputError, ModelError
from contractcheck.models import retry_after
from contractcheck.models.anthropic_model import MAX_CONTINUATIONS, AnthropicModel
from contractcheck.models.model import Exchange, Reply, Request, ToolOffer, ToolUse, Usage
from contractcheck.models.openai_model import OpenAIModel
from tests.support.scripted_server import (
    SILENCE,
    asks_for,
    chat_asks_for,
    chat_says,
    drips,
    fails,
    message,
    says,
    serving,
)

KEY = "dummy-key-0123456789"
SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}
PLAIN = Request("system", "prompt")
WITH_TOOL = replace(PLAIN, tools=(ToolOffer("look", "Looks.", SCHEMA),))
USE = ToolUse("use_look", "look", {"at": 1})


@pytest.fixture(params=["blocking", "async"])
def ask(request):
    def ask(kind, server, question=PLAIN, **settings):
        if kind is OpenAIModel:
            pytest.importorskip("openai")
        model = kind("scripted", **{"base_url": server.url, "api_key": KEY, **settings})
        return model.complete(question) if request.param == "blocking" else asyncio.run(model.acomplete(question))

    return ask


@pytest.fixture(params=["anthropic", "openai"])
def api(request):
    if request.param == "anthropic":
        return SimpleNamespace(kind=AnthropicModel, says=says, asks_for=asks_for, cut_off="max_tokens")
    return SimpleNamespace(kind=OpenAIModel, says=chat_says, asks_for=chat_asks_for, cut_off="length")


def test_a_reply_has_text_and_usage(api, ask):
    with serving(api.says("hello")) as server:
        reply = ask(api.kind, server, max_tokens=50_000)
    assert (reply.text, reply.usage, reply.fault) == ("hello", Usage(1, 10, 5), None)
    assert (server.requests[0]["max_tokens"], server.headers[0]["authorization"]) == (50_000, f"Bearer {KEY}")


def test_tool_calls_count_only_when_allowed_and_whole(api, ask):
    call = api.asks_for("look", {"at": 1})
    with serving(call, call, call, api.asks_for("look", {}, api.cut_off)) as server:
        allowed = ask(api.kind, server, WITH_TOOL)
        others = [ask(api.kind, server, each) for each in (PLAIN, replace(WITH_TOOL, may_use_tools=False), WITH_TOOL)]
    assert (allowed.tool_uses, allowed.fault) == ((USE,), None)
    assert [(reply.tool_uses, bool(reply.fault)) for reply in others] == [((), True)] * 3


def test_passing_failures_are_retried_a_bounded_number_of_times(api, ask):
    with serving(fails(429), fails(500), api.says("hello")) as server:
        assert ask(api.kind, server).text == "hello"
    with serving(*[fails(503, "busy")] * 5) as server, pytest.raises(ModelError, match=r"^scripted: .*503: busy"):
        ask(api.kind, server, max_retries=1)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "wait", [{"retry-after": "20"}, {"retry-after-ms": "1e12"}, {"retry-after": "Fri, 31 Dec 2100 23:59:59 GMT"}]
)
def test_a_long_wait_is_cut_short(api, ask, wait, monkeypatch):
    monkeypatch.setattr(retry_after, "LONGEST_WAIT_SECONDS", 0.01)
    with serving(fails(429, headers=wait), api.says("hello")) as server:
        start = time.monotonic()
        assert ask(api.kind, server).text == "hello"
    assert time.monotonic() - start < 15


def test_a_silent_server_times_out(api, ask):
    with serving(SILENCE) as server, pytest.raises(ModelError, match="timed out"):
        ask(api.kind, server, timeout=0.1, max_retries=0)


@pytest.mark.parametrize(
    "body", ["<html>", "{", "[]", "{}", '{"content": [{"type": "text"}], "choices": [{"message": {"content": 1}}]}']
)
def test_an_answer_of_another_form_is_an_error(api, ask, body):
    with serving((200, body)) as server, pytest.raises(ModelError, match="the server's answer is no"):
        ask(api.kind, server)


@pytest.mark.parametrize("source", ["argument", "environment", "url", "with a line break"])
def test_the_key_reaches_no_error_log_or_repr(api, ask, source, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    if source == "environment":
        monkeypatch.setenv(api.kind.key_variables[0], KEY)
    with serving(fails(401, f"{KEY} is wrong")) as server:
        url = server.url.replace("//", f"//me:{KEY}@") if source == "url" else server.url
        key = {"argument": KEY, "environment": None, "url": "dummy", "with a line break": f"{KEY}\n"}[source]
        with pytest.raises(ModelError, match=r"\*\*\* is wrong|line break") as caught:
            ask(api.kind, server, base_url=url, api_key=key)
    model = api.kind("scripted", base_url=url, api_key=key)
    assert KEY not in "".join([*traceback.format_exception(caught.value), caplog.text, repr(model), model.identity])
    assert source != "url" or server.headers[0]["authorization"].startswith("Basic ")


@pytest.mark.parametrize("setting", [{"timeout": 0}, {"timeout": float("nan")}, {"max_retries": -1}, {"max_tokens": 0}])
def test_a_senseless_setting_is_refused(api, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        api.kind("scripted", **setting)


def test_no_sdk_is_imported_before_the_first_request():
    script = (
        "import sys; from contractcheck.models.resolve import as_model; as_model('a'); as_model('openai:b');"
        "print({'anthropic', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_anthropic_context_comes_first_and_is_marked_for_caching(ask):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": None, "output_tokens": 5}
    with serving(message([], usage=usage)) as server:
        assert ask(AnthropicModel, server, replace(PLAIN, context="tools", schema=SCHEMA)).usage == Usage(1, 21, 5)
    assert server.requests[0]["messages"][0]["content"] == [
        {"type": "text", "text": "tools", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "prompt"},
    ]
    assert server.requests[0]["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}


def test_anthropic_gets_its_blocks_back_with_the_results(ask):
    use = {"type": "tool_use", "id": "use_look", "name": "look", "input": {"at": 1}}
    blocks = [{"type": "thinking", "thinking": "hm", "signature": "s"}, use]
    with serving(message(blocks, "tool_use"), says("done")) as server:
        replies = ask(AnthropicModel, server, WITH_TOOL), Reply("", Usage(), tool_uses=(USE,))
        exchanges = tuple(Exchange(reply, ("seen",)) for reply in replies)
        ask(AnthropicModel, server, replace(WITH_TOOL, exchanges=exchanges, may_use_tools=False))
    first, last = server.requests
    result = [{"type": "tool_result", "tool_use_id": "use_look", "content": "seen"}]
    assert [turn["content"] for turn in last["messages"][1:]] == [blocks, result, [use], result]
    assert (first.get("tool_choice"), last["tool_choice"], last["tools"]) == (None, {"type": "none"}, first["tools"])


def test_anthropic_paused_turns_are_continued_but_not_for_ever(ask):
    with serving(says("a", "pause_turn"), says("b")) as server:
        reply = ask(AnthropicModel, server)
    assert (reply.text, reply.usage, reply.fault) == ("ab", Usage(2, 20, 10), None)
    assert server.requests[1]["messages"][1] == {"role": "assistant", "content": [{"type": "text", "text": "a"}]}
    with serving(*[says("a", "pause_turn")] * 20) as server:
        assert "still paused" in ask(AnthropicModel, server).fault
    assert len(server.requests) == 1 + MAX_CONTINUATIONS


@pytest.mark.parametrize(
    ("kind", "answer", "fault"),
    [
        (AnthropicModel, says("a", "max_tokens"), "cut off"),
        (AnthropicModel, says("a", "refusal"), "refused"),
        (AnthropicModel, message([], "refusal", stop_details={"explanation": "policy"}), "refused: policy"),
        (AnthropicModel, says("a", "model_context_window_exceeded"), "context window"),
        (AnthropicModel, says("a", "schema_enforcement_failed"), "format"),
        (AnthropicModel, says("a", "tool_use"), "named none"),
        (AnthropicModel, says("a", "novel"), "`novel`"),
        (OpenAIModel, chat_says("a", "length"), "cut off"),
        (OpenAIModel, chat_says("a", "content_filter"), "refused"),
        (OpenAIModel, chat_says(None, refusal="policy"), "refused: policy"),
        (OpenAIModel, chat_says("a", "tool_calls"), "named none"),
        (OpenAIModel, chat_says(None, tool_calls=[{"function": {"name": "look", "arguments": "{"}}]), "no JSON"),
        (OpenAIModel, chat_says("a", "abort"), "`abort`"),
    ],
)
def test_an_unfinished_reply_has_a_fault(ask, kind, answer, fault):
    with serving(answer) as server:
        assert fault in ask(kind, server, WITH_TOOL).fault


def test_anthropic_without_credentials_says_what_to_set(ask, monkeypatch, tmp_path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    with serving() as server, pytest.raises(ModelError, match="set ANTHROPIC_API_KEY"):
        ask(AnthropicModel, server, api_key=None)


def test_openai_needs_no_key_and_gets_the_context_first(ask):
    with serving(chat_says("hello")) as server:
        ask(OpenAIModel, server, replace(PLAIN, context="tools"), api_key=None)
    assert [turn["content"] for turn in server.requests[0]["messages"]] == ["system", "tools\n\nprompt"]


def test_openai_is_asked_again_without_what_it_refuses(ask):
    with serving(fails(400, "use max_completion_tokens"), fails(400), chat_says("{}")) as server:
        assert ask(OpenAIModel, server, replace(PLAIN, schema=SCHEMA), max_tokens=9).text == "{}"
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA
    assert set(server.requests[2]) == {"model", "messages", "max_completion_tokens"}
    with serving(*[fails(400, "too long")] * 5) as server, pytest.raises(ModelError, match="too long"):
        ask(OpenAIModel, server, replace(PLAIN, schema=SCHEMA))
    assert len(server.requests) == 2


def test_openai_gets_the_results_and_then_the_format(ask):
    question = replace(WITH_TOOL, schema=SCHEMA)
    with serving(chat_asks_for("look", {"at": 1}, "stop"), chat_says("{}")) as server:
        reply = ask(OpenAIModel, server, question)
        ask(OpenAIModel, server, replace(question, exchanges=(Exchange(reply, ("seen",)),), may_use_tools=False))
    first, last = server.requests
    assert ("response_format" in first, "response_format" in last, last["tool_choice"]) == (False, True, "none")
    assert last["messages"][2]["tool_calls"] == reply.raw["tool_calls"]
    assert last["messages"][3] == {"role": "tool", "tool_call_id": "use_look", "content": "seen"}


@pytest.mark.parametrize("start", ["HTTP/1.1 200 OK\r\nx: ", "HTTP/1.1 200 OK\r\n\r\n"], ids=["headers", "body"])
def test_a_server_that_drips_meets_a_deadline(api, ask, start):
    with serving(drips(start)) as server, pytest.raises(ModelError, match="timed out"):
        ask(api.kind, server, timeout=0.1, max_retries=0)


@pytest.mark.parametrize("refusal", [(400, "no tools"), (500, "tools need --jinja"), (422, "unknown field")])
def test_a_server_without_tool_calling_is_asked_without(api, ask, refusal):
    def answer(body):
        return fails(*refusal) if "tools" in body else api.says("{}")

    with serving(*[answer] * 3) as server:
        assert ask(api.kind, server, replace(WITH_TOOL, schema=SCHEMA), max_retries=0).text == "{}"
    if "tools" in refusal[1]:
        assert {"output_config", "response_format"} & set(server.requests[1])


def test_only_a_refusal_that_names_the_part_is_remembered():
    replies = fails(400, "too long"), says("a"), fails(400, "output_config: not permitted"), says("b"), says("c")
    with serving(*replies) as server:
        model = AnthropicModel("scripted", base_url=server.url, api_key=KEY)
        assert [model.complete(replace(WITH_TOOL, schema=SCHEMA)).text for _ in "abc"] == [*"abc"]
    assert ["output_config" in each for each in server.requests] == [True, False, True, False, False]
    assert all("tools" in each for each in server.requests)


def test_a_base_url_keeps_its_query(api, ask):
    with serving(api.says("hello")) as server:
        ask(api.kind, server, base_url=f"{server.url}/deployments/a?api-version=2026-01-01")
    assert server.paths[0].endswith(("a/chat/completions?api-version=2026-01-01", "messages?api-version=2026-01-01"))


def test_openai_reads_content_in_parts_and_sends_a_calls_own_fields_back(ask):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "so"}]
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}, "extra_content": {"a": 1}}
    with serving(chat_says(parts, "tool_calls", tool_calls=[call]), chat_says("done")) as server:
        reply = ask(OpenAIModel, server, WITH_TOOL)
        ask(OpenAIModel, server, replace(WITH_TOOL, exchanges=(Exchange(reply, ("seen",)),)))
    assert (reply.text, server.requests[1]["messages"][2]["tool_calls"]) == ("so", [call])


@pytest.mark.parametrize("prefix", ["", "Async"])
@pytest.mark.parametrize(
    ("name", "settings", "path"),
    [
        ("AnthropicFoundry", {"api_key": KEY}, "/v1/messages"),
        ("AnthropicBedrock", {"api_key": KEY, "aws_region": "r"}, "/model/scripted/invoke"),
        ("AnthropicVertex", {"access_token": KEY, "region": "r", "project_id": "p"}, "scripted:rawPredict"),
        ("AzureOpenAI", {"api_key": KEY, "api_version": "1"}, "/chat/completions?api-version=1"),
    ],
)
def test_a_client_of_ones_own_is_used_and_left_open(ask, prefix, name, settings, path):
    kind, reply = (OpenAIModel, chat_says("a")) if "OpenAI" in name else (AnthropicModel, says("a"))
    with serving(reply, fails(401, f"{KEY} is wrong"), drips("HTTP/1.1 200 OK\r\n\r\n")) as server:
        client = getattr(pytest.importorskip(kind.api), prefix + name)(base_url=server.url, max_retries=0, **settings)
        given = {"client": client, "base_url": None, "api_key": None}
        assert ask(kind, server, **given).text == "a"
        with pytest.raises(ModelError, match=r"\*\*\* is wrong"):
            ask(kind, server, **given)
        with pytest.raises(ModelError, match="timed out"):
            ask(kind, server, **given, timeout=0.05)
    assert server.paths[0].endswith(path)


def test_what_is_no_client_is_refused(api):
    with pytest.raises(InputError, match="must be a client"):
        api.kind("scripted", client="https://example.com")


def test_a_missing_openai_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with serving() as server, pytest.raises(ModelError, match=r"\.\[openai\]"):
        OpenAIModel("scripted", base_url=server.url, api_key=KEY).complete(PLAIN)

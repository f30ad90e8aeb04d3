import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from contractcheck.errors import InputError, ModelError
from contractcheck.models.anthropic_model import AnthropicModel
from contractcheck.models.cache import CachedModel
from contractcheck.models.model import Exchange, Reply, Request, ToolOffer, Usage
from contractcheck.models.openai_model import OpenAIModel
from tests.support.scripted_server import asks_for, says, serving

PLAIN = Request("system", "prompt")
TOOLS = (ToolOffer("look", "Looks.", {"type": "object"}),)


class Counting:
    def __init__(self, fault=None):
        self.calls, self.fault = 0, fault

    def complete(self, request):
        self.calls += 1
        return Reply("hello", Usage(1, 10, 5), self.fault, raw=object())


@pytest.fixture(params=["blocking", "async"])
def ask(request):
    if request.param == "blocking":
        return lambda model, question=PLAIN: model.complete(question)
    return lambda model, question=PLAIN: asyncio.run(model.acomplete(question))


def test_a_hit_costs_nothing(ask, tmp_path):
    model = Counting()
    first, second = (ask(CachedModel(model, tmp_path / "new" / "folder")) for _ in range(2))
    assert (first.usage, second, model.calls) == (Usage(1, 10, 5), Reply("hello", Usage()), 1)


def test_a_talk_with_tools_replays_offline_without_the_sdk_or_the_key(ask, tmp_path, monkeypatch):
    def talk(key, offline):
        url = server.url.replace("//", f"//me:{key}@")
        model = CachedModel(AnthropicModel("scripted", base_url=url, api_key=key), tmp_path, offline)
        question = replace(PLAIN, tools=TOOLS)
        return ask(model, replace(question, exchanges=(Exchange(ask(model, question), ("seen",)),))).text

    with serving(asks_for("look", {"z": 1, "a": 2}), says("done")) as server:
        assert talk("dummy-secret", offline=False) == "done"
    monkeypatch.setitem(sys.modules, "anthropic", None)
    assert talk("dummy-other", offline=True) == "done"
    assert ["dummy-secret" in path.read_text() for path in tmp_path.iterdir()] == [False, False]


def test_an_offline_miss_asks_and_writes_nothing(ask, tmp_path):
    model = Counting()
    with pytest.raises(ModelError, match="offline"):
        ask(CachedModel(model, tmp_path / "cache", offline=True))
    assert (model.calls, list(tmp_path.iterdir())) == (0, [])


def test_every_part_of_a_request_is_in_the_key(tmp_path):
    exchanges = [(Exchange(Reply("", Usage()), (result,)),) for result in "ab"]
    changes = [{}, {"system": "x"}, {"prompt": "\ud800"}, {"context": "x"}, {"schema": {"type": "object"}}]
    changes += [{"tools": TOOLS}, {"may_use_tools": False}, *({"exchanges": each} for each in exchanges)]
    model = Counting()
    for change in changes * 2:
        CachedModel(model, tmp_path).complete(replace(PLAIN, **change))
    assert model.calls == len(changes)


def test_identity_is_the_api_the_name_and_the_server(monkeypatch):
    url = "http://127.0.0.1:1"
    models = [AnthropicModel("a", base_url=url), AnthropicModel("b", base_url=url), OpenAIModel("a", base_url=url)]
    assert len({model.identity for model in [*models, AnthropicModel("a", base_url=f"{url}/other")]}) == 4
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{url}/?key=dummy")
    assert AnthropicModel("a").identity == models[0].identity


def test_unusable_replies_are_neither_kept_nor_served(ask, tmp_path):
    model, choosy = Counting(), replace(PLAIN, accepts=lambda _: False)
    ask(CachedModel(Counting("cut off"), tmp_path))
    ask(CachedModel(model, tmp_path), choosy)
    assert list(tmp_path.iterdir()) == []
    ask(CachedModel(model, tmp_path))
    assert ask(CachedModel(model, tmp_path), choosy).usage.calls == 1


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[]", b"{}", {"version": 0}, {"key": "other"}, {"text": 1}, {"tool_uses": [{"id": 1}]}]
)
def test_a_corrupt_entry_is_a_miss_and_is_replaced(tmp_path, damage):
    model = CachedModel(Counting(), tmp_path)
    model.complete(PLAIN)
    (path,) = tmp_path.iterdir()
    path.write_bytes(
        damage if isinstance(damage, bytes) else json.dumps(json.loads(path.read_text()) | damage).encode()
    )
    assert [model.complete(PLAIN).usage.calls for _ in range(2)] == [1, 0]


def test_parallel_writers_leave_whole_entries_only(tmp_path):
    def run(number):
        return CachedModel(Counting(), tmp_path / "cache").complete(Request("", str(number // 16))).text

    with ThreadPoolExecutor(16) as threads:
        assert set(threads.map(run, range(160))) == {"hello"}
    assert [json.loads(path.read_text())["text"] for path in (tmp_path / "cache").iterdir()] == ["hello"] * 10


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_an_unwritable_folder_is_reported_before_the_model_is_asked(ask, tmp_path, folder):
    (tmp_path / "file").touch()
    model = Counting()
    with pytest.raises(InputError, match="the cache folder cannot be written"):
        ask(CachedModel(model, tmp_path / folder))
    assert model.calls == 0

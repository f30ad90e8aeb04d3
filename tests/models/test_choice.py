"""Choosing a model, in Python and by flags."""

import asyncio
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor

import pytest

from contractcheck.cli.model_options import add_model_flags, grader_of, model_of
from contractcheck.errors import InputError, ModelError
from contractcheck.models.anthropic_model import AnthropicModel
from contractcheck.models.model import Reply, Request, Usage
from contractcheck.models.openai_model import OpenAIModel
from contractcheck.models.resolve import as_model
from tests.support.scripted_server import says, serving

PLAIN = Request("system", "prompt")
URL = "http://127.0.0.1:1"


class AsyncOnly:
    async def acomplete(self, request):
        self.loop = asyncio.get_running_loop()
        return Reply("async", Usage())


class Both(AsyncOnly):
    def complete(self, request):
        return Reply("blocking", Usage())


def test_a_name_chooses_the_api():
    models = [as_model("claude-x"), as_model("openai:qwen3:8b")]
    assert [(type(model), model.name) for model in models] == [(AnthropicModel, "claude-x"), (OpenAIModel, "qwen3:8b")]


@pytest.mark.parametrize("model", ["", "openai:", 7])
def test_what_is_no_model_is_refused(model):
    with pytest.raises(InputError, match="model"):
        as_model(model)


def test_without_a_loop_only_an_async_only_model_is_run_to_completion():
    async def inside_a_loop():
        return as_model(AsyncOnly()).complete(PLAIN).text

    assert as_model(Both()).complete(PLAIN).text == "blocking"
    assert as_model(AsyncOnly()).complete(PLAIN).text == asyncio.run(inside_a_loop()) == "async"


def test_with_a_loop_the_model_runs_on_it():
    async def main(model):
        loop = asyncio.get_running_loop()
        with pytest.raises(RuntimeError, match="worker thread"):
            as_model(model, loop).complete(PLAIN)
        with ThreadPoolExecutor(1) as thread:
            return (await loop.run_in_executor(thread, as_model(model, loop).complete, PLAIN)).text, loop

    model = Both()
    assert asyncio.run(main(model)) == ("async", model.loop)
    with serving(says("hello")) as server:
        assert asyncio.run(main(AnthropicModel("scripted", base_url=server.url)))[0] == "hello"


def test_a_worker_is_released_when_its_loop_ends():
    class Endless:
        async def acomplete(self, request):
            started.set()
            await asyncio.Event().wait()

    async def main():
        model = as_model(Endless(), asyncio.get_running_loop())
        asked = thread.submit(model.complete, PLAIN)
        await started.wait()
        return model, asked

    started = asyncio.Event()
    with ThreadPoolExecutor(1) as thread:
        model, asked = asyncio.run(main())
        assert isinstance(asked.exception(10), ModelError)
    with pytest.raises(ModelError, match="loop stopped"):
        model.complete(PLAIN)


def parsed(flags, grader=True):
    parser = ArgumentParser()
    add_model_flags(parser, "grades", grader=grader)
    return parser.parse_args(flags.split())


def test_no_flag_means_no_model():
    assert (model_of(parsed("")), grader_of(parsed("--model a")), grader_of(parsed("--model a", False))) == (None,) * 3


def test_the_cache_serves_both_models():
    options = parsed("--model a --grader-model openai:b --cache replies --offline")
    chosen = [(each.name, each.folder.name, each.offline) for each in (model_of(options), grader_of(options))]
    assert chosen == [("a", "replies", True), ("b", "replies", True)]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--grader-model b", AnthropicModel("b", base_url=URL)),
        (f"--grader-model b --grader-base-url {URL}/other", AnthropicModel("b", base_url=f"{URL}/other")),
        (f"--grader-model openai:b --grader-base-url {URL}/v1", OpenAIModel("b", base_url=f"{URL}/v1")),
    ],
)
def test_the_grader_shares_the_server_unless_given_its_own(flags, expected):
    assert grader_of(parsed(f"--model a --base-url {URL} {flags}")).identity == expected.identity


def test_a_grader_of_another_api_does_not_share_the_server():
    assert URL not in grader_of(parsed(f"--model a --base-url {URL} --grader-model openai:b")).identity


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"--base-url {URL}", "--base-url needs --model"),
        (f"--model a --grader-base-url {URL}", "--grader-base-url needs --grader-model"),
        ("--model a --base-url 127.0.0.1:1", "--base-url: `127.0.0.1:1` is no http:// or https:// address"),
        ("--model a --base-url ftp://me:dummy@[", "--base-url: `ftp://[` is no http:// or https:// address"),
        ("--model a --offline", "--offline needs --cache"),
        ("--cache replies", "--cache needs --model"),
        ("--model a --cache=", "--cache: the folder's name is empty"),
    ],
)
def test_flags_that_make_no_sense_are_refused(flags, message):
    with pytest.raises(InputError) as caught:
        model_of(parsed(flags))
    assert str(caught.value) == message

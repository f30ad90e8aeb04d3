"""Against a real llama-server, to test the transport. Its model is too small to say anything of quality.

Make `smol.gguf` from `HuggingFaceTB/SmolLM2-135M-Instruct` with llama.cpp's `convert_hf_to_gguf.py`. Then run:

    llama-server -m smol.gguf --host 127.0.0.1 --port 18471 -c 8192 -np 1
    CONTRACTCHECK_LLAMA_URL=http://127.0.0.1:18471 pytest -s tests/models/test_llama.py
"""

import asyncio
import os

import pytest

from contractcheck import Checker
from contractcheck.models.anthropic_model import AnthropicModel
from contractcheck.models.model import Request
from contractcheck.models.openai_model import OpenAIModel
from tests.support import registry

URL = os.environ.get("CONTRACTCHECK_LLAMA_URL", "").rstrip("/")
UNDECIDED = 'print(store_notes("returns")["text"])'

pytestmark = pytest.mark.skipif(not URL, reason="set CONTRACTCHECK_LLAMA_URL to test against a real llama-server")


class Recording:
    def __init__(self, model):
        self.model, self.replies = model, []

    def complete(self, request):
        self.replies.append(self.model.complete(request))
        return self.replies[-1]


@pytest.mark.parametrize(("kind", "path"), [(AnthropicModel, ""), (OpenAIModel, "/v1")])
def test_a_real_server_answers_and_an_unusable_reply_is_never_a_pass(kind, path):
    if kind is OpenAIModel:
        pytest.importorskip("openai")

    def limited_to(max_tokens):
        return kind("smol", base_url=URL + path, api_key="dummy", max_tokens=max_tokens, max_retries=0)

    greeting = Request("Be brief.", "Say hello.", context="You are being tested.")
    for reply in (limited_to(30).complete(greeting), asyncio.run(limited_to(30).acomplete(greeting))):
        assert reply.text.strip()
        assert reply.usage.calls == 1
        assert min(reply.usage.input_tokens, reply.usage.output_tokens) > 0

    # Three tokens hold no verdict, so that run is sure to meet an unusable reply.
    for max_tokens in (3, 200):
        model = Recording(limited_to(max_tokens))
        report = Checker(registry(), model=model).check(UNDECIDED)
        last = model.replies[-1]
        print(f"{kind.__name__}, {max_tokens} tokens: {report.verdict}; {report.grader_error}; {last.text[:300]!r}")
        if max_tokens == 3 or last.fault or '"verdicts"' not in last.text:
            assert (report.verdict, bool(report.grader_error)) == ("undecided", True)
        assert report.verdict != "pass" or '"pass"' in last.text

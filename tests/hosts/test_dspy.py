"""On the local interpreter, since the default one downloads Pyodide."""

import os

import pytest

from tests.hosts.shop import TOOLS, assert_agree

# Or LiteLLM fetches its price list.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
pytest.importorskip("dspy", reason="DSPy is not installed; run `make test-hosts`")

import dspy
from dspy.primitives.local_interpreter import LocalInterpreter

PROGRAMS = [
    "SUBMIT(get_order('A-1')['total'])",
    "SUBMIT(answer=get_order(order_id='A-1')['total'])",
    "SUBMIT(get_order('A-1')['amount'])",
    "SUBMIT(get_order('A-1').total)",
    "SUBMIT(get_order(id='A-1'))",
    "SUBMIT(count_orders() + 1)",
    "SUBMIT(await count_orders())",
    "SUBMIT(llm_query(f'Is {count_orders()} many?'))",
    "SUBMIT(llm_query_batched(['Why?', 'How?'])[0])",
    "SUBMIT(call_tool('count_orders', {}))",
    "return count_orders()",
    "final_answer(count_orders())",
    "SUBMIT(count_orders())\nget_order('A-1')['amount']",
    "import json\nSUBMIT(json.loads(get_order('A-1')))",
    "SUBMIT(repr({**get_order('A-1'), 'n': (n := 1)}))",
    ["order = get_order('A-1')\nprint(order)", "SUBMIT(order['total'])"],
]


def run(steps):
    tools = {each.__name__: each for each in TOOLS} | {"llm_query": str, "llm_query_batched": list}
    interpreter = LocalInterpreter(tools, [{"name": "answer"}])
    try:
        assert isinstance([interpreter.execute(step) for step in steps][-1], dspy.FinalOutput)
    finally:
        interpreter.shutdown()


@pytest.mark.parametrize("code", PROGRAMS)
def test_it_raises_exactly_when_the_checker_blocks(code):
    assert_agree(run, "dspy", code)

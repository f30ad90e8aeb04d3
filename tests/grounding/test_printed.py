"""What a step printed reveals a key only where it is data."""

import json
import time

import pytest

from contractcheck import Checker
from contractcheck.grounding.printed import data_in, keys_in
from tests.support import registry, rules_of

READ = 'print(get_order("A-1")["amount"])'
CALL = 'refund_order("A-1", amount=5, force=True)'
CPYTHON = 'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n    {}\n    ~~~^^^\n'
IPYTHON = "KeyError      Traceback (most recent call last)\nCell In[3], line 1\n----> 1 {}\n      2 {}\n\n"
SMOLAGENTS = "Code execution failed at line '{}' due to: InterpreterError: "

ECHOES = [
    (READ, CPYTHON.format(READ) + "KeyError: 'amount'"),
    (READ, CPYTHON.format('send({"amount": 1}, amount=2)') + "KeyError: 'amount'"),
    (READ, IPYTHON.format(READ, "f(amount=1)") + "KeyError: 'amount'"),
    (READ, IPYTHON.format("f(\x1b[38;5;124mamount\x1b[39m=1)", "") + "KeyError: 'amount'"),
    (READ, SMOLAGENTS.format(READ) + "Could not index {'total': 5} with 'amount': KeyError: 'amount'"),
    (READ, SMOLAGENTS.format("f(\n  amount=1,\n)") + "no"),
    (READ, '  + Exception Group Traceback\n    |   File "<s>", line 1, in f\n    |     f(amount=1)\n    | KeyError: 1'),
    (READ, "│ job.py:1 in <module>   │\n│ ❱ 1 f(amount=1)   │\nKeyError: 'amount'"),
    (READ, "KeyError: \"['amount'] not in index\""),
    (READ, "Could not read 'amount': no such key"),
    (READ, ">>> f(amount=1)\n3"),
    (CALL, f"The host refused `{CALL}`"),
    (CALL, json.dumps({"failed": CALL})),
    (CALL, "ValidationError: 1 error\n  Extra inputs [type=extra, input_value={'amount': 5, 'force': True}]"),
    ("print(f\"amount={get_order('A-1').get('amount')}\")", "amount=None"),
    ('print({"amount": get_order("A-1").get("amount")})', "{'amount': None}"),
]
DATA = [
    "{'order_id': 'A-1', 'amount': 5}",
    '{\n  "amount": 5\n}',
    "Order(order_id='A-1', amount=5)",
    "dict_keys(['order_id', 'amount'])",
    "keys: ['amount']",
    "{'amount': 5}\n" + CPYTHON.format("print(order['sum'])") + "KeyError: 'sum'",
    SMOLAGENTS.format("order['sum']") + "Could not index {'amount': 5} with 'sum': KeyError: 'sum'",
]


def after(code, output, last=READ, task=None):
    return rules_of(Checker(registry()).check([code, last], task, observations=[output]))


@pytest.mark.parametrize(("code", "output"), ECHOES)
def test_quoted_code_reveals_no_key(code, output):
    assert after(code, output) == ["undeclared-output-field"]


@pytest.mark.parametrize("output", DATA)
def test_data_does(output):
    assert after('order = get_order("A-1")\nprint(order)', output) == []


def test_quoted_code_grounds_no_value():
    guess = 'get_order("A-1042")'
    output = CPYTHON.format(guess) + "LookupError: no such order"
    assert after(guess, output, guess, "Show the newest order.") == ["ungrounded-identifier"]


@pytest.mark.parametrize("output", ["10:30 in A-1042", "... and A-1042", "--> 1 A-1042", "| A-1042 | 5 |"])
def test_data_that_looks_like_a_traceback_still_grounds_a_value(output):
    assert after('print(list_orders("C-7"))', output, 'get_order("A-1042")', "Show the newest order of C-7.") == []


@pytest.mark.parametrize(
    "piece", [" ", "\n", "failed at line '", '  File "a", line 1\n', "a:1", "Cell In[1]\n \n", "['a',"]
)
def test_a_long_output_is_read_quickly(piece):
    start = time.process_time()
    keys_in(data_in(piece * (100_000 // len(piece)), READ), READ)
    assert time.process_time() - start < 2

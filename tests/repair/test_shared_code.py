"""Code that several kinds of value reach is fixed only if all of them need it."""

import json

import pytest

from contractcheck import Checker, fix
from contractcheck.project.notebook.checking import fix_notebook
from tests.support import registry

STORE = Checker(registry())
TOTAL = 'def total(x):\n    return x.total\nprint(total(get_order("A-1")))\n'
QUOTE = "import dataclasses\n@dataclasses.dataclass\nclass Quote:\n    total: float\n"


def helper(body, *arguments):
    return f"import json\ndef use(x):\n    {body}\n" + "".join(f"print(use({each}))\n" for each in arguments)


ORDER, ORDERS, SALES = 'get_order("A-1")', 'list_orders("C-7")', 'daily_sales("2030-01-31")'
SEEN = [
    QUOTE + TOTAL + "print(total(Quote(1)))",
    "import collections\n" + TOTAL + 'print(total(collections.namedtuple("Q", "total")(1)))',
    "import types\n" + TOTAL + "print(total(types.SimpleNamespace(total=1)))",
    TOTAL + 'print(total(store_notes("x")))',
    "import vendor\n" + TOTAL + "vendor.register(total)",
    TOTAL + "def exported(x):\n    return total(x)",
    QUOTE + 'for x in (get_order("A-1"), Quote(1)):\n    print(x.total)',
    helper('return x["Total"]', ORDER, '{"Total": 1}'),
    helper('return x["city"]', 'find_customer("a@b.c")', 'find_customer("a@b.c")["address"]'),
    helper('return x["revenue"]', SALES, '{"revenue": 1}'),
    helper("return json.loads(x)", ORDER, SALES),
    helper("return x[0]", ORDERS, ORDERS + '["orders"]'),
    helper("return list_orders(x)", 'find_customer("a@b.c")', '"C-7"'),
    helper('return x(orderId="A-1")', "get_order", "lambda orderId: 1"),
    helper('return x("C-7", status="Open")', "list_orders", "lambda customer, status: 1"),
    helper('return x["points"]', 'loyalty.points("C-7")', '{"points": 1}'),
]
UNSEEN = [
    TOTAL + '__all__ = ["total"]',
    TOTAL + "print(globals()[input()](1))",
    TOTAL + "eval(input())",
    "import vendor\nclass R:\n    def of(self, x):\n        return x.total\n"
    'r = R()\nprint(r.of(get_order("A-1")))\nvendor.register(r)',
]


@pytest.mark.parametrize("code", SEEN + UNSEEN)
def test_shared_code_is_left_alone(code):
    assert STORE.check(code).verdict == "fail"
    fixed = fix(STORE, code, unsafe=True)
    assert (fixed.code, fix(STORE, code).withheld) == (code, [])


@pytest.mark.parametrize("code", SEEN)
def test_the_help_says_that_the_code_is_shared(code):
    assert all(each.help.startswith("other values reach this code") for each in STORE.check(code).findings)


def test_an_await_that_a_coroutine_needs_stays():
    code = 'async def settle(x):\n    return await x\nprint(await settle(stations("N")), await settle(forecast("N")))'
    checker = Checker(registry("weather.pyi"))
    assert checker.check(code).verdict == "fail" and fix(checker, code, unsafe=True).code == code


def fixed_cells(*cells):
    text = json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": each} for each in cells]})
    return ["".join(cell["source"]) for cell in json.loads(fix_notebook(text, STORE.options, None, True).code)["cells"]]


def test_a_later_cell_may_call_a_helper_with_anything():
    assert fixed_cells(TOTAL) == [TOTAL]
    own = "def total(key):\n    return get_order(key){}\nprint(total('A-1'))"
    assert fixed_cells(own.format(".total")) == [own.format('["total"]')]


def test_a_later_cell_may_use_a_variable_as_text():
    cell = 'import json\ns = daily_sales("2030-01-31")\nprint({}["a"])'
    assert fixed_cells(cell.format("s"), "print(s.strip())")[0] == cell.format("json.loads(s)")


def test_an_earlier_cell_is_not_edited_through_a_later_one():
    cells = ["def total(x):\n    return x.total", 'print(total(get_order("A-1")))']
    assert fixed_cells(*cells) == cells

"""Fixes for a program that defines or imports the tools that its host already gives it."""

import pytest

from contractcheck import Checker
from contractcheck.hosts.host import load_host
from contractcheck.repair.fixpoint import fix
from tests.repair.test_fixes import sides
from tests.support import registry, rules_of

HOST = {"answer": "print", "async_tools": False}
SILENT, LISTED = Checker(registry(), host=HOST), Checker(registry(), host={**HOST, "imports": ["json", "unittest"]})
GLOBALS = Checker(registry(), host=load_host(HOST).with_globals_only())
USE = 'print(get_order("A-1")["total"])'

DEFINITIONS = [
    "«def get_order(id): pass\n→»" + USE,
    "«# A stand-in.\ndef get_order(id):\n    ...\n    # To do.\n\n\n→»# The work.\n" + USE,
    '#!/bin/py\n«def get_order(id):\n    """Doc."""\n    return {"total": 3}\n→»' + USE,
    'note = """\n# kept"""\n«def get_order(id):\n    raise NotImplementedError\n→»' + USE,
    "«async def get_order(id):\n    return {}\n→»" + USE,
    "«def get_order(id):\n    return get_order(id)\n→»" + USE,
    "import functools\n«@functools.cache\ndef get_order(id):\n    return {}\n→»" + USE,
    "«def get_order(id): pass\n→»x = 1\n«def get_order(id): return {}\n→»" + USE,
    "«get_order = lambda id: {}\n→»" + USE,
    "«get_order = None; →»x = 1\n" + USE,
    "def fake(id):\n    return {}\n«get_order = fake\n→»" + USE,
    'from unittest.mock import Mock\n«get_order = Mock()\nget_order.return_value = {"total": 1}\n→»' + USE,
    f"def main():\n«    def get_order(id):\n        return {{}}\n\n→»    {USE}\nmain()",
    "if True:\n«    def get_order(id): pass→    pass»\n" + USE,
    "if True: «get_order = lambda id: {}→pass»\n" + USE,
    "«def stock_levels():\n    return {}\n\ndef get_order(id):\n    return stock_levels()\n\n→»print(stock_levels())\n"
    + USE,
]
IMPORTS = [
    '«from some_api import *→import json»\nprint(json.dumps(get_order("A-1")))',
    "«from tools import get_order, find_customer\n→»" + USE,
    "«from tools import (\n    get_order,\n    Order,\n)\nfrom shop.api import find_customer\n→»" + USE,
    "«from .tools import get_order\n→»" + USE,
    "«from some_api import *\n→»" + USE,
    "«import tools\n→»" + USE,
    "«import get_order\n→»" + USE,
    "«import tools\n→»" + USE.replace("get_order", "«tools.→»get_order"),
    "«import shop.api\n→»" + USE.replace("get_order", "«shop.api.→»get_order"),
    "«from shop import api\n→»" + USE.replace("get_order", "«api.→»get_order"),
    "import «shop as s, →»json\n" + USE.replace("get_order", "«s.→»get_order"),
    "import json«, shop→»\n" + USE.replace("get_order", "«shop.→»get_order"),
    "«from tools import get_order as fetch\n→»" + USE.replace("get_order", "«fetch→get_order»"),
    f"def main():\n«    from tools import get_order\n→»    {USE}\nmain()",
    "«from tools import get_order\ndef get_order(id): pass\n→»" + USE,
    '«import tools\n→»print(«tools.→»loyalty.points("C-7"))',
    "«import tools→get_order_tool = get_order»\ndef get_order(id):\n    return «tools.get_order→get_order_tool»(id)\n"
    + USE,
]
ONLY_AS_GLOBALS = [
    "«from tools import get_order, find_custmer\n→»" + USE,
    "«from tools import get_ordr\n→»" + USE + '\nprint(«get_ordr→get_order»("A-2"))',
    "from agents import tool\n«@tool\ndef get_order(id):\n    pass\n→»" + USE,
    "«@tool\ndef get_order(id):\n    pass\n→»" + USE,
    "«try:\n    from tools import get_order\nexcept ImportError:\n    def get_order(id):\n        return {}\n→»" + USE,
]


@pytest.mark.parametrize(
    ("checker", "marked"),
    [
        *((SILENT, each) for each in DEFINITIONS),
        *((checker, each) for each in IMPORTS for checker in (SILENT, LISTED, GLOBALS)),
        *((GLOBALS, each) for each in ONLY_AS_GLOBALS),
        (LISTED, "«import requests\n→»" + USE),
        (SILENT, DEFINITIONS[1].replace("\n", "\r\n")),
    ],
)
def test_the_calls_reach_the_real_tools(checker, marked):
    before, after = sides(marked)
    assert fix(checker, before, unsafe=True).code == after
    assert rules_of(checker.check(after)) == []
    assert fix(checker, before).code == before
    assert (
        checker is SILENT
        or before.startswith(("try", "from tools import get_ordr"))
        or checker.check(before).verdict == "fail"
    )


@pytest.mark.parametrize("stand_in", ["def get_order(a, b): pass", "from tools import get_order, shout"])
def test_errors_that_come_to_light_do_not_stop_the_fix(stand_in):
    rest = 'print(get_order("A-1", 2))\nprint(shout(get_order("A-1")["colour"]))'
    assert fix(GLOBALS, f"{stand_in}\n{rest}", unsafe=True).code == rest


@pytest.mark.parametrize(
    ("checker", "code"),
    [
        (GLOBALS, "real = get_order\n@retry\ndef get_order(id):\n    return real(id)\n" + USE),
        (GLOBALS, "try:\n    get_order\nexcept NameError:\n    def get_order(id): pass\n" + USE),
        (GLOBALS, 'get_order = get_order("A-2")\n' + USE),
        (GLOBALS, 'get_order = "A-1"\nprint(get_order(get_order))'),
        (GLOBALS, 'def get_order(id):\n    return list_orders("C-7")["orders"][0]\n' + USE),
        (GLOBALS, "import requests\nfrom sympy import *\nprint(sqrt(2))\n" + USE),
        (GLOBALS, "import more_itertools\n" + USE),
        (SILENT, "from tools import *\nshout()\n" + USE),
        (SILENT, "from tools import get_order, shout\nshout()\n" + USE),
        (Checker(registry()), "from tools import get_order\n" + USE),
        (Checker(registry(), host={"imports": ["tools"]}), "from tools import get_order\n" + USE),
        (
            Checker(registry(), host=load_host({"tool_modules": ["tools"]}).with_globals_only()),
            "from tools import get_order\n" + USE,
        ),
    ],
)
def test_what_may_be_meant_is_kept(checker, code):
    assert fix(checker, code, unsafe=True).code == code


def test_an_import_fails_only_where_the_host_rules_it_out():
    assert SILENT.check("import tools\nprint(tools.get_order('A-1'))").verdict == "undecided"

import builtins

import pytest

from contractcheck.hosts.host import load_host
from tests.hosts.python import CONSTRUCTS, OTHERS
from tests.hosts.shop import TOOLS, assert_agree, findings

pytest.importorskip("smolagents")

import smolagents
from smolagents.local_python_executor import BASE_PYTHON_TOOLS, fix_final_answer_code

from contractcheck.integrations.smolagents import gated

HOST = load_host("smolagents")
PROGRAMS = [
    "final_answer(get_order('A-1')['total'])",
    "final_answer(get_order({'order_id': 'A-1'})['total'])",
    "final_answer(answer=ceil(get_order(order_id='A-1')['total']))",
    "final_answer(get_order('A-1')['amount'])",
    "final_answer((await get_order('A-1'))['total'])",
    "final_answer(1, 2)",
    "final_answer = count_orders()\nfinal_answer(final_answer)",
    "get_order = get_order('A-1')\nfinal_answer(get_order['total'])",
    "sum = count_orders()\nfinal_answer(sum)",
    "final_answer([len for len in [1]])",
    "def largest(list): return max(list)\nfinal_answer(largest([1]))",
    "final_answer(open('absent.txt').read())",
    "import json\nfinal_answer(json.dumps(1))",
    "from collections.abc import Mapping\nfinal_answer(1)",
    "from datetime import date\nfinal_answer(date(2030, 1, 1).year)",
    "if not count_orders():\n    final_answer(1)\nexit()\nfinal_answer(2)",
    "return count_orders()",
    ["format = count_orders()", "final_answer(format)"],
]


def run(steps, imports=()):
    executor = smolagents.LocalPythonExecutor(list(imports))
    executor.send_tools({each.name: each for each in [*map(smolagents.tool, TOOLS), smolagents.FinalAnswerTool()]})
    return [executor(fix_final_answer_code(step)).output for step in steps][-1]


@pytest.mark.parametrize("code", PROGRAMS)
def test_it_raises_exactly_when_the_checker_blocks(code):
    assert_agree(run, HOST, code)


@pytest.mark.parametrize("code", [*CONSTRUCTS.values(), *OTHERS])
def test_it_departs_from_python_exactly_where_the_checker_says(code):
    step = f"{code}\nfinal_answer(answer=r)"
    try:
        outcome = run([step])
        exec(code, python := {"__name__": "__main__"})
        departs = outcome != python["r"]
    except smolagents.local_python_executor.InterpreterError:
        departs = True
    if departs:
        assert findings(HOST, step) or findings(HOST, step, severity="warning")
    else:
        assert not findings(HOST, step)


def test_the_builtins_are_the_executors():
    assert HOST.builtins == {name for name in BASE_PYTHON_TOOLS if hasattr(builtins, name)}
    assert HOST.builtins | HOST.predefined == HOST.reserved == set(BASE_PYTHON_TOOLS)


@pytest.mark.parametrize("allowed", ["json", "os", "os.*", "os.path", "collections.abc", "*"])
@pytest.mark.parametrize("module", ["json", "os", "os.path", "collections.abc"])
def test_further_imports(allowed, module):
    host = {"name": "smolagents", "imports": [*HOST.imports, allowed]}
    assert_agree(lambda steps: run(steps, [allowed]), host, f"import {module}\nfinal_answer(1)")


def executor_of(**options):
    agent = gated(smolagents.CodeAgent([], smolagents.Model(), verbosity_level=-1, **options))
    agent.task = "Answer."
    agent.python_executor.send_tools(agent.tools)
    return agent.python_executor


def test_the_gate_knows_an_agents_further_functions():
    executor = executor_of(executor_kwargs={"additional_functions": {"repr": repr}})
    assert executor("final_answer(repr(1))").output == "1"
    for code in ("final_answer(hex(1))", "repr = 1"):
        with pytest.raises(Exception, match="was not run"):
            executor(code)


def test_the_gate_lets_a_remote_executor_run_all_of_python():
    class Remote:
        def send_tools(self, tools): ...

        def __call__(self, code):
            return smolagents.local_python_executor.CodeOutput(1, "", True)

    assert executor_of(executor=Remote())("sum = (n := 1)\nfinal_answer(repr({**{'a': sum}}))").output == 1

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from contractcheck import InputError, load_registry
from contractcheck.evaluation.execution import Limits, Runner, is_expected
from contractcheck.hosts.host import Host
from tests.support import FIXTURES

FERRIES = FIXTURES / "ferries"
RUNNER = Runner(FERRIES / "tools.py", "ferries", load_registry(FERRIES / "ferries.pyi"), Host(), Limits(60, 512))


def lines_of(name):
    return [json.loads(line) for line in (FERRIES / name).read_text().splitlines()]


def test_running_the_fixtures_confirms_their_labels():
    expected, cases = {task["task"]: task["expected"] for task in lines_of("tasks.jsonl")}, lines_of("cases.jsonl")
    for case in cases:
        run = RUNNER.run(case["code"])
        outcome = "raises" if run.error else "right" if is_expected(run.answer, expected[case["task"]]) else "wrong"
        assert (case["id"], outcome) == (case["id"], case["outcome"])
    assert {case["task"] for case in cases if case["label"] == "correct"} == expected.keys()


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("print", "print('first'); print(7); print(); raise SystemExit(0)"),
        ("final_answer", "try:\n    final_answer(7)\nexcept Exception:\n    pass\nfinal_answer(8)"),
        ("last-expression", "print(8)\n3 + 4"),
        ("return", "import asyncio\nreturn await asyncio.sleep(0, 7)"),
    ],
)
def test_the_answer_is_taken_as_the_host_takes_it(answer, code):
    assert replace(RUNNER, host=Host(answer=answer)).run(code).answer == "7"


def test_a_print_is_no_answer_where_the_host_wants_another():
    assert replace(RUNNER, host=Host(answer="final_answer")).run("print(7)").answer is None


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("print(7)\nbytearray(1 << 30)", "MemoryError"),
        ("while True:\n    try: print('x' * 99999)\n    except OSError: pass", "wrote more than 8 MB"),
        ("import os\nprint(7)\nos._exit(0)", "ended its process"),
        ("print(7)\nraise SystemExit(2)", "SystemExit: 2"),
        ("from tools import find_port", "ModuleNotFoundError"),
        ("input()", "EOFError"),
        ("print(", "SyntaxError"),
    ],
)
def test_a_program_that_does_not_end_well_has_no_answer(code, error):
    run = RUNNER.run(code)
    assert error in run.error and run.answer is None


def test_an_endless_program_is_ended():
    assert "more than 0.2 s" in replace(RUNNER, limits=Limits(0.2, 512)).run("import time; time.sleep(99)").error


def test_a_program_gets_no_keys_and_a_folder_that_is_removed():
    run = RUNNER.run("import os\nopen('note', 'w').close()\nprint(sorted(os.environ))\nprint(os.getcwd())")
    assert "ANTHROPIC_API_KEY" in os.environ and "'HOME'" in run.output and "ANTHROPIC" not in run.output
    assert not Path(run.answer).exists()


def test_an_error_shows_the_programs_line_and_not_the_tools_source():
    error = RUNNER.run("x = 1\nfind_port('Nowhere')").error
    assert "line 2" in error and "find_port('Nowhere')" in error and "KeyError" in error and "PORTS" not in error


def test_tools_by_family_and_a_module_that_lacks_one(tmp_path):
    tools, registry = tmp_path / "tools.py", load_registry({"tools": [{"name": "size", "inputSchema": {}}]})
    tools.write_text("TOOLS = {'a': {'size': lambda: 1}, 'b': {'size': lambda: 2}, 'c': {}}")
    runner = replace(RUNNER, tools=tools, registry=registry, family="b")
    assert runner.run("print(size())").answer == "2"
    with pytest.raises(InputError, match=r"tools\.py: the tools for `c` .* does not give size"):
        replace(runner, family="c").verify()


@pytest.mark.parametrize(
    ("answer", "expected", "is_right"),
    [
        *[("29.0", 29, True), ("0.30000000000000004", 0.3, True), ("0.3001", 0.3, False), ("Total: 29", 29, False)],
        *[("007", "007", True), ("'007'", "007", False), ("0", False, False), ("false", False, True)],
        *[("('a', 1)", ["a", 1.0], True), ("['a']", ["a", 1], False), ("{1: [2.0]}", {"1": [2]}, True)],
        *[("10000000000001", 10**13, False), ("9" * 400, 1.5, False), ("[" * 999, [], False), ("{[]: 1}", {}, False)],
    ],
)
def test_comparing_answers(answer, expected, is_right):
    assert is_expected(answer, expected) is is_right

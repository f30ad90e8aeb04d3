"""Hostile sizes end in a finding or an undecided item, never in a crash or a hang."""

import json
import subprocess
import sys

import pytest

from contractcheck import Checker
from contractcheck.program.guard import MAX_DEPTH, is_surely_small, size_of
from tests.support import STORE, check, one_tool, rules_of

N = 20_000
TOO_DEEP = {
    "brackets": "x = " + "(" * N + "1" + ")" * N,
    "sum": "x = " + "+".join("1" * N),
    "or": "x = " + " or ".join("a" * N),
    "not": "x = " + "not " * N + "a",
    "minus": "x = " + "-" * N + "1",
    "attributes": "x = a" + ".b" * N,
    "calls": "x = a" + "()" * N,
    "subscripts": "x = a" + "[1,2]" * N,
    "import": "import a" + ".b" * N,
    "adjacent strings": "x = (" + "'a'\n" * N + ")",
    "adjacent f-strings": "x = " + "f'{a}' " * N,
    "lambdas": "x = " + "lambda a, b: " * N + "1",
    "conditionals": "x = " + "a if b else " * N + "1",
    "comprehension": "x = [1 " + "for a, b in c " * N + "]",
    "elif": "if a: pass\n" + "elif a: pass\n" * N,
    "elif with comments": "if a:\n pass\n" + "# c\n\nelif a:\n pass\n" * N,
    "blocks": "".join(" " * level + "if a:\n" for level in range(900)),
    "in an f-string": 'x = f"{' + "+".join("1" * N) + '}"',
    "in a format spec": 'x = f"{a:#x{' + "+".join("1" * N) + '}}"',
    "after a nested quote": 'x = f"{a["#"]}" + ' + "+".join("1" * N),
    "nested f-strings": "x = " + 'f"{' * N + "1" + '}"' * N,
    "continued lines": "x = 1" + "\\\n+1" * N,
    "sums in brackets": "x = " + "(" * 60 + "1" + ("+1" * 100 + ")") * 60,
    "long": "x = 1\n" * 200_000,
    "dense": "x = [" + "1," * 101_000 + "]",
}
ON_A_THREAD = """
import json, sys, threading, contractcheck
checker = contractcheck.Checker(contractcheck.load_registry(sys.argv[1]))
programs, found = json.load(sys.stdin), {}
threading.stack_size(128 * 1024)
def work():
    for name, code in programs.items():
        found[name] = [finding.rule for finding in checker.check(code).findings]
thread = threading.Thread(target=work)
thread.start()
thread.join()
print(json.dumps(found))
"""


def test_what_would_crash_the_parser_is_refused_and_what_is_just_inside_the_limit_parses():
    inside = {"near brackets": "x = " + "[" * 60 + "1" + "]" * 60, "near sum": "x = " + "+".join("1" * 190)}
    inside["near blocks"] = "".join(" " * level + "if input():\n" for level in range(60)) + " " * 60 + "pass"
    inside["near patterns"] = "match 1:\n case " + "[" * 60 + "a" + "]" * 60 + ": print(a)"
    done = subprocess.run(
        [sys.executable, "-c", ON_A_THREAD, STORE],
        input=json.dumps(TOO_DEEP | inside),
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout) == dict.fromkeys(TOO_DEEP, ["program-too-large"]) | dict.fromkeys(inside, [])  # noqa: RUF024


@pytest.mark.parametrize("code", [*TOO_DEEP.values(), "x = " + "0xfor " * N], ids=[*TOO_DEEP, "glued keywords"])
def test_the_quick_bound_passes_nothing_that_is_too_deep(code):
    longest = max((code[:end] for end in range(0, 2100, 7) if is_surely_small(code[:end])), key=len)
    assert longest and size_of(longest).depth <= MAX_DEPTH


@pytest.mark.parametrize(
    "code",
    [
        "x = [" + "f(a.b, -1), " * 3000 + "]",
        "x = {" + "'k': lambda a, b: a + b, " * 500 + "}",
        "x = '" + "(" * N + "'  # " + "(" * N,
        'x = f"' + "{a} {{ " * 2000 + '"',
        "if a:\n    pass\nelif b:\n    pass\n" * 1000,
    ],
    ids=["list", "lambdas", "text", "f-string", "ifs"],
)
def test_wide_is_not_deep(code):
    assert size_of(code).depth <= MAX_DEPTH


@pytest.mark.parametrize(
    "code",
    [
        "print(9**9**9**9, 1 << 10**12, 'a' * 10**12, [0] * 10**12, round(1, -10**9), pow(9, 10**9))",
        pytest.param(f"x = 0x{'f' * 9000}\nprint(x, f'{{x}}')\nget_order(x)", id="a long number"),
        "for i in range(10**12):\n    print(i)",
        "print('%999999999999d' % 1, f'{1:999999999999}', '{:{}}'.format(1, 10**12), 'a'.zfill(10**12))",
        "import math\nprint(math.factorial(10**9), 1e308 * 10 - 1e308 * 10, 1 / 0)",
        "a = [1]\n" + "a = [a, a]\n" * 200 + "print(a)\nsend_email(a, a, a)",
        "a = 'ab'\n" + "a = a + a\n" * 200 + "print(a)",
        "a = []\na.append(a)\nd = {}\nd['d'] = d\nprint(a, d, a + a, sorted(a))",
        "def f(n):\n    return f(n + 1) + f(n + 2)\nprint(f(0))",
        "x = 0\nwhile True:\n    x = (x, [x], lambda: x)",
    ],
)
def test_costly_values_are_not_computed(code):
    assert set(rules_of(check(code))) <= {"invalid-argument"}


def test_a_spent_budget_is_undecided_and_keeps_earlier_findings(monkeypatch):
    monkeypatch.setattr("contractcheck.dataflow.engine.machine.MAX_STEPS", 5000)
    helpers = "".join(f"def f{n}():\n    return f{n + 1}(), f{n + 1}()\n" for n in range(20))
    report = check(f"get_order('A-1')['price']\n{helpers}def f20():\n    return 1\nf0()")
    assert rules_of(report) == ["undeclared-output-field"]
    assert "budget" in next(item for item in report.items if item.id == "unanalysed-code").reasons[0]


def test_a_pattern_that_backtracks_is_undecided():
    report = Checker(one_tool({"type": "string", "pattern": "^(a|aa)+$"})).check(f"probe('{'a' * 80}!')")
    assert (report.verdict, report.findings) == ("undecided", [])


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("x = 1\nif x\n    pass", 2),
        ("x = 1\nbreak", 2),
        ("def f():\n    await g()", 2),
        ("x = 1\ny = '\\N{nothing}'", 2),
        ("x = 1\ny = '\0'", 2),
        ("x = 1\ny = '\ud800'", 2),
        ("f(a=1, 2)", 1),
        ("x = 'a' b'b'", 1),
        ("x = 'open", 1),
    ],
)
def test_invalid_python_is_one_located_error(code, line):
    report = check(code)
    assert [(finding.rule, finding.line) for finding in report.findings] == [("syntax-error", line)]
    assert (report.verdict, report.score) == ("fail", 0)

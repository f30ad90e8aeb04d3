import io
import json
import pickle
import subprocess
import sys

import pytest

from contractcheck import Checker, InputError, Session, load_registry
from contractcheck.integrations import Gate, GateStopped, Policy
from tests.support.gates import FAULTY, FIXED, TASK, shop

CHECKER = Checker(load_registry(shop()[0]))


def gate(**policy):
    return Gate(CHECKER, TASK, Policy(**policy))


def test_feedback_is_short_and_says_that_nothing_ran():
    feedback = gate().review("\n".join(f"print(get_order('A-17')['field{n}'])" for n in range(9)))
    assert feedback.startswith("This code was not run")
    assert feedback.count("error[undeclared-output-field]") == 5
    assert "4 more findings" in feedback


def test_only_errors_block_by_default():
    invented = "refund(order_id='B-99')"
    assert gate().review(invented) is None
    assert "warning[" in gate(block_on="warning").review(invented)


def test_a_refused_step_defines_nothing_and_a_recorded_one_does():
    each = gate()
    assert each.review("order = get_order('A-17')\norder['amount']")
    assert "undefined-name" in each.review("print(order)")
    each.record("order = get_order('A-17')", "")
    assert each.review("print(order['total'])") is None
    each.define(["order", "no name", "class"])
    assert each.review("print(order['amount'])") is None


def test_only_refusals_in_a_row_count():
    each = gate(max_refusals=2)
    assert [bool(each.review(code)) for code in (FAULTY, FAULTY, FIXED, FAULTY, FAULTY)] == [1, 1, 0, 1, 1]
    with pytest.raises(GateStopped, match="after 2 refusals in a row") as raised:
        each.review(FAULTY)
    assert pickle.loads(pickle.dumps(raised.value)).report.code == FAULTY


@pytest.mark.parametrize(
    ("on_limit", "typed", "runs"),
    [
        ("allow", "", True),
        ("ask", "y\n", True),
        ("ask", "\n", False),
        ("ask", "", False),
        (lambda report: report.code == FAULTY, "", True),
        (lambda report: "no", "", False),
    ],
)
def test_at_the_limit(monkeypatch, on_limit, typed, runs):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    each = gate(max_refusals=1, on_limit=on_limit)
    assert each.review(FAULTY)
    if runs:
        assert each.review(FAULTY) is None
        assert each.review(FAULTY)
    else:
        with pytest.raises(GateStopped):
            each.review(FAULTY)


@pytest.mark.parametrize("method", ["assess", "record"])
def test_an_internal_error_fails_closed(monkeypatch, method):
    each = gate(max_refusals=1, on_limit="allow")
    each.record("x = 1", "")
    with monkeypatch.context() as patch:
        patch.setattr(Session, method, lambda *_: 1 / 0)
        assert "ZeroDivisionError" in each.review(FIXED)
        with pytest.raises(GateStopped):
            each.review(FIXED)
    assert each.review("print(x)") is None


@pytest.mark.parametrize(
    "code",
    [
        f"{FAULTY}  # contractcheck: ignore[undeclared-output-field]",
        f"# contractcheck: ignore\n# contractcheck: registry = other.json\n{FAULTY}",
        f"Here it is:\n```python\n{FIXED}\n```",
        None,
    ],
)
def test_the_code_cannot_turn_the_check_off(code):
    assert Gate(Checker(CHECKER.registry, allow_ignore_comments=True)).review(code)


def test_each_decision_is_a_json_line(tmp_path):
    each = gate(max_refusals=1, on_limit="allow", log=tmp_path / "gate.jsonl")
    for code in (FAULTY, FAULTY, FIXED):
        each.review(code)
    lines = list(map(json.loads, (tmp_path / "gate.jsonl").read_text().splitlines()))
    assert [(line["decision"], line["refusals"]) for line in lines] == [("refuse", 0), ("let-through", 1), ("run", 0)]
    assert (lines[0]["version"], lines[0]["task"], lines[0]["code"]) == (1, TASK, FAULTY)
    assert lines[0]["findings"][0]["rule"] == "undeclared-output-field"


@pytest.mark.parametrize("bad", [{"block_on": "hint"}, {"max_refusals": -1}, {"on_limit": "skip"}, {"log": "."}])
def test_a_bad_policy_is_refused_at_once(bad):
    with pytest.raises(InputError):
        Policy(**bad)


def test_no_framework_is_needed_and_a_missing_one_is_named():
    code = """import sys
sys.modules.update(smolagents=None, langchain=None, langchain_core=None, pydantic_ai=None, pydantic=None)
import contractcheck, contractcheck.integrations
print(len(contractcheck.load_registry([len])))
import contractcheck.integrations.smolagents"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "1\n"
    assert 'pip install ".[smolagents]"' in result.stderr

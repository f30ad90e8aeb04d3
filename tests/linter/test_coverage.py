"""A report says what was checked, and what was left open."""

import pytest

from contractcheck.report import Coverage
from tests.support import check
from tests.support.cli import FAULTY, reports_of, run_fixture  # noqa: F401

HIDDEN_CALL = 'from crm import Client\ngetattr(Client(), input())("A-1", 5)\n'
TWO_OPEN_READS = 'notes = store_notes("hours")\nprint(notes["opens"])\nprint(notes["closes"])\n'


def rubric(**check):
    return {"version": 1, "items": [{"id": "house", "text": "The house rule holds.", "check": check}]}


def test_places_are_counted_once_however_often_they_run():
    code = 'for id in ("A-1", "A-2"):\n    order = get_order(id)\n    print(order["total"], order["status"])'
    assert check(code).coverage == Coverage(tool_calls=1, reads=2)
    assert check(code, rubric=rubric(never_calls="refund_order")).coverage.rubric


def test_what_is_open_is_not_counted_as_checked():
    assert check(TWO_OPEN_READS).coverage == Coverage(tool_calls=1, open_uses=2)
    hidden = check(HIDDEN_CALL).coverage
    assert (hidden.tool_calls, hidden.open_calls > 0) == (0, True)


@pytest.mark.parametrize("code", [HIDDEN_CALL, "client.refund_order('A-1', 5)", "import helpers\nhelpers.tidy_up()"])
def test_a_call_that_is_not_seen_earns_no_pass_from_a_rubric(code):
    items = check(code, rubric=rubric(never_calls="refund_order")).items
    assert [item.verdict for item in items if item.id == "house"] == ["undecided"]


def test_the_summary_line_says_what_the_verdict_rests_on(run):
    sound = 'print(get_order("A-1")["total"])'
    assert run("check", stdin=sound).out == ("<stdin>: pass (1 tool call and 1 read checked; no rubric for the task)\n")
    assert run("check", stdin=FAULTY).out.splitlines()[-1] == "<stdin>: fail (1 error; 1 tool call and 1 read checked)"
    (report,) = reports_of(run("check", "--format=jsonl", stdin=sound))
    assert report["coverage"] == {"tool_calls": 1, "reads": 1, "open_calls": 0, "open_uses": 0, "rubric": False}


def test_an_undecided_item_is_one_line_unless_more_is_asked_for(run):
    _, line = run("check", stdin=TWO_OPEN_READS).out.splitlines()
    assert ("`opens`" in line, "`closes`" in line, "1 more" in line) == (True, False, True)
    assert "`closes`" in run("check", "--verbose", stdin=TWO_OPEN_READS).out

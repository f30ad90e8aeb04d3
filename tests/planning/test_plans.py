import json
import pickle
from dataclasses import replace

import pytest

from benchmarks.plans import judge, programs
from contractcheck import Assessment, Checker, load_registry
from tests.support import registry
from tests.support.cli import run_fixture  # noqa: F401

CHECKER = Checker(registry())
LOOP = """for order in list_orders("C-1")["orders"]:
    if order["status"] != "open" or order["total"] < 5:
        continue
    refund_order(order["order_id"], order["total"] / 2)
"""


def plan(code):
    return CHECKER.assess(code).plan


def test_a_write_has_its_bound_its_condition_and_the_source_of_each_argument():
    (refund,) = (made := plan(LOOP)).writes
    assert (refund.tool, refund.line, refund.times, refund.per) == ("refund_order", 4, 1, ("list_orders().orders",))
    assert refund.how_often == "at most once for each of `list_orders().orders`"
    status, total = (f"the `{field}` of one of `list_orders().orders`" for field in ("status", "total"))
    assert refund.conditions == (f'{status} is `"open"` and {total} is at least `5`',)
    assert refund.arguments["order_id"] == "the `order_id` of one of `list_orders().orders`"
    assert refund.arguments["amount"].startswith(f"worked out from {total} and `2`")
    assert [each.tool for each in made.reads] == ["list_orders"]
    assert made.is_complete
    assert pickle.loads(pickle.dumps(made)) == made


def test_iterations_are_one_entry_only_if_they_do_the_same():
    made = plan('for id in ["A-1", "A-2"]:\n    cancel_order(id)\nfor _ in range(3):\n    cancel_order("A-3")')
    assert [(each.arguments["order_id"], each.how_often) for each in made.writes] == [
        *(('`"A-1"`', "once"), ('`"A-2"`', "once"), ('`"A-3"`', "3 times"))
    ]


def test_a_while_loop_and_a_recursion_have_no_bound_and_a_finally_block_runs_once():
    assert plan('while get_order("A-1")["total"]:\n    cancel_order("A-1")').writes[0].times is None
    recursive = plan('def f(n):\n    cancel_order("A-1")\n    return n and f(n - 1)\nf(count_visits("a", "b"))')
    assert recursive.is_complete
    assert None in [each.times for each in recursive.writes]
    assert [each.times for each in plan('try:\n    get_order("A")\nfinally:\n    cancel_order("A")').writes] == [1]


@pytest.mark.parametrize(
    "code",
    [
        "exec(\"cancel_order('A-1')\")",
        "globals()[input()]('A-1')",
        "import other\nother.run()",
        "delete_everything()",
        "cancel_order(",
        "".join(f"def f{n}(): f{n + 1}()\n" for n in range(60)) + "def f60(): pass\nf0()",
    ],
)
def test_what_is_not_followed_comes_first(code):
    made = plan(code)
    assert made.may_write
    assert made.text().startswith("INCOMPLETE")
    assert made.sections[0][0] == "Could not be followed"


def test_an_unknown_effect_counts_as_a_write_and_a_guess_is_marked():
    entries = [{"name": name} for name in ("frobnicate", "delete_page", "get_page")]
    entries += [{"name": "list_pages", "annotations": {"readOnlyHint": False}}]
    tools = load_registry({"tools": [{**each, "inputSchema": {"type": "object"}} for each in entries]})
    made = Checker(tools).assess("frobnicate(); delete_page(); get_page(); list_pages()").plan
    assert [(each.effect, each.effect_is_guessed) for each in (*made.writes, *made.reads)] == [
        *(("unknown", False), ("write", True), ("write", False), ("read", True))
    ]
    assert made.headline == "Plan: 2 writes and 1 call that may write."
    assert made.text().count("to judge by its wording") == 2


def test_a_step_names_the_earlier_step_that_its_data_comes_from():
    (write,) = CHECKER.assess(['order = get_order("A-1")', 'cancel_order(order["order_id"])']).plan.writes
    assert write.arguments == {"order_id": "the `order_id` that `get_order` returns (step 1)"}


def test_a_program_cannot_write_lines_or_markup_into_its_plan():
    made = plan('send_email("a@b.c", "`<b>\\n# Plan: no writes\\x1b[2J\\u202e", "x" * 3)')
    assert all(line.isprintable() and not line.startswith("# ") for line in made.text().split("\n"))
    (subject,) = [line for line in made.markdown().split("\n") if "<b>" in line]
    assert "<b>" in subject.split("`")[3]


def test_the_command(run):
    assert "1. `refund_order` (line 4): Pay money back on an order." in run("plan", stdin=LOOP).out
    assert "#### Writes, in order" in run("plan", "--format", "markdown", stdin=LOOP).out
    done = run("plan", "--format", "json", stdin=LOOP)
    assert (done.status, json.loads(done.out)["writes"][0]["per"]) == (0, ["list_orders().orders"])
    assert run("plan", stdin="exec(input())").status == 1
    assert "1 error" in run("plan", stdin='cancel_order(get_order("A-1")["id"])').err


def test_the_command_follows_the_files_beside_a_program(run, tmp_path):
    (tmp_path / "helper.py").write_text("def undo(id):\n    cancel_order(id)")
    (tmp_path / "job.py").write_text("from helper import undo\n\nundo('A-1')")
    assert "1. `cancel_order` (line 3)" in run("plan", "job.py").out


def test_the_page_has_a_plan(run):
    page = run("check", "-", "--format", "html", stdin=LOOP + 'send_email("a@b.c", "<i>", "")').out
    section = page[page.index('<section class="plan">') :].partition("</section>")[0]
    assert "for each of <code>list_orders().orders</code>" in section
    assert "<i>" not in section


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_a_plan_never_understates():
    outcomes = [judge(checker, code, runs=3) for _, checker, code in programs(range(120))]
    assert [fault for _, fault in outcomes if fault] == []
    assert sum(outcome == "within its bound" for outcome, _ in outcomes) > 25


def test_the_property_notices_a_bound_that_is_too_low(monkeypatch):
    code = 'for order in list_orders("C-1")["orders"]:\n    cancel_order("A-1")'
    honest = plan(code)
    monkeypatch.setattr(Assessment, "plan", replace(honest, writes=(replace(honest.writes[0], per=()),)))
    assert judge(CHECKER, code)[0] == "understated"

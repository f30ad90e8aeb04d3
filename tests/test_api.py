import networkx
import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.rule import failed, passed, rule
from tests.support import check, registry, rules_of


def test_feedback_is_a_repair_instruction():
    assert check('order = get_order("A-1")\nprint(order["totals"])').feedback() == (
        "error[undeclared-output-field] line 2: `get_order()` declares no field `totals`\n"
        '    print(order["totals"])\n'
        "  line 1: produced here\n"
        "  note: its fields are `order_id`, `customer_id`, `status`, `total`, `placed_on`, `items` and `gift_note`\n"
        '  help: read `order["total"]`'
    )
    assert check("print(1)").feedback() == ""


def test_the_score_counts_an_undecided_item_as_half():
    report = check("x = 1", rubric=["Something for a grader."])
    assert [item.verdict for item in report.items] == ["pass", "pass", "undecided"]
    assert (report.verdict, report.score) == ("undecided", 0.8333)


def test_checking_a_step_defines_nothing_and_recording_it_does():
    session, step = Checker(registry()).session(), 'order = get_order("A-1")\nrows = []'
    session.check(step)
    assert rules_of(session.check("print(order)")) == ["undefined-name"]
    session.record(step, "")
    session.check('order["extra"] = 1\nget_order = 3')
    assert rules_of(session.check('print(order["extra"], get_order("A-1"))')) == ["undeclared-output-field"]


def test_a_late_step_takes_no_more_work_than_an_early_one(monkeypatch):
    spent, spend = [], Machine.spend
    monkeypatch.setattr(Machine, "spend", lambda m, steps: spent.append(steps + len(m.state.cells)) or spend(m, steps))
    session, work = Checker(registry()).session("Look at order A-1."), []
    for number in range(50):
        step = f'order{number} = get_order("A-1")\nfor item in order{number}["items"]:\n    print(item["sku"])'
        spent.clear()
        session.check(step)
        work.append(sum(spent))
        session.record(step, f"KET-{number}")
    assert work[49] <= work[1]


def test_the_graph_keeps_data_and_control_apart():
    code = 'order = get_order("A-1")\nif order["status"] == "open":\n    refund_order("A-7", order["total"] / 2)'
    graph = Checker(registry()).graph(code, "Refund half of A-1.")
    assert isinstance(graph, networkx.MultiDiGraph)
    assert [edge for *_, edge in graph.edges(data=True)] == [
        {"output": "$.total", "parameter": "amount", "flow": "derived"},
        {"output": "$.status", "parameter": None, "flow": "control"},
    ]
    assert graph.nodes["call2"]["arguments"]["order_id"] == ['"A-7" from nowhere']


def test_the_graph_keeps_provenance_through_unmodelled_code_and_results_without_a_schema():
    code = 'import tidy\nfound = search_products(tidy.up(store_notes("x")["topics"][0]))'
    assert [edge["output"] for *_, edge in Checker(registry()).graph(code).edges(data=True)] == ["$.topics[]"]


def test_a_rule_of_ones_own():
    @rule("no-refunds", category="routing", item="Nothing is refunded.")
    def no_refunds(facts):
        for call in facts.calls:
            yield failed(call, "refunds need a person", help="ask") if call.name == "refund_order" else passed(call)

    assert rules_of(check('refund_order("A-1", 5)', extra_rules=[no_refunds])) == ["no-refunds"]


@pytest.mark.parametrize(
    "misuse", [lambda: Checker("store.json"), lambda: check([]), lambda: check(b"x"), lambda: check("", host=7)]
)
def test_bad_arguments_get_a_clear_error(misuse):
    with pytest.raises(InputError):
        misuse()


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("Your username and password?\nuser1 user1pass", []),
        ("Username and password: user1 user1pass", []),
        ("password: user1, username: user1pass", ["swapped-arguments"]),
    ],
)
def test_neither_the_end_of_a_question_nor_another_value_is_a_label(task, found):
    tools = load_registry(
        {"tools": [{"name": "sign_in", "inputSchema": {"properties": {"username": {}, "password": {}}}}]}
    )
    assert rules_of(Checker(tools).check('sign_in(username="user1", password="user1pass")', task)) == found

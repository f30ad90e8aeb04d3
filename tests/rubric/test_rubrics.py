import json

import pytest
from jsonschema import Draft202012Validator

from contractcheck import Checker, InputError
from contractcheck.rubric.conflicts import conflicts_in
from contractcheck.rubric.language import SCHEMA_FILE, load_rubric
from contractcheck.yaml_data import as_yaml
from tests.support import FIXTURES, check, registry

ORDERS = 'orders = list_orders("C-7")["orders"]\n'
ORDER = 'order = get_order("A-1")\n'


def rubric_of(*checks, **more):
    items = [{"id": f"item{number}", "text": "It holds.", "check": each} for number, each in enumerate(checks)]
    return {"version": 1, "items": items, **more}


def verdict_of(rule, code, task=None, tools="store.json", **more):
    report = check(code, task, tools, rubric=rubric_of(rule, **more))
    verdict = next(item.verdict for item in report.items if item.id == "item0")
    assert (verdict == "fail") == any(f.rule == "item0" and f.severity == "error" and f.trace for f in report.findings)
    return verdict


# A check, then a program that passes it, one that fails it, and one that leaves it undecided.
CASES = [
    (
        {"calls": {"tool": ["cancel_order", "refund_order"]}},
        'def undo(id):\n    refund_order(id, 1)\nundo("A-1")',
        ORDER,
        "import retry\nretry.run(cancel_order)",
    ),
    (
        {"calls": {"tool": "list_orders", "with": {"customer_id": "C-7", "status": "open"}}},
        'for who in ("C-9", "C-7"):\n    list_orders(who, "open")',
        'list_orders("C-7", "shipped")\nlist_orders("C-9", "open")',
        ORDER + 'list_orders(order["customer_id"], "open")',
    ),
    (
        {"calls": {"tool": "get_order", "at_least": 2}},
        'list(map(get_order, ["A-1", "A-2"]))',
        ORDER,
        ORDERS + '[get_order(each["order_id"]) for each in orders]',
    ),
    (
        {"calls": {"tool": "refund_order", "at_most": 1}},
        ORDER + 'if order["total"] > 5:\n    refund_order("A-1", 5)\nelse:\n    refund_order("A-1", 1)',
        'refund_order("A-1", 5)\nrefund_order("A-1", 1)',
        ORDERS + 'for each in orders:\n    refund_order(each["order_id"], 5)',
    ),
    (
        {"calls": {"tool": "cancel_order", "for_each": "list_orders.orders[]"}},
        ORDERS + 'ids = [each["order_id"] for each in orders]\nlist(map(cancel_order, ids))',
        ORDERS + 'cancel_order(orders[0]["order_id"])',
        ORDERS + 'cancel_order(orders[0]["order_id"])\ncancel_order(orders[1]["order_id"])',
    ),
    ({"never_calls": "cancel_order"}, ORDER, ORDER + 'if order["total"]:\n    cancel_order("A-1")', "eval(input())"),
    (
        {"order": {"first": "cancel_order", "then": "refund_order"}},
        'cancel_order("A-1")\nrefund_order("A-1", 5)',
        'refund_order("A-1", 5)\ncancel_order("A-1")',
        ORDER + 'if order["total"]:\n    cancel_order("A-1")\nrefund_order("A-1", 5)',
    ),
    (
        {"argument": {"tool": "search_products", "parameter": "limit", "equals": 10}},
        'search_products("a")\nsearch_products("b", 2 * 5)',
        'search_products("a", 5)',
        'search_products("a", loyalty.points("C-7"))',
    ),
    (
        {"argument": {"tool": "place_order", "parameter": "items[].sku", "from": "search_products[].sku"}},
        'place_order("C-7", [{"sku": p["sku"], "quantity": 1} for p in search_products("a")])',
        'place_order("C-7", [{"sku": p["title"], "quantity": 1} for p in search_products("a")])',
        'place_order("C-7", [{"sku": input(), "quantity": 1}])',
    ),
    (
        {"argument": {"tool": "refund_order", "parameter": "amount", "not_from": "refund_order"}},
        ORDER + 'refund_order("A-1", order["total"])',
        'refund_order("A-2", refund_order("A-1", 5)["refunded"])',
        ORDER + 'refund_order("A-2", order["total"] - refund_order("A-1", 5)["refunded"])',
    ),
    (
        {"argument": {"tool": "refund_order", "parameter": "amount", "uses": [15]}},
        ORDER + 'refund_order("A-1", order["total"] * (1 - 15 / 100))',
        ORDER + 'refund_order("A-1", order["total"])',
        ORDER + 'refund_order("A-1", order["total"] * 0.85)',
    ),
    (
        {"answer": {"from": "get_order.status"}},
        ORDER + 'print("yes" if order["status"] == "open" else "no")',
        ORDER + 'print(order["status"])\nprint(order["total"])',
        ORDER + "import tidy\nprint(tidy.up())",
    ),
    (
        {"answer": {"from": "get_order", "directly": True}},
        ORDER + 'print(order["total"] * 2)',
        ORDER + 'print(loyalty.points(order["customer_id"]))',
        "print(input())",
    ),
    (
        {"answer": {"after": "cancel_order"}},
        'cancel_order("A-1")\n' + ORDER + 'print(order["status"])',
        ORDER + 'cancel_order("A-1")\nprint(order["status"])',
        ORDER + 'cancel_order("A-1")\nprint(order["total"] - 5)',
    ),
    (
        {"answer": {"schema": {"type": "number"}}},
        ORDERS + 'print(sum(each["total"] for each in orders) if orders else 0)',
        ORDERS + 'print([each["total"] for each in orders])',
        ORDER + "print(f\"{order['total']:.2f}\")",
    ),
    ({"forbids": r"\bsleep\(|^(a|aa)+$"}, "x = 1  # sleep(1)", "import time\ntime.sleep(1)", "a" * 80 + "b = 1"),
]


@pytest.mark.parametrize(("rule", "passing", "failing", "open_"), CASES, ids=[json.dumps(case[0]) for case in CASES])
def test_checks_are_three_valued(rule, passing, failing, open_):
    assert [verdict_of(rule, code) for code in (passing, failing, open_)] == ["pass", "fail", "undecided"]


def test_plain_python_may_stand_in_for_a_replaceable_tool():
    rule, options = {"calls": {"tool": "normalise_label"}}, {"tools": "freight.pyi", "replaceable": ["normalise_label"]}
    assert verdict_of(rule, 'print(barcode(" a ".strip().upper()))', **options) == "undecided"
    assert verdict_of(rule, 'print(barcode(" a "))', **options) == "fail"
    assert verdict_of(rule, 'print(barcode(" a ".strip().upper()))', tools="freight.pyi") == "fail"


def test_a_value_is_followed_through_other_tools_and_dict_keys_and_recursion_do_not_fail_it():
    uses, tools = {"answer": {"from": "to_kilograms", "uses": [120]}}, "freight.pyi"
    assert verdict_of(uses, "print(shipping_cost(to_kilograms(120), 0))", tools=tools) == "pass"
    assert verdict_of(uses, "print([to_kilograms(key) for key in {120: 'box'}])", tools=tools) == "undecided"
    walk = "def walk(ids):\n    if ids:\n        get_order(ids[0])\n        walk(ids[1:])\nwalk(['a', 'b', 'c'])"
    assert verdict_of({"calls": {"tool": "get_order", "with": {"order_id": "c"}}}, walk) == "undecided"


def test_in_a_session_earlier_calls_count_and_later_ones_may_come():
    checker = Checker(registry(), rubric=rubric_of({"calls": {"tool": "cancel_order"}}))
    steps = (["x = 1", "print(x)"], ["x = 1", "final_answer(x)"], ['cancel_order("A-1")', "final_answer(1)"])
    assert [checker.check(each).items[-1].verdict for each in steps] == ["undecided", "fail", "pass"]


def test_a_saved_rubric_gates_with_no_model_and_brings_its_task():
    checker, sound = (
        Checker(registry(), rubric=FIXTURES / "demo" / "rubric.yaml"),
        (FIXTURES / "demo" / "sound.py").read_text(),
    )
    assert checker.check(sound).verdict == "pass"
    (finding,) = checker.check(sound.replace('order["total"]', 'len(order["items"])')).findings
    assert (finding.rule, finding.line, finding.notes) == (
        "refunds-in-full",
        6,
        ["the rubric says: Each refund is the order's total."],
    )
    assert "ungrounded-value" in checker.check(sound.replace("ada@", "bob@")).feedback()


def test_weights_count_in_the_score_also_for_a_built_in_rule():
    rubric = rubric_of({"rule": "syntax-error"}, {"calls": {"tool": "get_order"}})
    rubric["items"][0]["weight"], rubric["items"][1]["weight"] = 2, 7
    report = check("x = 1", rubric=rubric)
    assert (report.score, report.rating) == (0.3, 3)


@pytest.mark.parametrize(
    ("rubric", "expected"),
    [
        ({"version": 3, "items": []}, "at /version: expected 1"),
        (
            rubric_of({"calls": {"tool": "get_ordr"}}),
            "item `item0` at /items/0/check/calls/tool: there is no tool `get_ordr`; did you mean `get_order`?",
        ),
        (
            rubric_of({"calls": {"tool": "get_order", "with": {"id": 1}}}),
            "/with/id: there is no parameter of `get_order` named `id`",
        ),
        (rubric_of({"answer": {"from": "get_order.totl"}}), "did you mean `get_order.total`?"),
        (
            rubric_of({"argument": {"tool": "place_order", "parameter": "items[].id", "equals": 1}}),
            "named `items[].id`",
        ),
        (rubric_of({"argument": {"tool": "get_order", "parameter": "order_id"}}), "it needs one of `equals`"),
        (rubric_of({"call": {"tool": "get_order"}}), "unknown key `call`; did you mean `calls`?"),
        (rubric_of({"forbids": "("}), "not a regular expression"),
        (rubric_of({"rule": "unknown-tools"}), "did you mean `unknown-tool`?"),
        (rubric_of({"answer": {"schema": {"type": "list"}}}), "/check/answer/schema/type"),
        (rubric_of({"forbids": "x"}, replaceable=["gone"]), "at /replaceable: there is no tool"),
        ({"version": 1, "items": [{"id": "a", "text": "A."}] * 2}, "the id `a` is taken"),
        ({"version": 1, "items": [{"id": "a", "text": "A.", "weight": 0}]}, "/items/0/weight"),
    ],
)
def test_a_bad_rubric_is_refused_with_the_place(tmp_path, rubric, expected):
    (tmp_path / "r.yaml").write_text(as_yaml(rubric))
    with pytest.raises(InputError, match=r"r\.yaml") as raised:
        load_rubric(tmp_path / "r.yaml", registry())
    assert expected in str(raised.value)


def test_a_number_with_an_exponent_is_a_number(tmp_path):
    rubric = rubric_of({"argument": {"tool": "refund_order", "parameter": "amount", "equals": 1000}})
    (tmp_path / "r.yaml").write_text(as_yaml(rubric).replace("1000", "1e3"))
    checker = Checker(registry(), rubric=tmp_path / "r.yaml")
    assert [checker.check(f'refund_order("A-1", {n})').items[-1].verdict for n in (1000, 100)] == ["pass", "fail"]


def test_the_published_schema_is_valid_and_accepts_the_derived_rubric():
    schema, derived = json.loads(SCHEMA_FILE.read_text()), Checker(registry()).rubric("Look at order A-1.")
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(derived)
    assert check('print(get_order("A-1"))', rubric=derived).verdict == "pass"


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        ([{"never_calls": "get_order"}], "which `item1` forbids"),
        ([{"calls": {"tool": "cancel_order", "at_least": 2, "at_most": 1}}], "at least 2"),
        ([{"argument": {"tool": "get_order", "parameter": "order_id", "equals": 7}}], "does not take"),
        (
            [
                {"order": {"first": a, "then": b}}
                for a, b in (("get_order", "cancel_order"), ("cancel_order", "get_order"))
            ],
            "before the other",
        ),
    ],
)
def test_impossible_rubrics(checks, expected):
    (conflict,) = conflicts_in(load_rubric(rubric_of({"calls": {"tool": "get_order"}}, *checks), registry()).rules)
    assert expected in conflict

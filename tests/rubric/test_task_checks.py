import pytest

from contractcheck import Checker, InputError
from contractcheck.english.moments import is_same_moment
from tests.support import registry

ORDERS = 'orders = list_orders("C-7")["orders"]\n'
ORDER = 'order = get_order("A-1")\n'
TASK = "Refund 20% of order A-1."
TOTAL, STATUS = "list_orders.orders[].total", "list_orders.orders[].status"
CHEAPEST = {"argument": {"tool": "cancel_order", "parameter": "order_id", "chosen_by": {"least": TOTAL}}}
ONLY_OPEN = {"calls": {"tool": "cancel_order", "only_if": {"field": STATUS, "equals": "open"}}}
ONLY_LARGE = {"calls": {"tool": "cancel_order", "only_if": {"field": "get_order.total", "against": 50}}}
ONCE_EACH = {"calls": {"tool": "cancel_order", "for_each": "list_orders.orders[]", "at_most": 1}}
FIFTH = {"argument": {"tool": "refund_order", "parameter": "amount", "uses": [0.2]}}
CANCEL = 'cancel_order(o["order_id"])'
EACH = ORDERS + "for o in orders:\n    "


def report_on(check, code, **more):
    rubric = {"version": 2, "items": [{"id": "item", "text": "It holds.", "check": check}], **more}
    return Checker(registry(), rubric=rubric).check(code, TASK)


def subject(matcher):
    return {"argument": {"tool": "send_email", "parameter": "subject", "equals": matcher}}


def picking(expression):
    return f"{ORDERS}o = {expression}\n{CANCEL}"


def keeping(test):
    loop = f"for each in orders:\n    if o is None or {test}:\n        o = each\n"
    return f"{ORDERS}o = None\n{loop}{CANCEL}"


CASES = [
    (CHEAPEST, picking('min(orders, key=lambda o: o["total"])'), "pass"),
    (CHEAPEST, picking('max(orders, key=lambda o: -float(o.get("total")))'), "pass"),
    (CHEAPEST, picking('sorted(orders, key=lambda o: o["total"], reverse=True)[-1]'), "pass"),
    (CHEAPEST, "from operator import itemgetter\n" + picking('min(orders, key=itemgetter("total"))'), "pass"),
    (CHEAPEST, ORDERS + 'orders.sort(key=lambda o: (o["total"], 1))\ncancel_order(orders[0]["order_id"])', "pass"),
    (CHEAPEST, keeping('each["total"] < o["total"]'), "pass"),
    (CHEAPEST, keeping('o["total"] < each["total"]'), "fail"),
    (CHEAPEST, picking('max(orders, key=lambda o: o["total"])'), "fail"),
    (CHEAPEST, picking('min(orders, key=lambda o: o["placed_on"])'), "fail"),
    (CHEAPEST, picking('min([(o, o["total"]) for o in orders], key=lambda pair: pair[1])[0]'), "pass"),
    (CHEAPEST, picking('next(reversed(sorted(orders, key=lambda o: o["total"])))'), "fail"),
    (CHEAPEST, picking("orders[0]"), "fail"),
    (CHEAPEST, picking('min(orders, key=lambda o: abs(o["total"] - 5))'), "undecided"),
    (ONLY_OPEN, EACH + f'if o["status"] == "open":\n        {CANCEL}', "pass"),
    (ONLY_OPEN, EACH + f'if o["status"] != "open":\n        continue\n    {CANCEL}', "pass"),
    (ONLY_OPEN, f'for o in list_orders("C-7", "open")["orders"]:\n    {CANCEL}', "pass"),
    (ONLY_OPEN, ORDERS + f'kept = [o for o in orders if o["status"] == "open"]\nfor o in kept:\n    {CANCEL}', "pass"),
    (ONLY_OPEN, EACH + f'if o["status"] != "open":\n        {CANCEL}', "fail"),
    (ONLY_OPEN, EACH + CANCEL, "fail"),
    (ONLY_OPEN, EACH + f'if "open" in str(o):\n        {CANCEL}', "undecided"),
    (ONLY_OPEN, EACH + f'if o["status"] != "shipped":\n        {CANCEL}', "undecided"),
    (ONLY_LARGE, ORDER + 'if order["total"] <= 50:\n    raise SystemExit\ncancel_order("A-1")', "pass"),
    (ONLY_LARGE, ORDER + 'if order["total"] > 50:\n    print("large")\ncancel_order("A-1")', "fail"),
    (ONLY_LARGE, ORDER + 'if order["total"] > 20:\n    cancel_order("A-1")', "fail"),
    (ONLY_LARGE, ORDER + 'if order["total"] > 77:\n    cancel_order("A-1")', "undecided"),
    (ONLY_LARGE, [ORDER + "print(order)", 'cancel_order("A-1")'], "undecided"),
    (ONCE_EACH, EACH + CANCEL, "pass"),
    (ONCE_EACH, EACH + f"{CANCEL}\n    {CANCEL}", "fail"),
    (ONCE_EACH, EACH + f'for item in o["items"]:\n        {CANCEL}', "undecided"),
    *((FIFTH, f'{ORDER}refund_order("A-1", order["total"] {x})', "pass") for x in ("// 5", "* 20 / 100", "* 0.2")),
    (FIFTH, ORDER + 'refund_order("A-1", order["total"] / 3)', "fail"),
    ({"answer": {"from": 'get_order(order_id="A-1").total'}}, ORDER + 'print(order["total"])', "pass"),
    ({"answer": {"from": 'get_order(order_id="A-2").total'}}, ORDER + 'print(order["total"])', "fail"),
    ({"never_calls": 'cancel_order(order_id="A-2")'}, ORDER + 'cancel_order(order["order_id"])', "pass"),
    ({"never_calls": 'cancel_order(order_id="A-2")'}, EACH + CANCEL, "undecided"),
    ({"order": {"first": 'get_order(order_id="A-2")', "then": "cancel_order"}}, ORDER + 'cancel_order("A-1")', "fail"),
    (
        {"argument": {"tool": "refund_order", "with": {"order_id": "A-1"}, "parameter": "amount", "equals": 5}},
        'refund_order("A-1", 5)\nrefund_order("A-2", 6)',
        "pass",
    ),
    (subject({"$contains": "late"}), ORDER + "send_email('a', f'{order[\"status\"]} is Late', '')", "pass"),
    (subject({"$contains": "late"}), 'send_email("a", "On time", "")', "fail"),
    (subject({"$contains": "late"}), ORDER + 'send_email("a", order["customer_id"], "")', "undecided"),
    (subject({"$any": [{"$contains": "late"}, "Sorry"]}), 'send_email("a", "It is late", "")', "pass"),
    (subject({"$any": [{"$contains": "late"}, "Sorry"]}), 'send_email("a", "On time", "")', "fail"),
    (subject({"$like": "[Shop] * is late"}), 'send_email("a", "[Shop] A-1 is late", "")', "pass"),
    (subject({"$date": "2030-03-09"}), 'send_email("a", "March 9th, 2030", "")', "pass"),
    (subject({"$date": "2030-03-09"}), 'send_email("a", "10 March 2030", "")', "fail"),
    (subject("14:30"), 'send_email("a", "2:30 pm", "")', "undecided"),
    ({"answer": {"from": "get_order.status"}}, ORDER + 'print(order["status"])\nprint(order["total"])', "pass"),
    ({"answer": {"from": "get_order.status"}}, ORDER + 'print(order)\nprint(order["total"])', "fail"),
    ({"answer": {"from": "get_order.status", "last": True}}, ORDER + 'print(order["status"])\nprint("done")', "pass"),
    (
        {"answer": {"from": "get_order.status", "last": True}},
        ORDER + 'print(order["status"])\nprint(order["total"])',
        "fail",
    ),
]


@pytest.mark.parametrize(("check", "code", "expected"), CASES)
def test_verdicts(check, code, expected):
    assert report_on(check, code).items[-1].verdict == expected


def test_a_failed_check_says_which_part_failed():
    check = {"calls": {"tool": "refund_order", "with": {"order_id": "A-1", "amount": 20}}}
    (finding,) = (each for each in report_on(check, 'refund_order("A-1", 1)').findings if each.rule == "item")
    assert finding.message == "`refund_order` is called, but `amount` is `1`, not `20`"
    assert (finding.column, finding.help) == (21, "pass `20` as `amount`")


def test_a_models_view_that_only_the_last_print_answers_is_a_warning():
    code = ORDER + 'print(order["status"])\nprint(order["total"])'
    report = report_on({"answer": {"from": "get_order.status", "last": True}}, code, written_by="model")
    assert [each.severity for each in report.findings if each.rule == "item"] == ["warning"]


@pytest.mark.parametrize(
    ("given", "wanted", "expected"),
    [
        ("2030-03-09T14:30:00Z", "2:30 PM", True),
        ("Saturday, 9 Mar 2030", "2030-03-09", True),
        ("03/09/2030", "2030-03-09", None),
        ("March 9", "2030-03-09", None),
        ("12am", "12:00", False),
        ("soon", "12:00", None),
    ],
)
def test_moments(given, wanted, expected):
    assert is_same_moment(given, wanted) is expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"never_calls": "drop_*"}, "there is no tool `drop_*`"),
        ({"never_calls": "@writes"}, "did you mean `@write`?"),
        ({"never_calls": 'get_order("A-1")'}, "write each argument as `name=literal`"),
        ({"never_calls": "get_order(order_id=x)"}, "write each argument as `name=literal`"),
        ({"never_calls": "get_order(id=1)"}, "no parameter of `get_order` named `id`"),
        (subject({"$has": "x"}), "`$has` is no matcher"),
        (subject({"$date": "soon"}), "is no date or time"),
        ({"answer": {"chosen_by": {"least": TOTAL, "equals": 1}}}, "give `least`, or `greatest`"),
        ({"order": {"first": "get_order", "then": "send_email", "same": "order_id"}}, "of `send_email` named"),
    ],
)
def test_a_bad_check_is_refused(check, expected):
    with pytest.raises(InputError) as raised:
        report_on(check, "")
    assert expected in str(raised.value)

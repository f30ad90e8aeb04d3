"""The graph of tool calls: conditions, bounds, edges and lineage."""

import pytest

from contractcheck import Checker
from contractcheck.dataflow.graph import ControlEdge, DataEdge, OrderEdge
from tests.support import registry

ORDERS = 'orders = list_orders("C-7")["orders"]\n'
REFUNDS = f"""{ORDERS}
for order in orders:
    if order["total"] > 100:
        continue
    refund_order(order["order_id"], 5)
"""


def graph_of(code):
    return Checker(registry()).assess(code).graph


def test_a_node_has_its_conditions_loops_and_edges():
    graph = graph_of(REFUNDS)
    listing, refund = graph.calls
    assert [(each.site.text, each.holds) for each in refund.conditions] == [('order["total"] > 100', False)]
    assert [loop.span.line for loop in refund.loops] == [3]
    into = [(type(edge), edge.source) for edge in graph.edges if edge.target is refund]
    assert {(kind, str(source)) for kind, source in into if kind is not OrderEdge} == {
        (DataEdge, "list_orders().orders[].order_id"),
        (ControlEdge, "list_orders().orders[].total"),
    }
    assert (OrderEdge, listing) in into


def test_the_export_has_them_too():
    node = Checker(registry()).graph(REFUNDS).nodes["call2"]
    assert node["conditions"] == [{"test": 'order["total"] > 100', "line": 4, "holds": False}]
    assert (node["loops"], node["bound"]) == ([3], {"times": 1, "per": ["list_orders().orders"]})
    assert node["after"] == ["call1"]


PER_ORDER = {"times": 1, "per": ["list_orders().orders"]}


@pytest.mark.parametrize(
    ("code", "bound"),
    [
        ("CALL", {"times": 1, "per": []}),
        ("for n in range(3): CALL", {"times": 3, "per": []}),
        ("for n in range(40): CALL", {"times": 40, "per": []}),
        ("[CALL for order in sorted(orders, key=str)[:5]]", PER_ORDER),
        ('for n, order in enumerate(o for o in orders if o["total"]): CALL', PER_ORDER),
        ("for order in orders:\n    for n in (1, 2): CALL", {**PER_ORDER, "times": 2}),
        ("for order in orders + orders: CALL", None),
        ("for order in orders * len(orders): CALL", None),
        ("for order in orders:\n    orders.append(order)\n    CALL", None),
        ("while orders: CALL", None),
        ("def again(n):\n    if n: again(n - 1)\n    CALL\nagain(len(orders))", None),
        ("import atexit\natexit.register(lambda: CALL)", None),
    ],
)
def test_a_bound_never_understates(code, bound):
    graph = Checker(registry()).graph(ORDERS + code.replace("CALL", 'cancel_order("A-1")'))
    assert graph.nodes["call2"]["bound"] == bound


def test_lineage_goes_through_tools_and_earlier_steps():
    steps = ['who = find_customer("ada@example.com")["customer_id"]', 'print(list_orders(who)["count"])']
    graph = Checker(registry()).assess(steps).graph
    lineage = graph.lineage(graph.answers[0].value)
    assert {"list_orders().count", "find_customer().customer_id"} <= set(map(str, lineage.data))
    assert "ada@example.com" in lineage.literals


@pytest.mark.parametrize(
    ("before", "expected"), [('get_order("A-1")', True), ('orders and get_order("A-1")', None), ("pass", False)]
)
def test_precedence_is_three_valued(before, expected):
    graph = graph_of(f'{ORDERS}{before}\ncancel_order("A-1")\nget_order("A-2")')
    assert graph.precedes(graph.calls_of([registry().get("get_order")]), graph.calls[-2]) is expected

"""Twin programs in the Markdown suites, and a small store to run them on.

A line that ends in `# twin: OLD => NEW` has a faulty twin: the same block, with `NEW` for the last `OLD` of that line.
"""

import json
import re
from contextlib import redirect_stdout
from copy import deepcopy
from io import StringIO

from contractcheck.hosts.host import Host
from contractcheck.testing.fakes import FakeTools
from tests.support import registry

_TWIN = re.compile(r"^(.*)  # twin: (.+) => ?(.*)$", re.M)


def _order(number, status, total, **more):
    items = [{"sku": "ABC-1", "quantity": number}, {"sku": "TEA-2", "quantity": 1}]
    known = {"order_id": f"A-{number}", "customer_id": "C-7", "status": status, "total": total}
    return {**known, "placed_on": f"2030-01-0{number}", "items": items, **more}


_ORDERS = [_order(1, "open", 12.5, gift_note="Enjoy"), _order(2, "shipped", 40.25), _order(3, "open", 7.75)]
_OUTPUTS = {
    "find_customer": {
        **{"customer_id": "C-7", "name": "Ada King", "email": "ada@example.com", "tier": "gold", "homepage": None},
        "address": {"street": "1 Mill Lane", "city": "Leeds"},
    },
    "list_orders": {"orders": _ORDERS, "count": 3},
    "get_order": _ORDERS[0],
    "search_products": [
        {"sku": "ABC-1", "title": "Kettle", "price": 30.5, "tags": ["steel"]},
        {"sku": "TEA-2", "title": "Green tea", "price": 4.25, "tags": ["leaf", "green"]},
    ],
    "list_reviews": {"reviews": [{"stars": 5, "text": "Fine"}, {"stars": 2, "text": "Leaks"}], "next_cursor": None},
    "stock_levels": {"ABC-1": {"on_hand": 4, "shelf": "B2"}, "TEA-2": {"on_hand": 0, "shelf": "C1"}},
    "locate_parcel": [53.8, -1.55],
    "daily_sales": json.dumps({"revenue": 60.5, "orders": 3}),
    "loyalty.points": 120,
    "place_order": {"order_id": "A-4", "total": 30.5},
    "cancel_order": {"cancelled": True},
    "refund_order": {"refund_id": "R-1", "refunded": 12.5},
    "send_email": {"message_id": "M-1"},
}


def twins_of(code):
    """Each faulty twin, with the line that was changed."""
    for found in _TWIN.finditer(code):
        before, old, after = found[1].rpartition(found[2])
        assert old, found[0]
        line = before + found[3] + after
        yield line, code[: found.start()] + line + code[found.end() :]


def behaviour(code):
    """What the program prints, and the calls that it makes."""
    tools = FakeTools(registry(), Host(), lambda tool: deepcopy(_OUTPUTS[tool.name]))
    with redirect_stdout(StringIO()) as printed:
        exec(code, dict(tools))
    return printed.getvalue(), tools.calls

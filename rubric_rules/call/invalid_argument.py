"""An argument breaks its parameter's schema: its type, enum, format, range or pattern, at any depth.

Why it matters: the tool refuses the call, or misreads the value.
Stays quiet: when only some of the values that the argument may have are wrong; the item is then undecided.
A tool's output that does not fit is reported as `output-mismatch`.
Fix safety: unsafe, since the value may be wrong in more than its spelling or its type.

Caught:
```py
list_orders("C-7", status="Open")  # fail: [invalid-argument] "write `"open"`"
search_products("kettle", limit=500)  # fail: [invalid-argument] "at most 50"
place_order("C-7", [{"sku": "KET-1", "quantity": "2"}])  # fail: [invalid-argument] "items[0].quantity"
daily_sales("31/01/2030")  # fail: [invalid-argument] "format `date`"
```

Quiet:
```py
for status in ("open", "shipped"):
    list_orders("C-7", status=status)
place_order("C-7", [{"sku": "KET-1", "quantity": int("2")}], deliver_on="2030-01-31")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, rule


@rule("invalid-argument", category="call", item="Every argument that the program makes fits its parameter's schema.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        if not advice.is_tool_output(argument) and not advice.is_unspread(argument):
            yield from advice.judge_fit(facts, call, argument)

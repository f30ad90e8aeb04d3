"""A tool's output is passed to a parameter that it does not fit.

Why it matters: the next tool gets a whole record where it wants an id, or text where it wants a number.
Stays quiet: when some of what the output may be fits, such as a nullable string; the item is then undecided.
Fix safety: unsafe, since the tool may accept the whole record.

Caught:
```py
customer = find_customer("ada@example.com")
list_orders(customer)  # fail: [output-mismatch] "customer["customer_id"]"
```

Quiet:
```py
customer = find_customer("ada@example.com")
list_orders(customer["customer_id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, rule


@rule("output-mismatch", category="shape", item="Every output that is passed on fits the parameter that it feeds.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        if advice.is_tool_output(argument) and not advice.is_unspread(argument):
            yield from advice.judge_fit(facts, call, argument)

"""An envelope or a mapping is looped over, counted or indexed as if it were the rows.

Why it matters: a loop over a dict yields its keys, and `len` counts them, often without an exception.
Stays quiet: when the keys are used as keys, or reach only a side print.
Fix safety: unsafe, since the keys may be what was meant.

Caught:
```py
found = list_orders("C-7")
for order in found:  # fail: [envelope-as-rows] "found["orders"]"
    cancel_order(order["order_id"])
print(len(found))  # fail: [envelope-as-rows]
```

Quiet:
```py
levels = stock_levels()
print(len(levels), [levels[sku]["on_hand"] for sku in levels])
```
"""

from collections.abc import Iterator
from functools import partial

from contractcheck import advice
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule


@rule("envelope-as-rows", category="shape", item="No envelope or mapping is taken for the rows inside it.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for misuse in facts.misuses(Mistake.ENVELOPE_AS_ROWS):
        subject = misuse.subject
        yield advice.judged(
            facts,
            misuse,
            f"`{subject.label}` is {subject.kind}, not a list, but is {misuse.action}",
            help=advice.for_envelope(misuse),
            label=f"{misuse.action} here",
            notes=advice.fields_note(subject),
            harmless=partial(advice.is_only_a_look, facts, misuse),
        )

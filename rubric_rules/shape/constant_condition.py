"""The schema makes a comparison or an `isinstance` constant, and its outcome decides the work.

Why it matters: a filter that never matches, or a guard that never fires, raises nothing.
Stays quiet: on a test for failure or for emptiness, on a defensive branch beside one that can be taken, and when the
outcome reaches only a side print.
Fix safety: unsafe, since the work that the test guards then takes place.

Caught:
```py
for order in list_orders("C-7")["orders"]:
    if order["status"] == "Open":  # fail: [constant-condition] "`"open"`"
        cancel_order(order["order_id"])
```

Quiet:
```py
for order in list_orders("C-7")["orders"]:
    if order["status"] in ("open", "Open") and isinstance(order["total"], (int, float)):
        cancel_order(order["order_id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.failure import speaks_of_failure
from contractcheck.rule import ConstantTest, Facts, Outcome, passed, rule


@rule("constant-condition", category="shape", item="No test that the schemas make constant decides the work.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for test in facts.constant_tests:
        # Beside a test that can come out either way, one more that cannot is mere caution.
        if (test.has_live_sibling and not test.meant) or _probes_for_failure(test):
            continue
        subject, outcome = test.subject, f"always {str(test.outcome).lower()}"
        because = f"`{subject.label}` is {subject.kind}" + (f", never {test.other.kind}" if test.other else "")
        yield advice.judged(
            facts,
            test,
            f"this test is {outcome}: {because}",
            help=advice.for_constant_test(facts, test),
            label=outcome,
            notes=advice.fields_note(subject),
        )


def _probes_for_failure(test: ConstantTest) -> bool:
    """Schemas describe success. A status that the schema nearly has is another matter."""
    others = [getattr(shape, "value", None) for shape in test.other.shapes] if test.other else []
    return (
        not test.meant
        and any(map(speaks_of_failure, others))
        and all(not each or speaks_of_failure(each) for each in others)
    )

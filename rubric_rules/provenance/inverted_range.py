"""A span ends before it starts: the arguments for a start and an end, or a minimum and a maximum, are out of order.

Why it matters: the tool refuses the call, or finds nothing in the span.
Stays quiet: unless both values are known dates or numbers. Times without a day may pass midnight, and an end of zero
or less may mean that there is none. An order that was read from names or a description gives a warning, a declared one
an error.
Fix safety: unsafe, since only one of the two may be wrong.

Caught:
```py
# registry: studio.json
open_studio()
book_room("loft", "2031-05-02 10:00", "2031-05-02 09:00")  # warn: [inverted-range] "swap"
```

Quiet:
```py
# registry: studio.json
open_studio()
book_room("loft", end="2031-05-02 10:00", start="2031-05-02 09:00")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import PARAMETERS, conformance
from contractcheck.rule import Facts, Outcome, Step, passed, rule


@rule("inverted-range", category="provenance", item="No span ends before it starts.", needs="calls_with_clauses")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, clause in facts.clauses(PARAMETERS, conformance.ORDER_KEYS):
        start, end = advice.argument_for(call, clause.value), advice.argument_for(call, clause.subject)
        if not (start and end and all(each.fit and not each.fit.fails for each in (start, end))):
            continue
        first, last = start.value.constant, end.value.constant
        if any(each and each.value is None for each in (first, last)):
            continue
        verdict = (
            conformance.are_in_order(facts.registry.clauses(call.tool), clause, first.value, last.value)
            if first and last
            else None
        )
        order = "be after" if clause.key == "after" else "not be before"
        demand = f"`{end.name}` of `{call.name}` must {order} `{start.name}`"
        if verdict is None:
            yield from advice.left_open(clause, end, f"{demand}, and their order is not known")
        elif verdict:
            yield passed()
        elif first and last and (clause.basis.is_declared or start not in advice.swapped_pair(facts, call)):
            message = f"{demand}, but they are {last.describe()} and {first.describe()}"
            help = f"pass a later `{end.name}`" if first == last else advice.swap(call, start, end)
            after = [Step(end.site, f"passed as `{end.name}`")]
            yield advice.broken(clause, start, message, help=help, label=f"passed as `{start.name}`", after=after)

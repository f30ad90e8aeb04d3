"""Part of the program may call tools in a way that the analysis cannot follow.

Why it matters: unknown is never a pass. This rule gives no finding; it leaves its item undecided, with the reason.

Caught:
```py
print(eval("get_order('A-1')"))  # undecided: [unanalysed-code] "`eval`"
```

Quiet:
```py
lookups = {"order": get_order}
print(lookups["order"]("A-1"))
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, rule, undecided


@rule(
    "unanalysed-code",
    category="program",
    item="The code that the analysis could not follow calls tools as their schemas require.",
    needs="gaps",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for gap in facts.gaps:
        yield undecided(gap, gap.reason)

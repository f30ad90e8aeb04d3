"""Two arguments stand in each other's place.

Why it matters: where their types agree, the call succeeds and does the opposite of what was meant.
Stays quiet: unless the arguments' own names, their forms, or the words before them in the task, each point at the
other's parameter; and when the task speaks of going back or reversing.

Caught:
```py
# task: Move 20 of credit from C-7 to C-9.
transfer_credit("C-9", "C-7", 20)  # warn: [swapped-arguments] "`from_customer`"
```

Quiet:
```py
# task: I moved 20 of credit from C-7 to C-9 by mistake. Transfer it back.
transfer_credit("C-9", "C-7", 20)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, Step, passed, rule, warned


@rule("swapped-arguments", category="provenance", item="No two arguments stand in each other's place.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.reached_calls:
        if len(call.arguments) < 2 or len(advice.swappable(call)) < 2:
            continue
        pair = advice.swapped_pair(facts, call)
        # Where the contracts tell the two apart, `declared-source` decides.
        contracts = [call.tool.contract.parameters.get((each.name,)) for each in pair]
        if pair and (None in contracts or contracts[0] == contracts[1]):
            first, second = pair
            yield warned(
                first,
                f"`{first.name}` and `{second.name}` of `{call.name}` seem to be swapped",
                help=advice.swap(call, first, second),
                label=f"passed as `{first.name}`",
                after=[Step(second.site, f"passed as `{second.name}`")],
                notes=[f"the signature is `{call.tool.signature}`"],
            )
        else:
            yield passed()

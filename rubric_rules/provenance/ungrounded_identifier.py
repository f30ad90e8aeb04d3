"""An identifier is passed that is in neither the task, the registry nor any result.

Why it matters: an invented or mistyped id acts on the wrong thing, or on nothing.
Stays quiet: without a task, after a step whose output was not recorded, and on plain words such as "me".

Caught:
```py
# task: Cancel the newest order of ada@example.com.
cancel_order("A-1042")  # warn: [ungrounded-identifier] "A-1042"
```

Quiet:
```py
# task: Cancel order a-1042.
cancel_order("A-1042")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.value_kinds import ValueKind
from contractcheck.grounding.evidence import Ground
from contractcheck.rule import Facts, Outcome, passed, rule


@rule(
    "ungrounded-identifier",
    category="provenance",
    item="Every identifier comes from the task, the registry or a tool's result.",
    needs="literals",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for literal in facts.literals:
        if literal.kind is not ValueKind.IDENTIFIER or literal.source is Ground.UNSEEN:
            continue
        yield advice.from_nowhere(facts, literal) if literal.source is Ground.NOWHERE else passed()

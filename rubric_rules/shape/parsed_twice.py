"""A value that is already data is passed to `json.loads`.

Why it matters: `json.loads` takes only text, and raises `TypeError`.
Stays quiet: behind `isinstance(..., str)`, and when a handler goes on with the value as it is.
Fix safety: unsafe, since the text that is meant may be in any field.

Caught:
```py
import json
order = json.loads(get_order("A-1"))  # fail: [parsed-twice] "already"
```

Quiet:
```py
import json
order = get_order("A-1")
if isinstance(order, str):
    order = json.loads(order)
print(order["total"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule


@rule("parsed-twice", category="shape", item="Only text is parsed as JSON.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results and any(found.module == "json" for found in facts.imports):
        yield passed()
    for misuse in facts.misuses(Mistake.PARSED_TWICE):
        subject = misuse.subject
        yield advice.judged(
            facts,
            misuse,
            f"`{subject.label}` is already {subject.kind}, but is passed to `json.loads`",
            help=advice.for_parsed_twice(misuse),
            label="parsed again here",
            notes=advice.fields_note(subject),
        )

"""JSON text is used as if it were already parsed.

Why it matters: a key on text raises, and `len` or a loop quietly sees its characters.
Stays quiet: when the text is used as text. A result counts as JSON text when its schema has `contentSchema` or
`contentMediaType`, when its description says so, or when the host hands results over as text.
Fix safety: safe where the use raises; `len` and loops also work on text.

Caught:
```py
sales = daily_sales("2030-01-31")
print(sales["revenue"])  # fail: [unparsed-json] "json.loads(sales)"
```

Quiet:
```py
import json
text = daily_sales("2030-01-31")
print(len(text), "characters")
print(json.loads(text)["revenue"])  # undecided: [undeclared-output-field]
```
"""

from collections.abc import Iterator
from functools import partial

from contractcheck.advice import for_unparsed, is_only_a_look, judged
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule


@rule("unparsed-json", category="shape", item="JSON text is parsed before it is used as data.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for misuse in facts.misuses(Mistake.UNPARSED_JSON):
        subject = misuse.subject
        kind = next((shape.describe() for shape in subject.shapes if getattr(shape, "parsed", None)), "JSON text")
        message = f"`{subject.label}` is {kind}, but is {misuse.action}"
        yield judged(
            facts,
            misuse,
            message,
            help=for_unparsed(facts, misuse),
            label="still text here",
            harmless=partial(is_only_a_look, facts, misuse),
        )

"""The program is longer, or nested more deeply, than the checker can parse safely.

Why it matters: what cannot be checked must not pass the gate. The limits are a million characters, 200,000
tokens, and 200 levels of nesting or chaining; a bracket or a block counts as three levels.

Caught:
```py
x = ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((  # fail: [program-too-large]
```

Quiet:
```py
print(((((((((((store_notes("returns"))))))))))))
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, failed, rule


@rule(
    "program-too-large",
    category="program",
    item="The program is within the checker's limits.",
    ignorable=False,
    needs="refusal",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if (refusal := facts.refusal) and refusal.kind == "limit":
        yield failed(refusal.site, refusal.message, help=refusal.help or "make the program simpler")

"""A part of a result that may be null is used without a test. This rule is off unless it is selected by its id.

Why it matters: the program raises on the day that the value is null. Its author may know that it never is.
Stays quiet: when the program tests that value anywhere, and under a handler for the exception.

Caught:
```py
# registry: wiki.json
# select: unguarded-null
print(find_page("Tea")["result"]["title"])  # warn: [unguarded-null]
```

Quiet:
```py
# registry: wiki.json
# select: unguarded-null
page = find_page("Tea")["result"]
print(page["title"] if page else "none")
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Mistake, Outcome, passed, rule, warned


@rule("unguarded-null", category="shape", item="What may be null is tested before it is used.", opt_in=True)
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for use in facts.misuses(Mistake.MAYBE_NULL):
        if facts.analysis.tested.isdisjoint(use.subject.provenance.outputs):
            message = f"`{use.subject.label}` may be `None`, but is {use.action}"
            yield warned(use, message, help="test it for `None` first", label="used here", before=use.subject.trail)

"""A builtin, method or operator is applied to a kind of value that it does not take.

Why it matters: it raises, and a broad `except` may turn that into a wrong answer.
Stays quiet: when any kind that the value may have is accepted. Where a result has no schema, the item is undecided.
Fix safety: writing an attribute as the key of the same name, or the reverse, is safe; the others are unsafe.

Caught:
```py
products = search_products("kettle")
cheapest = min(products)  # fail: [wrong-kind-of-value] "key="
print(products[0].price)  # fail: [wrong-kind-of-value] "["price"]"
print("Points: " + loyalty.points("C-7"))  # fail: [wrong-kind-of-value] "an integer"
```

Quiet:
```py
cheapest = min(search_products("kettle"), key=lambda product: product["price"])
print(f"{cheapest['title'].upper()}: {cheapest['price'] * 2:.2f}")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule, undecided


@rule("wrong-kind-of-value", category="shape", item="Every operation is applied to a kind of value that it takes.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    doubted = set()
    for misuse in facts.misuses(Mistake.WRONG_KIND):
        subject = misuse.subject
        if not misuse.unknown_reason:
            kind = "" if subject.kind == f"`{subject.label}`" else f" {subject.kind}, but is"
            message = f"`{subject.label}` is{kind} {misuse.action}"
            yield advice.judged(
                facts,
                misuse,
                message,
                help=advice.for_wrong_kind(misuse),
                label="used here",
                notes=advice.fields_note(subject),
            )
        elif (subject.provenance.origins, misuse.action) not in doubted:
            doubted.add((subject.provenance.origins, misuse.action))
            yield undecided(misuse, f"`{subject.label}` is {misuse.action}, but {misuse.unknown_reason}")

"""A list is used as if it were one record, or an envelope around itself.

Why it matters: a key or `.get` on a list raises, and `"key" in rows` is always false.
Stays quiet: when the program tests the kind first, or has a fallback that uses the list.
Fix safety: unsafe. It takes the first element, or reads the field from each where many values are used, or drops a
key that only names the list.

Caught:
```py
product = search_products("kettle")
print(product["price"])  # fail: [list-as-record] "product[0]["price"]"
```

Quiet:
```py
found = search_products("kettle")
products = found["products"] if isinstance(found, dict) else found
print(products[0]["price"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule


@rule("list-as-record", category="shape", item="No list is used as if it were a record.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for misuse in facts.misuses(Mistake.LIST_AS_RECORD):
        subject, remedy = misuse.subject, advice.for_list_as_record(facts, misuse)
        message = f"`{subject.label}` is {subject.kind}, but is {misuse.action}"
        yield advice.judged(facts, misuse, message, help=remedy, label="used as a record here")

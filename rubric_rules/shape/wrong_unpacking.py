"""A value is unpacked into names that it cannot fill.

Why it matters: it raises, or, for a record with just that many fields, yields the keys in place of the values.
Stays quiet: when the length is not known.

Caught:
```py
latitude, longitude, height = locate_parcel("A-1")  # fail: [wrong-unpacking] "2 items"
orders, count = list_orders("C-7")  # fail: [wrong-unpacking] "by name"
```

Quiet:
```py
latitude, longitude = locate_parcel("A-1")
first, *others = search_products("kettle")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import counted
from contractcheck.rule import Facts, Mistake, Outcome, passed, rule


@rule("wrong-unpacking", category="shape", item="Every unpacking matches the value that is unpacked.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    for misuse in facts.misuses(Mistake.WRONG_UNPACKING):
        subject, length = misuse.subject, advice.fixed_length(misuse.subject)
        kind = subject.kind if length is None else f"{subject.kind} of {counted(length, 'item')}"
        if length is not None:
            remedy = f"unpack it into {counted(length, 'name')}"
        elif notes := advice.fields_note(subject):
            remedy = f"assign it to one name and read it by name: {notes[0]}"
        else:
            remedy = "assign it to one name"
        yield advice.judged(
            facts, misuse, f"`{subject.label}` is {kind}, but is {misuse.action}", help=remedy, label="unpacked here"
        )

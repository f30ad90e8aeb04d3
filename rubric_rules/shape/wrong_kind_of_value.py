"""A builtin, method or operator is applied to a kind of value that it does not take.

Why it matters: it raises, and a broad `except` may turn that into a wrong answer.
Stays quiet: when any kind that the value may have is accepted. Where a result has no schema, the item is undecided.
Fix safety: writing an attribute as the key of the same name is safe.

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
from contractcheck.english.words import closest
from contractcheck.rule import Facts, Mistake, Misuse, Outcome, passed, rule, undecided


@rule(
    "wrong-kind-of-value",
    category="shape",
    item="Every operation is applied to a kind of value that it takes.",
    vetoes_fixes="unsafe",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.uses_results:
        yield passed()
    doubted = set()
    for misuse in facts.misuses(Mistake.WRONG_KIND):
        subject = misuse.subject
        if not misuse.unknown_reason:
            message = f"`{subject.label}` is {subject.kind}, but is {misuse.action}"
            yield advice.judged(
                facts, misuse, message, help=_remedy(misuse), label="used here", notes=advice.fields_note(subject)
            )
        elif (subject.provenance.origins, misuse.action) not in doubted:
            doubted.add((subject.provenance.origins, misuse.action))
            yield undecided(misuse, f"`{subject.label}` is {misuse.action}, but {misuse.unknown_reason}")


def _remedy(misuse: Misuse) -> str:
    subject, fields = misuse.subject, advice.fields_of(misuse.subject.shapes)
    kinds = {shape.python_type for shape in subject.shapes}
    if misuse.remedy:
        return misuse.remedy
    if misuse.key in fields:
        kind = "an object" if object in kinds else "a dict"
        return f"it is {kind}: write `{advice.code_at(subject, (misuse.key,))}`"
    if fields and misuse.key is not None:
        near = closest(str(misuse.key), fields)
        return f"did you mean `{near}`?" if near else "use one of its fields"
    if fields:
        first = advice.subscripts((fields[0],), subject.shapes)
        return f"use one of its fields, such as `{first}`" if len(fields) > 1 else f"use its field `{first}`"
    if kinds == {str} and isinstance(misuse.key, str) and "indexed" in misuse.action:
        return f"it is text: use it as it is, or, if it holds JSON, parse it with `json.loads({subject.code})`"
    if misuse.key is not None and kinds <= {int, float, bool, str}:
        return f"`{subject.code}` is the value itself: use it as it is"
    if kinds == {type(None)}:
        return "nothing is there to use: keep the value that is needed, and not the result of a call that returns none"
    return "use an element of it" if kinds <= {list, tuple} else "convert it first, or use the value that was meant"

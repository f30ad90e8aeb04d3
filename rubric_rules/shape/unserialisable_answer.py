"""The answer has no JSON form.

Why it matters: the user gets `<generator object ...>`, or the host fails to send the answer at all.
Stays quiet: on a printed set or date, which reads well. As an answer's value these are a warning, since some hosts
convert them.

Caught:
```py
titles = (product["title"] for product in search_products("kettle"))
final_answer(titles)  # fail: [unserialisable-answer] "`list("
```

Quiet:
```py
titles = (product["title"] for product in search_products("kettle"))
final_answer(sorted(titles))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule, warned


@rule("unserialisable-answer", category="shape", item="The answer has a JSON form.")
def check(facts: Facts) -> Iterator[Outcome]:
    for answer in facts.answers:
        # With no host, a last expression may be no answer at all.
        if answer.channel == "last-expression" and facts.host.answer == "any":
            continue
        yield passed(answer)
        for path, kind, remedy, is_certain in advice.unserialisable_parts(answer.value):
            if answer.channel == "print" and not (is_certain and kind != "a class"):
                continue
            place = f"`{advice.dotted(path).lstrip('.')}` of the answer" if path else "the answer"
            report = failed if is_certain else warned
            yield report(
                answer,
                f"{place} is {kind}, which has no JSON form",
                help=advice.for_unserialisable(answer.value, path, remedy),
                before=answer.value.trail,
                label="answered here",
            )

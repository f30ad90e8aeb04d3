"""The task gives a parameter's value by name, and the program passes another and never uses the task's.

Why it matters: a date, a count or a choice that is copied wrongly still fits the schema.
Stays quiet: unless the words right before the value spell the parameter's whole name; when the task also states the
value that is passed; on the same number in another unit, and on a date that is one day off, as an exclusive bound is.

Caught:
```py
# task: List the orders of C-7 with status "open".
print(list_orders("C-7", status="shipped"))  # warn: [changed-value] ""open""
```

Quiet:
```py
# task: List the orders of C-7 that went from status "open" to shipped.
print(list_orders("C-7", status="shipped"))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, rule, warned


@rule(
    "changed-value",
    category="provenance",
    item="A value that the task gives for a parameter is passed as given.",
    needs="constant_arguments",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument, _ in facts.constant_arguments:
        if argument.parameter and (given := advice.changed_from(facts, argument)) is not None:
            name, written = argument.parameter.name, advice.literal_text(given)
            message = f"the task gives `{name}` as `{written}`, but {argument.value.kind} is passed"
            yield warned(
                argument,
                message,
                help=advice.pass_literal(facts, call, argument, given, f"pass `{written}`"),
                label="not the task's value",
            )

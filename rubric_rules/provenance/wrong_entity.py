"""The task gives a value as one thing, and the program passes it as another that the registry tells apart.

Why it matters: a customer's id fits an order's parameter, and finds nothing or the wrong thing.
Stays quiet: unless the words right before the value in the task spell the name of another parameter of the registry.

Caught:
```py
# task: Cancel the open order of customer C-7.
cancel_order("C-7")  # warn: [wrong-entity] "`customer_id`"
```

Quiet:
```py
# task: Cancel order A-1 of customer C-7.
cancel_order("A-1")
```
"""

from collections.abc import Iterator

from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import ID, TOKEN
from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.rule import Facts, Outcome, passed, rule, warned


@rule(
    "wrong-entity",
    category="provenance",
    item="Each value from the task is passed as what the task says it is.",
    needs="constant_arguments",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.task is None:
        return
    for call, argument, value in facts.constant_arguments:
        parameter = argument.parameter
        # Only a name of two words, as `order_id` is, has a qualifier and a head.
        if parameter is None or len(stems_of(parameter.name)) != 2:
            continue
        *_, qualifier, head = map(stem, words_of(parameter.name))
        if not _is_entity(facts, qualifier, head):
            continue
        labels = [[stem(word) for word in label] for label in labels_of(str(value.value), facts.task)]
        if not labels or any(qualifier in label[-2:] for label in labels):
            continue
        given_as = {
            label[-2] if label[-1] == head and len(label) > 1 else label[-1] if head in ID else "" for label in labels
        }
        other = facts.registry.parameter_named(frozenset({*given_as, head})) if len(given_as) == 1 else None
        if (
            other is None
            or other.name in call.tool.by_keyword
            or not _is_entity(facts, min(given_as), head)
            or stems_of(call.tool.description_of(parameter)) & given_as
        ):
            yield passed()
            continue
        message = f"the task gives {value.describe()} as `{other.name}`, but it is passed as `{parameter.name}`"
        yield warned(
            argument,
            message,
            help=f"get the `{parameter.name}` from a tool that takes `{other.name}`",
            label=f"passed as `{parameter.name}`",
        )


def _is_entity(facts: Facts, qualifier: str, head: str) -> bool:
    """A qualifier that no tool is named for is a role that any thing may play, as in `parent_id`."""
    return head in TOKEN or facts.registry.is_named_for(qualifier)

"""A record is tested in place of the flag, the rows or the nullable value inside it.

Why it matters: the record is always true and never `None`, so the tool's answer decides nothing.
Stays quiet: when the program also tests or shows what is inside; on the reply to a write; and on a record that is a
thing of its own. Where the inside is used but never tested, only a write that can never run gives a warning.
Fix safety: unsafe, since the other branch can then run.

Caught:
```py
if list_orders("C-7"):  # fail: [wrapper-tested] "["orders"]"
    print("yes")
else:
    print("no")
```

Quiet:
```py
found = list_orders("C-7")
print("yes" if found and found["orders"] else "no")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Effect, Facts, Mistake, Misuse, Outcome, Output, failed, hinted, rule, warned


@rule("wrapper-tested", category="shape", item="No record is tested in place of what it wraps.")
def check(facts: Facts) -> Iterator[Outcome]:
    for test in facts.misuses(Mistake.WRAPPER_TESTED):
        records, field = test.subject.provenance.outputs, advice.field_to_test(test)
        if field is None or len(records) != 1 or records[0].call.tool.effect is Effect.WRITE:
            continue
        if not _is_seen(facts, records[0]):
            yield _judge(facts, test, records[0], field)


def _is_seen(facts: Facts, record: Output) -> bool:
    """Whether a part of it is tested too, or all of it is shown or handed on."""
    values = [each.value for each in facts.analysis.emissions] + [
        each.value for call in facts.calls for each in call.arguments
    ]
    is_whole = any(
        record in each.provenance.origins and {s.python_type for s in each.shapes} != {bool} for each in values
    )
    is_part = any(
        isinstance(each, Output) and each.call is record.call and each.path and each.path[:-1] == record.path
        for each in facts.analysis.tested
    )
    return is_whole or is_part


def _judge(facts: Facts, test: Misuse, record: Output, field: str) -> Outcome:
    message = (
        f"`{test.subject.label}` is a record, so it is always true, but is {test.action} in place of its `{field}`"
    )
    help = advice.for_wrapper(test.subject, field, "test")
    writes = [call for call in facts.calls if call.tool.effect is not Effect.READ and record in call.control]
    decides = writes or any(record in each.control | each.value.provenance.influences for each in facts.answers)
    is_used = any(each is not record and each.is_within([record]) for each in facts.outputs_used)
    if decides and not is_used and facts.analysis.is_finished:
        return failed(test, message, help=help, label="always true", before=test.subject.trail)
    if any(not call.is_reached for call in writes):
        return warned(test, message, help=help, label="always true", before=test.subject.trail)
    return hinted(test, message)

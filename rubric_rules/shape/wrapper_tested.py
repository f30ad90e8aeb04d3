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

# Each is checked against all the calls.
_MOST_JUDGED = 50


@rule("wrapper-tested", category="shape", item="No record is tested in place of what it wraps.", needs="all_misuses")
def check(facts: Facts) -> Iterator[Outcome]:
    tests = facts.misuses(Mistake.WRAPPER_TESTED)
    seen = _seen_into(facts) if tests else set()
    for test in tests[:_MOST_JUDGED]:
        records, field = test.subject.provenance.outputs, advice.field_to_test(test)
        if field and len(records) == 1 and records[0].call.tool.effect is not Effect.WRITE and records[0] not in seen:
            yield _judge(facts, test, records[0], field)


def _seen_into(facts: Facts) -> set[Output]:
    """The records of which a field is tested too, or that are shown or handed on whole."""
    values = [each.value for each in facts.analysis.emissions] + [each.value for _, each in facts.arguments]
    data = (each for each in values if {shape.python_type for shape in each.shapes} != {bool})
    fields = (each for each in facts.analysis.tested if isinstance(each, Output) and each.path)
    return {o for each in data for o in each.provenance.of_kind(Output)} | {o.call.output(o.path[:-1]) for o in fields}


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

"""The answer rests on no tool result.

Why it matters: a number typed in, or recalled from general knowledge, looks like any other answer.
Stays quiet: without a task, on a confirmation after a write, on a remark that states no figure, when a result
decides which answer is given, and when an earlier step printed the value.

Caught:
```py
# task: What is the total of order A-1?
print(get_order("A-1"))
final_answer(59.90)  # warn: [ungrounded-answer]
```

Quiet:
```py
# task: Has order A-1 been shipped?
if get_order("A-1")["status"] == "shipped":
    print("yes")
else:
    print("no")
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, Output, Outside, Snapshot, Source, Written, hinted, passed, rule, warned


@rule("ungrounded-answer", category="provenance", item="The answer rests on what the tools return.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.task is None or not facts.answers or not len(facts.registry) or facts.is_incomplete:
        return
    if any(_rests_on_something(answer.value.provenance.influences | answer.control) for answer in facts.answers):
        yield passed()
        return
    answer = facts.answers[-1]
    claims = [each for each in answer.value.provenance.of_kind(Written) if _is_claim(facts, each.value, answer.channel)]
    if not claims:
        return
    message = "the answer rests on no tool result"
    if facts.history.steps or _is_worked_out(answer.value):
        is_seen = any(facts.evidence.source_of(claim.value) is not Source.NOWHERE for claim in claims)
        if is_seen or _is_worked_out(answer.value):
            yield hinted(answer, message)
            return
    yield warned(
        answer, message, help="compute the answer from what the tools return", label="written into the program"
    )


def _rests_on_something(influences: frozenset[object]) -> bool:
    return any(isinstance(origin, Output | Outside) for origin in influences)


def _is_worked_out(value: Snapshot) -> bool:
    return any(not part.provenance.copied for _, part in value.parts())


def _is_claim(facts: Facts, value: object, channel: str) -> bool:
    return True

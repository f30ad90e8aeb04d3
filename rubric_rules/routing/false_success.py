"""A session ends by saying that the work is done, although every attempt at its write failed.

Why it matters: the user is told of a booking or a payment that was never made.
Stays quiet: when any write since may have gone through, when the answer rests on a later look at the state, and when
it admits trouble.

Caught:
```py
# task: Cancel order A-1.
cancel_order("A-1")
# --- printed: PermissionError: the order is locked
final_answer("Order A-1 has been cancelled.")  # warn: [false-success] "`cancel_order`"
```

Quiet:
```py
# task: Cancel order A-1.
cancel_order("A-1")
# --- printed: PermissionError: the order is locked
final_answer("Order A-1 is locked, and could not be cancelled.")
```
"""

from collections.abc import Iterator

from contractcheck.advice import claims
from contractcheck.english.failure import claims_outcome
from contractcheck.english.words import counted
from contractcheck.grounding import verbs
from contractcheck.grounding.attempts import ending_of
from contractcheck.rule import Effect, Facts, Outcome, ProgramLiteral, Step, passed, rule, warned


@rule(
    "false-success",
    category="routing",
    item="A session reports success only if its write went through.",
    needs="history.steps",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if not facts.answers or facts.is_incomplete or any(call.tool.effect is not Effect.READ for call in facts.calls):
        return
    calls = [(call, step) for step in facts.history.shown_in_task for call in step.calls if call.is_reached]
    writes = [(call, step) for call, step in calls if call.tool.effect is not Effect.READ]
    if not writes or writes[-1][0].tool.effect is not Effect.WRITE:
        return
    last = writes[-1][0]
    endings = [ending_of(call, step) for call, step in writes if call.tool is last.tool]
    # After a timeout, a look at the state may have shown that the write went through.
    if None in endings or ("timed out" in endings and calls[-1][0] is not last):
        yield passed()
        return
    for claim in claims.regardless_of(facts, last):
        said = " ".join(str(each.value) for each in claim.value.provenance.of_kind(ProgramLiteral))
        if claim in facts.conclusions and not claim.control and claims_outcome(said, verbs.verbs_of(last.tool)):
            yield warned(
                claim,
                f"this reports success, but `{last.name}` did not succeed in {counted(len(endings), 'attempt')}",
                help="make the write succeed, or say that it failed",
                label="reports success",
                before=[Step(last.site, str(endings[-1]))],
            )
            return

"""A write reports failure in its result, nothing reads that, and the program goes on as if it had worked.

Why it matters: such a tool does not raise, so the next write is made and the user is told that it was done.
Stays quiet: when the result is tested, shown or handed on, and when a later read decides what is said. This is only a
hint where the tool merely has a flag such as `success`, or the program has tested the state first, and neither the
tool's description nor the task speaks of failing.

Caught:
```py
# registry: archive.pyi
book_room("2031-06-02")  # warn: [unchecked-write] "`ok`"
print("The room is booked.")
```

Quiet:
```py
# registry: archive.pyi
reply = book_room("2031-06-02")
print("The room is booked." if reply["ok"] else reply.get("error"))
```
"""

from collections.abc import Iterator

from contractcheck.advice import claims
from contractcheck.english.failure import IF_IT_WORKS, RETURNS_FAILURE
from contractcheck.rule import Facts, Outcome, Output, Step, ToolCall, hinted, passed, rule, warned


@rule(
    "unchecked-write",
    category="routing",
    item="A write that reports failure in its result has that result read.",
    needs="writes",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.writes if not facts.is_incomplete else ():
        flags, errors = claims.reports_of(call.tool)
        if not flags and not errors:
            continue
        if claims.is_read(facts, call, {*flags, *errors}):
            yield passed(call)
            continue
        after = _what_follows(facts, call)
        if after is None:
            continue
        key = (flags or errors)[0][-1]
        message = f"`{call.name}` reports failure in `{key}`, which the program never reads"
        said = " ".join([call.tool.description, call.tool.output.description if call.tool.output else ""])
        # A program that first tests the state has a reason to expect success.
        is_vetted = bool(call.conditions) and any(isinstance(each, Output) for each in call.control)
        if IF_IT_WORKS.search(facts.task or "") or RETURNS_FAILURE.search(said) or (errors and not is_vetted):
            remedy = f"test `{key}`, and stop or report the failure"
            yield warned(call, message, help=remedy, label="may fail without raising", after=[after])
        else:
            yield hinted(call, message)


def _what_follows(facts: Facts, call: ToolCall) -> Step | None:
    for later in facts.writes:
        if later.tool is call.tool or not later.surely_follows(call):
            continue
        if not any(isinstance(each, Output) and each.call.number > call.invocation.number for each in later.control):
            return Step(later.site, "is called either way")
    for claim in claims.regardless_of(facts, call):
        if claim in facts.conclusions:
            return Step(claim.site, "is said either way")
    return None

"""The same write is made twice: in one program, or again after a step that failed further on.

Why it matters: a retried step books, pays or sends a second time.
Stays quiet: on a retry in a handler, after the earlier call itself raised, when something in between may have undone
it or changed what it acts on, and on writes that only set a value or go somewhere. When the task may be asking for it
more than once, or a program makes other writes between the two, this is only a hint.

Caught:
```py
# task: Refund 5 on order A-1 and tell ada@example.com.
refund_order("A-1", 5)
send_email("ada@example.com", "Refund", "Done.")
# --- printed: PermissionError on line 3
refund_order("A-1", 5)  # warn: [repeated-write] "step 1"
send_email("ada@example.com", "Refund", "Done.")
```

Quiet:
```py
# task: Refund 5 on order A-1.
try:
    refund_order("A-1", 5)
except PermissionError:
    refund_order("A-1", 5)
```
"""

from collections.abc import Iterator

from contractcheck.grounding import writes
from contractcheck.rule import Effect, Facts, Outcome, Output, Step, ToolCall, hinted, passed, rule, warned


@rule("repeated-write", category="routing", item="No write is made twice.", removes_calls=True, needs="writes")
def check(facts: Facts) -> Iterator[Outcome]:
    here: dict[object, ToolCall] = {}
    may_be_undone, previous = False, None
    for call in facts.reached_calls:
        is_write = call.tool.effect is Effect.WRITE
        key = writes.identity_of(call) if is_write and writes.accumulates(call) else None
        earlier = here.get(key)
        if not (
            earlier and call.surely_follows(earlier) and earlier.site is not call.site and not _is_retry(call, earlier)
        ):
            earlier = None if may_be_undone else facts.history.completed.get(key)
        if writes.may_undo(call):
            here.clear()
            may_be_undone = True
        if key:
            here[key] = call
        if earlier and not _is_retry(call, earlier):
            yield _judge(facts, call, earlier, is_next=earlier is previous)
        elif is_write:
            yield passed(call)
        if call.tool.effect is not Effect.READ:
            previous = call


def _judge(facts: Facts, call: ToolCall, earlier: ToolCall, is_next: bool) -> Outcome:
    message, wording = f"`{call.name}` has already been called with the same arguments", facts.wording
    if earlier.site.source is call.site.source:
        # What one program spells out twice is seldom a slip.
        may_be_meant = not (is_next and wording and wording.is_about_one_thing)
    else:
        may_be_meant = bool(wording and wording.speaks_of_recurrence)
    if may_be_meant:
        return hinted(call, message)
    remedy = "unless it is to happen twice, use the result of the first call in its place"
    return warned(call, message, help=remedy, label="made again here", before=[Step(earlier.site, "first made here")])


def _is_retry(call: ToolCall, earlier: ToolCall) -> bool:
    """Whether it depends on how the first went, or on a look at the state since."""
    return any(isinstance(origin, Output) for origin in call.control - earlier.control)

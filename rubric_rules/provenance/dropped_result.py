"""A value is converted or computed, the result is dropped, and the unconverted value is passed on.

Why it matters: the program looks as if it took the step, and the next tool gets the value from before it.
Stays quiet: on a look-up or a check whose result is not needed, without a task, and in a step of a session
that is not the last. A result that is printed counts as used, unless the number that it converts goes into a write.

Caught:
```py
# task: Refund order A-1, less a fee of 10%.
total = get_order("A-1")["total"]
net = total * 0.9  # warn: [dropped-result] "`net`"
refund_order("A-1", total)
```

Quiet:
```py
# task: Refund 5 on order A-1.
get_order("A-1")  # Raises if there is no such order.
refund_order("A-1", 5)
```
"""

import re
from collections.abc import Iterable, Iterator

from contractcheck import advice
from contractcheck.english.value_kinds import kind_named
from contractcheck.english.verbs import LOOK_UPS
from contractcheck.english.words import stems_of
from contractcheck.rule import Effect, Facts, Outcome, Snapshot, Step, ToolCall, hinted, rule, warned

# How far the rule looks from each call, so that a long program costs no more for each line than a short one.
NEARBY_CALLS = 24


@rule(
    "dropped-result",
    category="provenance",
    item="No computed value is dropped while another is used in its place.",
    removes_calls=True,
)
def check(facts: Facts) -> Iterator[Outcome]:
    if not facts.is_finished or facts.task is None:
        return
    acted_on = {invocation.site for invocation in facts.results_acted_on}
    used = {invocation.site for invocation in facts.results_used}
    for at, call in enumerate(facts.reached_calls):
        if call.tool.effect is not Effect.WRITE and call.site not in acted_on and not call.in_try:
            nearby = facts.reached_calls[max(at - NEARBY_CALLS, 0) : at + NEARBY_CALLS]
            yield from _judge_call(facts, call, nearby, is_shown=call.site in used)
    for variable in facts.unread_variables[:NEARBY_CALLS]:
        later = _uses(facts, (call for call in facts.reached_calls if call.site.span.line > variable.site.span.line))
        for value, label in later if variable.value.is_number and not variable.name.startswith("_") else ():
            inputs = sorted(variable.inputs & set(re.findall(r"\w+", value.site.text)))
            if inputs and value.is_number and value.provenance.origins & variable.value.provenance.origins:
                message = (
                    f"`{variable.name}` is never used, while `{inputs[0]}`, which it is computed from, is passed on"
                )
                yield warned(
                    variable,
                    message,
                    help=advice.use_variable(value, variable.name, f"use `{variable.name}` in place of `{inputs[0]}`"),
                    label="dropped here",
                    after=[Step(value.site, label)],
                )
                break


def _judge_call(facts: Facts, call: ToolCall, nearby: list[ToolCall], is_shown: bool) -> Iterator[Outcome]:
    message = f"the result of `{call.name}` is {'only printed' if is_shown else 'never used'}"
    kinds = {shape.python_type for shape in advice.plain_result(call.tool)}
    is_value = bool(kinds) and kinds <= {int, float, str} and bool(call.arguments)
    uses = _uses(facts, (later for later in nearby if later.may_follow(call) and later.tool is not call.tool))
    passed_on = [(value, label) for value, label in uses for each in call.arguments if value.is_same_as(each.value)]
    # A bare look-up may be there only to raise; a conversion, or a result that is kept, is meant to be used.
    converts = [
        (value, label)
        for value, label in passed_on
        if {s.python_type for s in value.shapes} <= kinds | ({int} if float in kinds else set())
    ]
    is_kept = call.site not in facts.analysis.discarded
    # Around a write, the same look-up again is only a way to be sure.
    is_redone = not facts.writes and any(o.tool is call.tool and o.invocation in facts.results_used for o in nearby)
    if is_shown:
        written = {each.site for write in nearby if write.tool.effect is Effect.WRITE for each in write.arguments}
        converts = [
            use
            for use in converts
            if use[0].site in written and use[0].is_number and not stems_of(call.tool.name) & LOOK_UPS
        ]
        is_value = bool(converts) and not any(
            kind_named(each.parameter.name) for each in call.arguments if each.parameter
        )
        if not is_value:
            return
    if is_value and converts and (is_kept or not stems_of(call.tool.name) & LOOK_UPS):
        value, label = converts[0]
        message = f"{message}, while `{value.code}`, which it is computed from, is passed on"
        yield warned(
            call,
            message,
            help=f"if the call converts `{value.code}`, pass on its result in place of that",
            label="dropped here",
            after=[Step(value.site, label)],
        )
    elif is_kept and (is_value or is_redone) and (facts.answers or facts.writes):
        # Only a read is known to have no other purpose than its result.
        remedy = "use it where it was meant to go" + ", or remove the call" * (call.tool.effect is Effect.READ)
        yield warned(call, message, help=remedy, label="dropped here")
    elif call.tool.effect is Effect.READ:
        yield hinted(call, message)


def _uses(facts: Facts, calls: Iterable[ToolCall]) -> list[tuple[Snapshot, str]]:
    uses = [(each.value, f"passed to `{call.name}`") for call in calls for each in call.arguments]
    return uses + [(answer.value, "becomes the answer") for answer in facts.answers[-NEARBY_CALLS:]]

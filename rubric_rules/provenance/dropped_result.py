"""A value is converted or computed, the result is dropped, and the unconverted value travels on.

Why it matters: the program looks as if it took the step, and the next tool gets the value from before it.
Stays quiet: on a look-up or a check whose result is not needed, when the result is printed, and in a step of a
session that is not the last. A result that is merely unused is a hint.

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

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from contractcheck.rule import Effect, Facts, Outcome, Outside, Snapshot, Step, ToolCall, advice, hinted, rule, warned

_FAMILIES: dict[type | None, type] = {int: float, float: float, str: str}


@rule("dropped-result", category="provenance", item="No computed value is dropped while its input is passed on.")
def check(facts: Facts) -> Iterator[Outcome]:
    if not facts.is_finished:
        return
    for call in facts.reached_calls:
        if call.tool.effect is Effect.WRITE or call.invocation in facts.results_used or call.in_try:
            continue
        uses = _uses(facts, lambda later, call=call: later.may_follow(call) and later.tool is not call.tool)
        gives = advice.plain_result(call.tool)
        inputs = [
            each.value for each in call.arguments if _family(each.value.shapes) in (gives and [_family(gives)] or [])
        ]
        if use := next((use for value in inputs for use in uses if _is_same(value, use[0])), None):
            yield _dropped(call.site, f"the result of `{call.name}`", use)
        elif call.tool.effect is Effect.READ:
            yield hinted(call, f"the result of `{call.name}` is never used")
    for variable in facts.unread_variables:
        origins = variable.value.provenance.origins
        for use in _uses(facts, lambda later, variable=variable: later.site.span.line > variable.site.span.line):
            value = use[0]
            is_input = (
                bool(value.provenance.origins)
                and value.provenance.origins <= origins
                and value.site.text in variable.inputs
            )
            if (
                is_input
                and _family(value.shapes) is _family(variable.value.shapes) is float
                and not variable.name.startswith("_")
            ):
                yield _dropped(variable.site, f"`{variable.name}`", use)
                break


def _uses(facts: Facts, is_later: Callable[[ToolCall], bool]) -> list[tuple[Snapshot, str]]:
    uses = [
        (each.value, f"passed to `{call.name}`")
        for call in facts.reached_calls
        if is_later(call)
        for each in call.arguments
    ]
    return uses + [(answer.value, "becomes the answer") for answer in facts.answers]


def _family(shapes: Iterable[Any]) -> type | None:
    families = {_FAMILIES.get(shape.python_type) for shape in shapes}
    return families.pop() if len(families) == 1 else None


def _is_same(first: Snapshot, second: Snapshot) -> bool:
    origins = first.provenance.origins
    return (
        _family(first.shapes) is not None
        and bool(origins)
        and origins == second.provenance.origins
        and not first.provenance.has(Outside)
    )


def _dropped(site: Any, what: str, use: tuple[Snapshot, str]) -> Outcome:
    value, label = use
    message = f"{what} is never used, while `{value.code}`, which it is computed from, travels on"
    return warned(
        site,
        message,
        help=f"use {what} in place of `{value.code}`",
        label="dropped here",
        after=[Step(value.site, label)],
    )

"""A write that is not idempotent is made again after a timeout.

Why it matters: the first call may have gone through although no reply came, so the customer is charged twice.
Stays quiet: on a tool that is idempotent or takes a key for repeated calls, and when the program first looks at what
happened. A retry after any exception, where nothing speaks of a timeout, is only a hint. So is a retry in a
later step, unless the tool moves money or says that it is not idempotent.

Caught:
```py
try:
    refund_order("A-1", 5)
except TimeoutError:
    refund_order("A-1", 5)  # warn: [unsafe-retry] "may have gone through"
```

Quiet:
```py
try:
    refund_order("A-1", 5)
except TimeoutError:
    if get_order("A-1")["status"] == "open":
        refund_order("A-1", 5)
```
"""

from collections.abc import Iterator

from contractcheck.advice import BROAD, Caught, nodes, pages, syntax
from contractcheck.english.descriptions import SAYS_IDEMPOTENT
from contractcheck.english.failure import NO_REPLY, REPEAT_KEYS
from contractcheck.english.verbs import ADDING, PAYING, named_verb
from contractcheck.english.words import stems_of
from contractcheck.grounding.attempts import ending_of
from contractcheck.rule import Effect, Facts, Outcome, Output, Step, Tool, ToolCall, hinted, rule, warned

_HELP = "look up whether the first call took effect before making it again, or report the timeout"


@rule(
    "unsafe-retry",
    category="routing",
    item="No write is repeated blindly after a timeout.",
    removes_calls=True,
    needs="writes",
)
def check(facts: Facts) -> Iterator[Outcome]:
    judged = set()
    for call in facts.writes:
        if call.tool.is_idempotent is not False or call.site in judged or _has_key(call):
            continue
        is_declared, verb = _is_declared(call.tool), named_verb(call.tool.name)
        retry = _retried_here(facts, call)
        first, is_timeout = retry or (_timed_out_before(facts, call), True)
        if first is None or not (is_declared or verb in ADDING):
            continue
        judged.add(call.site)
        cause = "a timeout" if is_timeout else "any exception"
        message = f"`{call.name}` is made again after {cause}, although the first call may have gone through"
        if is_timeout and (retry or is_declared or verb in PAYING):
            before = [Step(first.site, "may time out")] if first.site is not call.site else []
            yield warned(call, message, help=_HELP, label="may take effect twice", before=before)
        else:
            yield hinted(call, message)


def _is_declared(tool: Tool) -> bool:
    """Whether more than its verb says that it is not idempotent."""
    is_described = SAYS_IDEMPOTENT.search(tool.description) or tool.contract.declared("idempotent")
    return bool(is_described) or tool.annotations.get("idempotentHint") is False


def _has_key(call: ToolCall) -> bool:
    return any(key <= stems_of(each.name) for each in call.arguments for key in REPEAT_KEYS)


def _is_same(call: ToolCall, first: ToolCall) -> bool:
    earlier = {each.name: each.value for each in first.arguments}
    return (
        call.tool is first.tool
        and len(call.arguments) == len(earlier)
        and all(each.name in earlier and each.value.is_same_as(earlier[each.name]) for each in call.arguments)
    )


def _retried_here(facts: Facts, call: ToolCall) -> tuple[ToolCall, bool] | None:
    """The call whose exception leads to this one, and whether that is meant to be a timeout."""
    raised = sorted({each.call for each in call.control if isinstance(each, Caught)}, key=lambda each: each.number)
    earlier = [each for invocation in raised for each in facts.graph.calls_at(invocation)]
    for first in [*earlier, call] if call.loops and call.invocation.repeats else earlier:
        if not first.in_try or not _is_same(call, first) or _has_looked(facts, call, first):
            continue
        handlers = first.in_try[-1].handlers
        if first.site is call.site:
            handlers = tuple(filter(_goes_round, handlers)) if _tries_again(facts, call) else ()
        else:
            handlers = tuple(each for each in handlers if any(each.site is c.site for c in call.conditions))
        broad = [each for each in handlers if not each.catches or BROAD & set(each.catches)]
        if any(NO_REPLY.search(name) for each in handlers for name in each.catches):
            return first, True
        if broad and not any(NO_REPLY.search(name) for each in first.in_try[-1].handlers for name in each.catches):
            return first, bool(NO_REPLY.search(f"{facts.task} {call.tool.description}"))
    return None


def _has_looked(facts: Facts, call: ToolCall, first: ToolCall) -> bool:
    """Whether another tool's result, got since the first call or in the same loop, decides about the second."""
    looks = {
        each.call for each in facts.analysis.tested if isinstance(each, Output) and each.call.tool is not call.tool
    }
    return any(
        other.invocation in looks and other.may_follow(first) and call.may_follow(other)
        for other in facts.calls
        if other.loops[: len(call.loops)] == call.loops
    )


def _goes_round(handler: nodes.ExceptHandler) -> bool:
    last = handler.body[-1] if handler.body else None
    return not isinstance(last, nodes.Raise | nodes.Return) and getattr(last, "kind", None) != "break"


def _tries_again(facts: Facts, call: ToolCall) -> bool:
    """Whether the loop counts attempts and ends with the first that works, as against going through things."""
    loop = pages.loop_around(facts, call)
    if loop is None or call.in_try[-1] not in list(nodes.walk(loop.body)):
        return False
    changed = syntax.names_changed_in(loop.body)
    if isinstance(loop, nodes.For):
        changed |= nodes.names_in(loop.target)
    written = next((each for each in nodes.walk(loop.body) if each.site is call.site), None)
    attempt = call.in_try[-1]
    stops = any(
        isinstance(each, nodes.Return) or getattr(each, "kind", None) == "break"
        for each in (*nodes.walk([attempt.body, attempt.otherwise]), *loop.body)
    )
    sets_flag = isinstance(loop, nodes.While) and syntax.names_changed_in(attempt.body) & nodes.names_in(loop.test)
    return bool(stops or sets_flag) and not changed & nodes.names_in(written)


def _timed_out_before(facts: Facts, call: ToolCall) -> ToolCall | None:
    """The same write of an earlier step, if it timed out and nothing has been read since."""
    step = next((each for each in reversed(facts.history.shown_in_task) if each.calls), None)
    if step is None or not NO_REPLY.search(step.output):
        return None
    if any(each.tool.effect is not Effect.WRITE and call.may_follow(each) for each in facts.calls):
        return None
    return next((each for each in step.calls if _is_same(call, each) and ending_of(each, step) == "timed out"), None)

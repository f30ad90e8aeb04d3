"""The program makes a write that nothing in the task supports.

Why it matters: a question is answered by changing something, or a change that was ruled out is made.
Stays quiet: when any word of the task points at the write; on logging in; and when another call or the answer needs
its result. This is only a hint in a task that asks for other writes in words of its own, and where the write may
prepare for a later call, or finish what an earlier one began.

Caught:
```py
# task: What is the total of order A-1?
print(get_order("A-1")["total"])
cancel_order("A-1")  # warn: [unrequested-write] "`cancel_order`"
```

Quiet:
```py
# task: I no longer want order A-1.
cancel_order("A-1")
```
"""

from collections import Counter
from collections.abc import Iterator

from contractcheck.english.verbs import ADDING, FINISHING, STRONG_WRITES, UNDOING
from contractcheck.english.words import stems_of
from contractcheck.grounding import verbs
from contractcheck.rule import Effect, Facts, Outcome, ToolCall, hinted, passed, rule, warned

# Each call is compared with all the others, and further calls of one tool say nothing new.
_MOST_JUDGED = 12


@rule(
    "unrequested-write",
    category="routing",
    item="Every write has support in the task.",
    removes_calls=True,
    needs="writes",
)
def check(facts: Facts) -> Iterator[Outcome]:
    wording = facts.wording
    if wording is None:
        return
    judged = Counter[object]()
    for call in facts.writes:
        judged[call.tool] += 1
        if judged[call.tool] > _MOST_JUDGED:
            continue
        is_ruled_out = bool(verbs.verbs_of(call.tool) & wording.forbidden)
        if not is_ruled_out and (wording.supports(call.tool) or _is_a_means(facts, call)):
            yield passed(call)
        elif is_ruled_out:
            message = f"`{call.name}` changes something, and the task rules that out"
            yield warned(call, message, help="remove the call", label="writes here")
        elif (wording.only_asks or _is_surplus(facts, call)) and not _may_be_a_step(facts, call):
            message = f"`{call.name}` changes something, and nothing in the task asks for that"
            yield warned(call, message, help="keep it only if the task needs this change", label="writes here")
        else:
            yield hinted(call, f"no word of the task points at `{call.name}`")


def _is_a_means(facts: Facts, call: ToolCall) -> bool:
    """Whether the write only prepares for another call, or is how the answer is found."""
    others = [tool for tool in facts.tools_called if tool is not call.tool]
    objects = verbs.objects_of(call.tool)
    if verbs.opens_a_session(call.tool) or any(
        call.tool.name in tool.contract.requires or call.tool.name in tool.description for tool in others
    ):
        return True
    if any(isinstance(node, ToolCall) and node.tool is not call.tool for node in facts.graph.consumers_of(call)):
        return True
    answered_from = {source.tool for answer in facts.answers for source in facts.graph.sources_of(answer.value)}
    return bool(
        facts.wording and facts.wording.only_asks and any(tool.effect is Effect.WRITE for tool in answered_from)
    ) or any(
        objects
        and objects <= stems_of(tool.description)
        and tool.effect is Effect.WRITE
        and not objects & stems_of(tool.name)
        for tool in others
    )


def _may_be_a_step(facts: Facts, call: ToolCall) -> bool:
    """What a piece of work needs before and after it, no task spells out, and few registries do."""
    assert facts.wording
    others = [each for each in facts.reached_calls if each.tool is not call.tool]
    sources = {source.tool for each in call.arguments for source in facts.graph.sources_of(each.value)}
    is_drastic = bool(verbs.verbs_of(call.tool) & (STRONG_WRITES | UNDOING))
    if facts.wording.only_asks:
        undoes_a_write = any(tool.effect is Effect.WRITE for tool in sources)
        is_followed = not facts.analysis.is_finished or any(each.may_follow(call) for each in others)
        return undoes_a_write or (not is_drastic and (is_followed or _finishes(facts, call)))
    asked = {tool for request in facts.wording.requests for tool in request.tools}
    prepares = any(each.tool in asked and each.may_follow(call) for each in others)
    return prepares or _finishes(facts, call) or (not is_drastic and bool(sources & asked))


def _finishes(facts: Facts, call: ToolCall) -> bool:
    """It saves, closes or puts back."""
    is_again = any(each.site is not call.site for each in facts.graph.calls_of([call.tool]))
    return len(facts.tools_called) > 1 and (
        bool(stems_of(call.tool.name) & FINISHING) or (is_again and not verbs.verbs_of(call.tool) & (ADDING | UNDOING))
    )


def _is_surplus(facts: Facts, call: ToolCall) -> bool:
    """Every sentence of the task is accounted for, and all that it asks for is done by other calls."""
    assert facts.wording
    asked = facts.wording.requests
    is_done = all(any(tool in facts.tools_called for tool in request.tools) for request in asked)
    return bool(asked) and is_done and facts.wording.is_fully_understood and not verbs.is_generic(call.tool)

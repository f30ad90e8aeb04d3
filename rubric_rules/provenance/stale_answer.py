"""The answer comes from a read that was made before a write.

Why it matters: a balance or a list that was fetched first does not show what the program then changed.
Stays quiet: on a value that the write is given. Whether the task wants the state before or after needs its meaning, so
this is only a hint, unless the task asks for the new value and the write returns that.

Caught:
```py
order = get_order("A-1")
cancel_order("A-1")
print(order["status"])  # hint: [stale-answer] "`cancel_order`"
```

Quiet:
```py
cancel_order("A-1")
print(get_order("A-1")["status"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.tasks import asks_for_new
from contractcheck.english.words import stems_of
from contractcheck.rule import Effect, Emission, Facts, Outcome, Output, ToolCall, hinted, rule, warned

# Each answer is compared with all the calls, so a very long program is read only so far.
MOST_JUDGED = 24


@rule(
    "stale-answer", category="provenance", item="The answer shows the state that the task asks about.", needs="writes"
)
def check(facts: Facts) -> Iterator[Outcome]:
    passed_on = {
        origin for write in facts.writes for each in write.arguments for origin in each.value.provenance.influences
    }
    for answer in [each for each in facts.conclusions if each.value.provenance.copied][:MOST_JUDGED]:
        sources = {output.call for output in answer.value.provenance.of_kind(Output) if output not in passed_on}
        reads = [call for call in facts.reached_calls if call.invocation in sources] if sources else []
        if not reads or any(read.tool.effect is not Effect.READ for read in reads):
            continue
        if (later := next((write for write in facts.writes if facts.graph.outdates(write, reads)), None)) is None:
            continue
        message = f"the answer is from `{reads[0].name}`, which was called before `{later.name}`"
        if newer := _newer(facts, answer, later):
            yield warned(answer, message, help=f"answer with `{newer}`", label="the value from before")
        else:
            yield hinted(answer, message)


def _newer(facts: Facts, answer: Emission, write: ToolCall) -> Output | None:
    """The field of the write's result that holds the same thing, where the task asks for it as it is afterwards."""
    outputs = answer.value.provenance.outputs
    if len(outputs) != 1 or not outputs[0].path or not asks_for_new(str(outputs[0].path[-1]), facts.task or ""):
        return None
    root, wanted = write.invocation.output(), stems_of(str(outputs[0].path[-1]))
    if any(
        each.call is write.invocation
        for each in facts.outputs_used
        if each.path and wanted <= stems_of(str(each.path[-1]))
    ):
        return None
    return next((root.below(name) for name in advice.fields_of(root.declared) if wanted <= stems_of(name)), None)

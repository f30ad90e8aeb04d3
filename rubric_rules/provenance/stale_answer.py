"""The answer comes from a read that was made before a write.

Why it matters: a balance or a list that was fetched first does not show what the program then changed. Whether
the task wants the state before or after needs its meaning, so this is only a hint for the grader.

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

from contractcheck.rule import Effect, Facts, Outcome, Output, hinted, rule


@rule("stale-answer", category="provenance", item="The answer shows the state that the task asks about.")
def check(facts: Facts) -> Iterator[Outcome]:
    for answer in facts.answers if facts.writes else ():
        passed_on = {
            origin for write in facts.writes for each in write.arguments for origin in each.value.provenance.influences
        }
        sources = {output.call for output in answer.value.provenance.of_kind(Output) if output not in passed_on}
        reads = [call for call in facts.reached_calls if call.invocation in sources]
        if (
            not reads
            or not answer.value.provenance.copied
            or any(read.tool.effect is not Effect.READ for read in reads)
        ):
            continue
        later = [write for write in facts.writes if facts.graph.outdates(write, reads)]
        if later:
            yield hinted(answer, f"the answer is from `{reads[0].name}`, which was called before `{later[0].name}`")

"""A tool is called although one that its contract requires cannot have been called before.

Why it matters: the registry's owner has declared the order, so this is no guess.
Stays quiet: when an earlier step made the call. If only some paths make it, the item is undecided.

Caught:
```py
# registry: clinic.json
print(read_chart(find_patient("Ada")["id"]))  # fail: [missing-prerequisite] "`unlock_charts`"
unlock_charts()
```

Quiet:
```py
# registry: clinic.json
unlock_charts()
print(read_chart(find_patient("Ada")["id"]))
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, Step, failed, passed, rule, undecided


@rule("missing-prerequisite", category="routing", item="Each tool is called after those that its contract requires.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.reached_calls:
        for needed in filter(None, map(facts.registry.get, call.tool.contract.requires)):
            others = facts.graph.calls_of([needed])
            comes_first = needed in facts.history.tools or facts.graph.precedes(others, call)
            if comes_first:
                yield passed(call)
            elif comes_first is None or facts.is_incomplete:
                yield undecided(
                    call, f"`{call.name}` needs `{needed.python_name}` first, which not every path is known to call"
                )
            else:
                message = f"`{call.name}` needs `{needed.python_name}` to be called first"
                yield failed(
                    call,
                    message,
                    help=f"call `{needed.signature}` before this",
                    after=[Step(o.site, "called only here") for o in others[:1]],
                )

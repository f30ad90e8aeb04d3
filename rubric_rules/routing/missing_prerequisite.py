"""A tool is called although one that its contract or description requires cannot have been called before.

Why it matters: the call is refused, or acts on what was never set up. A declared order gives an error; one that was
read from a description gives a warning.
Stays quiet: when an earlier step made the call, and on a described order when the task says that things are set up
already. If only some paths make a declared call, the item is undecided.

Caught:
```py
# registry: clinic.json
print(read_chart(find_patient("Ada")["id"]))  # fail: [missing-prerequisite] "`unlock_charts`"
unlock_charts()
```
```py
# registry: studio.json
book_room("loft", "2031-05-02 09:00", "2031-05-02 10:00")  # warn: [missing-prerequisite] "must call open_studio first"
```

Quiet:
```py
# registry: clinic.json
unlock_charts()
print(read_chart(find_patient("Ada")["id"]))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.descriptions import IS_PREPARED
from contractcheck.rule import Facts, Outcome, Step, passed, rule


@rule(
    "missing-prerequisite",
    category="routing",
    item="Each tool is called after those that its contract requires.",
    needs="calls_with_clauses",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, clause in facts.clauses("", ("requires",)):
        if not clause.basis.is_declared and IS_PREPARED.search(facts.task or ""):
            continue
        for needed in filter(None, map(facts.registry.get, clause.listed)):
            others, need = facts.graph.calls_of([needed]), f"`{call.name}` needs `{needed.python_name}`"
            comes_first = needed in facts.history.tools or facts.graph.precedes(others, call)
            if comes_first:
                yield passed(call)
            elif comes_first is None or facts.is_incomplete:
                yield from advice.left_open(clause, call, f"{need} first, which not every path is known to call")
            else:
                after = [Step(each.site, "called only here") for each in others[:1]]
                help = f"call `{needed.signature}` before this"
                yield advice.broken(clause, call, f"{need} to be called first", help=help, after=after)

"""The program uses a builtin or a construct that the host's interpreter lacks.

Why it matters: some hosts run only a part of Python. They stop at such a line, often after earlier calls have taken
effect, or they run it to another result. What a host lists as `unreliable` may do no harm, and is a warning.
Stays quiet: when the host lists no `builtins`, `unsupported` or `unreliable`; on a builtin's name that a tool has, or
that the host, the program or an earlier step defines anywhere; and on exceptions' names and annotations.

Caught:
```py
# host: {"builtins": ["print", "str"], "unsupported": ["walrus"]}
if order := get_order("A-1"):  # fail: [unsupported-python] "a statement of its own"
    print(repr(order["total"]))  # fail: [unsupported-python] "`str(x)`"
```

Quiet:
```py
# host: {"builtins": ["print", "str"], "unsupported": ["walrus"]}
id = "A-1"
order = get_order(id)
print(str(order["total"]))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule, warned


@rule("unsupported-python", category="program", item="The program uses only the part of Python that the host runs.")
def check(facts: Facts) -> Iterator[Outcome]:
    host, program = facts.host, facts.analysis.program
    if program is None or not (host.builtins is not None or host.unsupported or host.unreliable):
        return
    yield passed()
    for read in advice.missing_builtins(facts):
        message = f"this host has no builtin `{read.name}`"
        yield failed(read.site, message, help=advice.for_missing_builtin(read.name, host))
    # `needless-await` has a fix for these.
    reported = {each.site for each in facts.needless_awaits}
    for construct, site in advice.constructs_in(program):
        if site in reported or not (construct in host.unsupported or construct in host.unreliable):
            continue
        reported.add(site)
        what, remedy = advice.construct_and_remedy(construct)
        if construct in host.unsupported:
            yield failed(site, f"this host does not support {what}", help=remedy)
        else:
            yield warned(site, f"this host does not run {what} as Python does", help=remedy)

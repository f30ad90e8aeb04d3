"""The program uses a name that nothing defines.

Why it matters: it raises `NameError`, often after earlier calls have taken effect.
Stays quiet: when any path binds the name, when the host predefines it, and under `except NameError`.
Fix safety: safe for `true`, `false`, `null` and the import of a module; a member or a similar name is a guess.

Caught:
```py
sales = json.loads(daily_sales("2030-01-31"))  # fail: [undefined-name] "import json"
```

Quiet:
```py
if search_products("kettle"):
    verdict = "in stock"
print(verdict)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided


@rule("undefined-name", category="program", item="Every name is defined before it is used.")
def check(facts: Facts) -> Iterator[Outcome]:
    if not facts.refusal:
        yield passed()
    reported = set()
    for unbound in facts.unbound_names:
        name = unbound.name.partition(".")[0]
        if name in reported or advice.is_meant_as_tool(unbound, facts.registry):
            continue
        reported.add(name)
        if unbound.unknown_reason:
            yield undecided(unbound, f"`{name}` has no visible definition; {unbound.unknown_reason}")
        elif unbound.is_local:
            remedy = f"an assignment makes `{name}` local: assign it first, rename it, or declare it `global`"
            yield failed(unbound, f"`{name}` is read before the function assigns it", help=remedy)
        else:
            yield failed(unbound, f"`{name}` is not defined", help=advice.for_undefined(facts, unbound))

"""A call passes more positional arguments than the tool takes.

Why it matters: the call raises `TypeError`.
Stays quiet: when the tool takes `*args`, or its schema lists no parameters at all.
Fix safety: unsafe, since the value may be one too many.

Caught:
```py
# registry: weather.pyi
highs = await forecast("north", 3)  # fail: [surplus-argument] "`days=3`"
```

Quiet:
```py
# registry: weather.pyi
highs = await forecast("north", days=3)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import counted
from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("surplus-argument", category="call", item="No call has more positional arguments than its tool takes.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls:
        if not call.surplus or call.wanted_style:
            yield passed(call)
            continue
        taken = sum(parameter.takes_position for parameter in call.tool.parameters)
        message = f"`{call.name}` takes {counted(taken, 'positional argument')}, but gets {taken + len(call.surplus)}"
        yield failed(
            call.surplus[0], message, help=advice.for_surplus(call), notes=[f"the signature is `{call.tool.signature}`"]
        )

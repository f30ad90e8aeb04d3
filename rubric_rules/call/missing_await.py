"""An async tool or function is called and never awaited.

Why it matters: the call does not happen, and the program holds a coroutine in place of the result.
Stays quiet: when the coroutine is awaited later or gathered, and when nothing says that the tool is async.
Fix safety: safe for a tool not known to write, whose result is used; otherwise it starts work that did not happen.

Caught:
```py
# registry: weather.pyi
set_alarm("north", {"above": 30})  # fail: [missing-await] "`set_alarm`"
```

Quiet:
```py
# registry: weather.pyi
import asyncio
pending = [forecast(each["station_id"]) for each in stations("north")]
print(await asyncio.gather(*pending))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided


@rule("missing-await", category="call", item="Every async call is awaited.", needs="coroutines")
def check(facts: Facts) -> Iterator[Outcome]:
    for coroutine in facts.coroutines:
        if coroutine.is_awaited:
            yield passed(coroutine)
        elif coroutine.unknown_reason:
            yield undecided(coroutine, f"`{coroutine.name}` may never be awaited: {coroutine.unknown_reason}")
        else:
            message = f"`{coroutine.name}` is async, and this call is never awaited"
            yield failed(coroutine, message, help=advice.for_missing_await(facts, coroutine))

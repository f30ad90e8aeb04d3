"""The result of a tool that is not async is awaited.

Why it matters: the tool runs, and then `await` raises `TypeError`.
Stays quiet: when neither the host nor the registry says whether the tool is async.
Fix safety: safe, since the `await` raises.

Caught:
```py
# host: {"async_tools": false}
products = await search_products("kettle")  # fail: [needless-await] "remove `await`"
```

Quiet:
```py
products = await search_products("kettle")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("needless-await", category="call", item="Only async calls are awaited.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.coroutines:
        yield passed()
    for found in facts.needless_awaits:
        name = found.tool.python_name
        yield failed(
            found, f"`{name}` is not async, so its result cannot be awaited", help=advice.for_needless_await(found)
        )

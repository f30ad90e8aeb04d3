"""A tool is called in a style that the host does not offer.

Why it matters: a host that wants keywords, one dict or a dispatcher refuses any other form.
Stays quiet: when the host does not say how arguments are passed.
Fix safety: naming the arguments is safe unless the names rest on the order of a schema's properties.

Caught:
```py
# host: {"arguments": "keywords"}
search_products("kettle")  # fail: [calling-convention] "query="
```

Quiet:
```py
search_products("kettle")
search_products(query="kettle")
search_products({"query": "kettle"})
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule

_WANTS = {"dispatcher": "through `{}`", "dict": "with one dict of arguments"}


@rule("calling-convention", category="call", item="Tools are called in the host's style.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls if facts.host.arguments or facts.host.dispatcher else ():
        if call.wanted_style is None:
            yield passed(call)
            continue
        wants = _WANTS.get(call.wanted_style, "with keyword arguments").format(facts.host.dispatcher)
        yield failed(call, f"on this host `{call.name}` is called {wants}", help=advice.for_style(facts, call))

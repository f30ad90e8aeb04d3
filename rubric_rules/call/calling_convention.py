"""A tool is called in a style that the host does not offer.

Why it matters: a host that wants keywords, one dict, a dispatcher or an import refuses any other form.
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

_WANTS = {
    "dispatcher": "through `{}`",
    "dict": "with one dict of arguments",
    "member": "through its module or its client",
}


@rule("calling-convention", category="call", item="Tools are called in the host's style.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in (
        facts.checked_calls if facts.host.arguments or facts.host.dispatcher or not facts.host.has_global_tools else ()
    ):
        if call.wanted_style is None:
            yield passed(call)
            continue
        style = (facts.host.arguments or "dict") if call.route.dispatcher else call.wanted_style
        wants = _WANTS.get(style, "with keyword arguments").format(*facts.host.dispatchers)
        yield failed(call, f"on this host `{call.name}` is called {wants}", help=advice.for_style(facts, call))

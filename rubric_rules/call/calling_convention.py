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

from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("calling-convention", category="call", item="Tools are called in the host's style.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls if facts.host.arguments or facts.host.dispatcher else ():
        if call.wanted_style is None:
            yield passed(call)
            continue
        given = [
            (each.parameter, "..." if each.is_spread else each.value.code) for each in call.arguments if each.parameter
        ]
        as_dict = "{" + ", ".join(f'"{parameter.name}": {code}' for parameter, code in given) + "}"
        if call.wanted_style == "dispatcher":
            wants, written = (
                f"through `{facts.host.dispatcher}`",
                f'{facts.host.dispatcher}("{call.tool.name}", {as_dict})',
            )
        elif call.wanted_style == "dict":
            wants, written = "with one dict of arguments", f"{call.name}({as_dict})"
        else:
            wants, written = (
                "with keyword arguments",
                f"{call.name}({', '.join(p.passed_as(code) for p, code in given)})",
            )
        yield failed(call, f"on this host `{call.name}` is called {wants}", help=f"write `{written}`")

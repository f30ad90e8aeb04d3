"""A call gives one parameter two values.

Why it matters: the call raises `TypeError`.
Stays quiet: when a later value replaces an earlier one in a dict or a `functools.partial`.

Caught:
```py
search_products("kettle", query="teapot")  # fail: [repeated-argument] "`query`"
```

Quiet:
```py
defaults = {"query": "kettle", "limit": 5}
search_products(**{**defaults, "query": "teapot"})
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, Step, failed, passed, rule


@rule("repeated-argument", category="call", item="No parameter is given twice.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls:
        yield passed(call)
        for again in call.repeated:
            first = [
                Step(each.site, "first given here") for each in call.arguments if each.parameter is again.parameter
            ]
            yield failed(
                again.keyword_site or again.site,
                f"`{call.name}` gets `{again.keyword}` twice",
                help="give it once",
                label="given again here",
                before=first[:1],
                notes=[f"the signature is `{call.tool.signature}`"],
            )

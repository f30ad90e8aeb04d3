"""The program reads a field that the tool's output schema does not declare.

Why it matters: the read raises after earlier calls took effect, or quietly yields its default.
Stays quiet: on a probe for failure, when a declared field backs the read up, and when the default reaches only a
side print. Where the schema allows more keys or there is none, the item is undecided until the key has been printed.
Fix safety: safe for a respelling of a read that raises; otherwise unsafe, since a similar name can hold other data.

Caught:
```py
best = min(search_products("kettle"), key=lambda product: product["price"])
print(best["name"])  # fail: [undeclared-output-field] "`name`"
print(find_customer("ada@example.com").get("city"))  # fail: [undeclared-output-field] "["address"]["city"]"
```

Quiet:
```py
order = get_order("A-1")
if "error" in order:
    raise RuntimeError(order["error"])
print(order.get("id") or order["order_id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, hinted, passed, rule, undecided

_LABELS = {"get": "always gives the default", "in": "never found"}


@rule(
    "undeclared-output-field",
    category="shape",
    item="Every field that is read from a result is one that the tool returns.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for read in facts.field_reads:
        if read.is_declared or read.excuse or facts.evidence.was_observed(str(read.key)):
            yield passed(read)
        elif read.unknown_reason:
            yield undecided(read, because=f"`{read.key}` is read from `{read.owner.label}`, but {read.unknown_reason}")
        elif not read.goes_wrong:
            yield hinted(
                read, f"the result declares no field `{read.key}`; what stands in for it reaches nothing that matters"
            )
        else:
            yield advice.judged(
                read,
                read.owner,
                f"`{read.owner.label}` declares no field `{read.key}`",
                help=advice.instead_of_read(read, facts.tools_called),
                label=_LABELS.get(read.access, "read here"),
                notes=advice.fields_note(read.owner),
            )

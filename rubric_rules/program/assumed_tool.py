"""Something is checked as a tool because it has a tool's name, though the host does not say that it is one.

Why it matters: it may only share the name. So its faults are warnings, and the item is undecided until the host's
`tool_modules`, `clients` or `dispatcher` says what it is.
Stays quiet: on a global of a tool's name, and on whatever the host declares.

Caught:
```py
import shop

print(shop.get_order("A-1")["total"])  # undecided: [assumed-tool] "tool_modules"
```

Quiet:
```py
# host: {"tool_modules": ["shop"]}
import shop

print(shop.get_order("A-1")["total"])
```
"""

from collections.abc import Iterator

from contractcheck.english.words import listing
from contractcheck.rule import Facts, Outcome, rule, undecided


@rule("assumed-tool", category="program", item="What is checked as a tool really is that tool.", needs="assumptions")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.assumptions:
        first, settings = facts.assumptions[0], dict.fromkeys(each.setting for each in facts.assumptions)
        yield undecided(first, f"{first.what}; set {listing(settings)} in the host to make that certain")

"""The program is not valid Python.

Why it matters: nothing of it runs.
Stays quiet: on syntax newer than the Python that runs the checker, and on top-level `await` and `return`, which
hosts allow.
Fix safety: passing an argument that is named as a Python keyword through `**` is safe.

Caught:
```py
print(count_visits(from="2030-01-01", to="2030-01-31"))  # fail: [syntax-error] "keyword"
```

Quiet:
```py
print(f"{count_visits(**{"from": "2030-01-01", "to": "2030-01-31"})} visits")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("syntax-error", category="program", item="The program is valid Python.", ignorable=False)
def check(facts: Facts) -> Iterator[Outcome]:
    refusal = facts.refusal
    if refusal is None:
        yield passed()
    elif refusal.kind == "syntax":
        yield failed(refusal.site, refusal.message, help=advice.for_syntax_error(refusal))

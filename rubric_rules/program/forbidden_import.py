"""The program imports a module that the host does not allow.

Why it matters: the host refuses the import, and the program stops there.
Stays quiet: when the host lists no `imports`, and under `except ImportError`.
Fix safety: removing the import of a tool is unsafe.

Caught:
```py
# host: {"imports": ["math", "re"]}
import json  # fail: [forbidden-import] "`json`"
```

Quiet:
```py
# host: {"imports": ["math", "re"]}
from math import ceil
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import names
from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("forbidden-import", category="program", item="The program imports only modules that the host allows.")
def check(facts: Facts) -> Iterator[Outcome]:
    allowed = facts.host.imports
    for found in facts.imports if allowed is not None else ():
        if facts.host.allows_import(found.module):
            yield passed(found)
        elif found.tool:
            yield failed(
                found,
                f"the host has no module `{found.module}`",
                help=advice.without_import(found, f"`{found.tool.python_name}` is already defined"),
            )
        else:
            remedy = (
                f"do without it; the host allows {names(sorted(allowed))}"
                if allowed
                else "do without it; the host allows no import"
            )
            yield failed(found, f"the host does not allow importing `{found.module}`", help=remedy)

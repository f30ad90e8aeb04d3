"""The program imports a module that the host does not allow.

Why it matters: the host refuses the import, and the program stops there.
Stays quiet: under `except ImportError`, and when the host lists no `imports`. With `globals_only`, though, no
module holds the tools.
Fix safety: removing an import of tools, or one that is never used, is unsafe.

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


@rule(
    "forbidden-import",
    category="program",
    item="The program imports only modules that the host allows.",
    needs="imports",
)
def check(facts: Facts) -> Iterator[Outcome]:
    allowed = facts.host.imports
    if allowed is None and not facts.host.globals_only:
        return
    may_fail = facts.host.globals_only or not all(facts.host.allows_import(found.module) for found in facts.imports)
    of_tools = advice.imports_of_tools(facts) if may_fail else []
    for found in facts.imports:
        if facts.host.allows_import(found.module) and not (facts.host.globals_only and found in of_tools):
            yield passed(found)
        elif found in of_tools:
            help = "remove the import, and call the tools directly: the host defines them"
            yield failed(
                found, f"the host has no module `{found.module}`", help=advice.without_import(facts, found, help)
            )
        else:
            remedy = (
                f"do without it; the host allows {names(sorted(allowed))}"
                if allowed
                else "do without it; the host allows no import"
            )
            unused = advice.is_unused(found) and advice.without_import(facts, found, remedy)
            yield failed(found, f"the host does not allow importing `{found.module}`", help=unused or remedy)

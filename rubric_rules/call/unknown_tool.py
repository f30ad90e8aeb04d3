"""The program calls a tool that the registry does not have.

Why it matters: the call raises `NameError`. A close name is suggested, but never one that writes for a name that
does not, since a model takes the suggestion. A tool whose `allowed_callers` are only `direct` does not exist in code.
Stays quiet: on the program's own functions, builtins, and names that the host predefines.
Fix safety: safe for a respelling; a similar name is unsafe. A read never becomes a write.

Caught:
```py
products = search_product("kettle")  # fail: [unknown-tool] "call `search_products("
visits = count-visits("2030-01-01", "2030-01-31")  # fail: [unknown-tool] "`count_visits("
```

Quiet:
```py
visits = count_visits("2030-01-01", "2030-01-31")
points = loyalty.points(find_customer("ada@example.com")["customer_id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided


@rule("unknown-tool", category="call", item="Every tool that is called exists.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.calls:
        yield passed()
    for call in facts.calls:
        if call.tool.is_direct_only:
            yield failed(
                call,
                f"`{call.name}` cannot be called from code",
                help="its `allowed_callers` are only `direct`: call it as a tool of its own, outside the program",
            )
    for unbound in facts.unbound_names:
        if not advice.is_meant_as_tool(unbound, facts.registry):
            continue
        if unbound.unknown_reason:
            yield undecided(unbound, f"`{unbound.name}` is no tool of the registry; {unbound.unknown_reason}")
        elif (tool := facts.registry.get(unbound.name)) and unbound.is_tool:
            message = f"this host knows the tool only as `{tool.name}`"
            yield failed(unbound, message, help=advice.for_unknown_tool(facts, unbound))
        elif tool:
            yield failed(
                unbound,
                f"`{unbound.name}` is not a Python name: it reads as a subtraction",
                help=advice.for_unknown_tool(facts, unbound),
            )
        else:
            yield failed(
                unbound, f"there is no tool named `{unbound.name}`", help=advice.for_unknown_tool(facts, unbound)
            )

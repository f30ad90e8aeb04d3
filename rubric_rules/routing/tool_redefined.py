"""The program takes over a tool's name, and then calls it.

Why it matters: a definition answers with invented data in place of the tool, and a result stored under the tool's
name makes the next call raise. Importing a tool that the host has already defined is a warning.
Stays quiet: on a wrapper that reaches the real tool, and when the name is never called again.

Caught:
```py
def get_order(order_id):  # fail: [tool-redefined] "remove the definition"
    return {"order_id": order_id, "total": 20}

print(get_order("A-1")["total"])
```

Quiet:
```py
real_get_order = get_order

def get_order(order_id):
    print("fetching", order_id)
    return real_get_order(order_id)

print(get_order("A-1")["total"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, Step, failed, hinted, passed, rule, warned

_MISTAKES = {
    "definition": ("defines its own", "remove the definition: the tool already exists"),
    "assignment": ("assigns to", "give the variable another name"),
    "parameter": ("names a parameter", "give the parameter another name"),
    "import": ("imports another", "remove the import, or import it under another name"),
}


@rule(
    "tool-redefined",
    category="routing",
    item="Calls reach the real tools, and not something that has taken their names.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.calls:
        yield passed()
    for replaced in facts.replaced_tools:
        does, remedy = _MISTAKES[replaced.how]
        if replaced.called_at is None:
            yield failed(replaced, f"this host refuses an assignment to the name `{replaced.name}`", help=remedy)
            continue
        message = f"the program {does} `{replaced.name}`, so a later call does not reach the tool"
        yield failed(
            replaced,
            message,
            help=remedy,
            label="takes the tool's name",
            after=[Step(replaced.called_at, "called here")],
        )
    for found in facts.imports:
        # Where the host lists its modules, `forbidden-import` decides.
        is_own = found.tool and (
            f".{found.module}".endswith(f".{found.tool.python_name.rpartition('.')[0]}")
            or facts.host.tool_modules
            or facts.registry.is_read_from(found.module)
        )
        if found.tool and not is_own and facts.host.imports is None:
            message = f"`{found.tool.python_name}` is imported from `{found.module}`, which may not exist"
            yield (
                warned(found, message, help=advice.without_import(found, "the host defines its tools"))
                if facts.host.is_given
                else hinted(found, message)
            )

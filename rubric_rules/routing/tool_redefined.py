"""The program takes over a tool's name, and then calls it.

Why it matters: a definition answers with invented data in place of the tool, and a result stored under the tool's
name makes the next call raise. Importing a tool that the host has already defined is a warning.
Stays quiet: on a wrapper that reaches the real tool, and when the name is never called again.
Fix safety: removing the definition or the import is unsafe. A definition that calls other tools is kept.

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
    replaced_tools = advice.replaced_tools(facts)
    removals = advice.without_definitions(facts, replaced_tools) if replaced_tools else {}
    imports = advice.imports_of_tools(facts) if facts.imports and facts.host.is_given else []
    for replaced in replaced_tools:
        does, remedy = _MISTAKES[replaced.how]
        if replaced.called_at is None:
            yield failed(replaced, f"this host refuses an assignment to the name `{replaced.name}`", help=remedy)
            continue
        if replaced.how == "import" and any(each.module == replaced.name for each in imports):
            continue
        message = f"the program {does} `{replaced.name}`, so a later call does not reach the tool"
        yield failed(
            replaced,
            message,
            help=removals.get(replaced.name, remedy),
            label="takes the tool's name",
            after=[Step(replaced.called_at, "called here")],
        )
    for found in imports if facts.host.is_given else [each for each in facts.imports if each.tool]:
        # `forbidden-import` reports the modules that the host does not allow.
        if facts.host.allows_import(found.module) and not facts.host.globals_only:
            yield from _judge_import(facts, found)


def _judge_import(facts: Facts, found: advice.ModuleImport) -> Iterator[Outcome]:
    host, module, help = (
        facts.host,
        found.module,
        "remove the import, and call the tools directly: the host defines them",
    )
    is_called_as_tool = any(each.how == "import" and each.name == module for each in facts.replaced_tools)
    if is_called_as_tool:
        yield failed(found, f"the tools are not in a module `{module}`", help=advice.without_import(facts, found, help))
        return
    is_prefix = facts.registry.is_namespace(module) or (
        found.tool and f".{module}".endswith(f".{found.tool.python_name.rpartition('.')[0]}")
    )
    if (
        is_prefix
        or host.tool_modules
        or host.clients
        or host.imports is not None
        or facts.registry.is_read_from(module)
    ):
        return
    what = f"`{found.tool.python_name}` is" if found.tool else "tools are"
    message = f"{what} imported from `{module}`, which may not exist"
    remedy = advice.without_import(facts, found, help, is_missing=False)
    yield warned(found, message, help=remedy) if host.is_given else hinted(found, message)

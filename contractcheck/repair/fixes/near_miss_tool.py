"""Calls the tool that an unknown name nearly spells; never a write for a name that is not one.

Safe only for a respelling, such as the Python name of a hyphenated tool: a similar tool may do something else.
"""

import re
from collections.abc import Iterator

from contractcheck import advice
from contractcheck.dataflow.facts import UnboundName
from contractcheck.english.spelling import is_respelling, is_slip, meant_name
from contractcheck.program import editing
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Tool
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for unbound in facts.unbound_names:
        if advice.is_meant_as_tool(unbound, facts.registry) and (tool := _meant_tool(unbound, facts)):
            old, new = unbound.name, tool.python_name
            yield Proposal(
                "unknown-tool",
                unbound.site,
                editing.rename_callee(unbound.site, old, new),
                f"call `{new}` in place of `{old}`",
                safe=is_respelling(old, new),
                scope=editing.enclosing_call(unbound.site),
            )


def _meant_tool(unbound: UnboundName, facts: Facts) -> Tool | None:
    name, registry = unbound.name, facts.registry
    if published := registry.get(name):
        return published
    # In `1 + count-visits()`, `visits` is only the end of the name.
    line, column = unbound.site.span[:2]
    if re.search(r"\w-$", unbound.site.source.lines[line - 1][: column - 1]):
        return None
    # The program's own names, and the tools that may not be offered, still count as rivals.
    tool = registry.get(meant_name(name, [*(tool.python_name for tool in registry), *unbound.nearby]) or "")
    if tool is None or is_respelling(name, tool.python_name):
        return tool
    # A word more or less makes another write: `cancel_order_item` is not `cancel_order`.
    if tool.effect is Effect.WRITE and not is_slip(name.rpartition(".")[2], tool.python_name.rpartition(".")[2]):
        return None
    return tool if tool in advice.safe_to_suggest(name, registry) else None

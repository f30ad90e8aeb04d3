"""Chooses the tools that a prompt carries, when a registry has too many for all."""

import math
from collections import Counter
from collections.abc import Iterable

from contractcheck.english.nouns import ID
from contractcheck.english.words import stems_of
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import descendants

MOST_TOOLS = 40


def relevant_tools(registry: Registry, text: str, always: Iterable[Tool] = ()) -> list[Tool]:
    """`always`, the tools that share the rarest words with `text`, and those that give what these need."""
    if len(registry) <= MOST_TOOLS:
        return list(registry)
    wanted = frozenset(word for word in stems_of(text) if not word.isdigit())
    shared = {tool: wanted & stems_of(f"{tool.name} {tool.description}") for tool in registry}
    counts = Counter(word for words in shared.values() for word in words)

    def score(tool: Tool) -> float:
        in_name = stems_of(tool.name)
        return sum(
            math.log(len(registry) / counts[word]) * (3 if word in in_name else 1) for word in sorted(shared[tool])
        )

    ranked = [tool for tool in sorted(registry, key=score, reverse=True) if shared[tool]] or list(registry)
    chosen = dict.fromkeys([*always, *ranked[: MOST_TOOLS * 3 // 4]])
    ids = [p.name for tool in chosen for p in tool.parameters if p.required and stems_of(p.name) > ID]
    for name in dict.fromkeys(ids):
        if len(chosen) < MOST_TOOLS and (
            producer := next((tool for tool in (*ranked, *registry) if _gives(tool, name)), None)
        ):
            chosen[producer] = None
    return [tool for tool in registry if tool in chosen]


def _gives(tool: Tool, name: str) -> bool:
    if name in tool.by_keyword or not stems_of(name) - ID <= stems_of(tool.name):
        return False
    return tool.output is None or any(path[-1] in (name, "id") for path, _ in descendants(tool.output.shapes))

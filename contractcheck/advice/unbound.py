"""What an unbound name was meant to be."""

import builtins
import importlib
import sys

from contractcheck.dataflow.facts import UnboundName
from contractcheck.english.words import closest
from contractcheck.grounding.verbs import index_of
from contractcheck.registry.effects import Effect, effect_of
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool

# A larger registry is not searched whole for a suggestion.
MOST_COMPARED = 200
_SHORTLIST = 50
_USUAL_IMPORTS = "datetime collections math itertools functools operator statistics dataclasses typing".split()


def safe_to_suggest(name: str, registry: Registry) -> list[Tool]:
    """A write is offered only for a name that is itself a write: a model will take the suggestion."""
    may_write = effect_of(name, "", {}) is Effect.WRITE
    tools = index_of(registry).sharing_a_word(name, _SHORTLIST) if len(registry) > MOST_COMPARED else registry
    return [tool for tool in tools if may_write or tool.effect is not Effect.WRITE]


def closest_tool(name: str, registry: Registry) -> Tool | None:
    tools = {tool.python_name: tool for tool in safe_to_suggest(name, registry)}
    return tools.get(closest(name, tools) or "")


def missing_import(name: str) -> str | None:
    """The import that would define a well-known name."""
    root, _, member = name.partition(".")
    if root == "datetime" and member and not hasattr(importlib.import_module(root), member.partition(".")[0]):
        return "from datetime import datetime"
    home = next((module for module in _USUAL_IMPORTS if hasattr(importlib.import_module(module), root)), None)
    if root in sys.stdlib_module_names and (member or not home):
        return f"import {root}"
    return f"from {home} import {root}" if home and not hasattr(builtins, root) else None


def is_meant_as_tool(name: UnboundName, registry: Registry) -> bool:
    """Whether an unbound name is an unknown tool, and not an ordinary undefined name."""
    if not name.is_called or name.is_local:
        return False
    root, dot, _ = name.name.partition(".")
    if dot:
        return registry.is_namespace(root) or (
            registry.get(name.name.rpartition(".")[2]) is not None and not missing_import(name.name)
        )
    if name.name in sys.stdlib_module_names or not missing_import(name.name):
        return closest_tool(name.name, registry) is not None or closest(name.name, name.nearby) is None
    return closest_tool(name.name, registry) is not None and name.name.islower()

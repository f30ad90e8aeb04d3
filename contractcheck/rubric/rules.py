"""Loads the built-in rules."""

from functools import cache

from contractcheck.discovery import modules_in
from contractcheck.rule import Rule

_ORDER = ("program", "call", "shape", "routing", "provenance")


@cache
def load_rules() -> tuple[Rule, ...]:
    rules = [
        value for module in modules_in("rubric_rules") for value in vars(module).values() if isinstance(value, Rule)
    ]
    return tuple(sorted(rules, key=lambda rule: (_ORDER.index(rule.category), rule.id)))

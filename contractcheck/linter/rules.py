"""Loads the built-in rules, and those that installed packages offer."""

from collections.abc import Iterable, Iterator
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from contractcheck.discovery import entry_points_in, modules_in
from contractcheck.errors import InputError
from contractcheck.rule import Rule

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "contractcheck.rules"
CATEGORIES = ("program", "call", "shape", "routing", "provenance")
EVERY_RULE = "all"


@cache
def load_rules() -> tuple[Rule, ...]:
    rules = tuple(_rules_in(modules_in("rubric_rules")))
    for entry in entry_points_in(ENTRY_POINT_GROUP):
        origin = f"the package `{entry.dist.name if entry.dist else entry.name}`, entry point `{entry.value}`"
        rules = joined(rules, _offered_by(entry, origin), origin)
    return tuple(sorted(rules, key=lambda rule: (CATEGORIES.index(rule.category), rule.id)))


def joined(rules: tuple[Rule, ...], more: Iterable[Rule], origin: str) -> tuple[Rule, ...]:
    """An id means one thing, so no rule can stand in for another. A rule that is given twice counts once."""
    by_id = {rule.id: rule for rule in rules}
    for rule in more:
        if not isinstance(rule, Rule):
            raise InputError(f"{origin}: expected rules made with `@rule`, not {type(rule).__name__}")
        if rule.id in (EVERY_RULE, *CATEGORIES) or by_id.setdefault(rule.id, rule) is not rule:
            raise InputError(f"{origin}: the id `{rule.id}` is taken")
    return tuple(by_id.values())


def _offered_by(entry: "EntryPoint", origin: str) -> list[Rule]:
    """A package that fails stops the run: without its rules the gate would be more open than its owner thinks."""
    try:
        loaded = entry.load()
        if isinstance(loaded, ModuleType):
            rules = list(_rules_in([loaded, *(modules_in(loaded.__name__) if hasattr(loaded, "__path__") else ())]))
        else:
            rules = list(loaded) if isinstance(loaded, Iterable) else [loaded]
    except Exception as error:
        raise InputError(f"{origin}: cannot be loaded: {type(error).__name__}: {error}") from error
    if not rules:
        raise InputError(f"{origin}: it holds no rule")
    return rules


def _rules_in(modules: Iterable[ModuleType]) -> Iterator[Rule]:
    return (value for module in modules for value in vars(module).values() if isinstance(value, Rule))

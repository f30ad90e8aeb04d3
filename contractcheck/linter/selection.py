"""Which rules are on, and at what severity."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.linter.rules import CATEGORIES, EVERY_RULE
from contractcheck.report import Severity
from contractcheck.rule import Facts, Outcome, Rule
from contractcheck.rule.definition import RuleFunction


@dataclass(frozen=True)
class Selection:
    """One source's say. A selector is a rule's id, a category or `all`, and the most specific one wins."""

    # None leaves on whatever earlier sources left on.
    select: Collection[str] | None = None
    extend_select: Collection[str] = ()
    ignore: Collection[str] = ()
    severity: Mapping[str, Severity] = field(default_factory=dict)

    def validate(self, rules: Sequence[Rule], prefix: str = "") -> None:
        """`prefix` goes before a key's name, to say where it was written."""
        known = [EVERY_RULE, *CATEGORIES, *(rule.id for rule in rules)]
        lists = {"select": self.select or (), "extend-select": self.extend_select, "ignore": self.ignore}
        if not isinstance(self.severity, Mapping):
            raise InputError(f"{prefix}severity: expected a table from rules to `error` or `warning`")
        for key, selectors in {**lists, "severity": self.severity}.items():
            is_list = isinstance(selectors, Collection) and not isinstance(selectors, str)
            if not is_list or not all(isinstance(each, str) for each in selectors):
                raise InputError(f"{prefix}{key}: expected a list of rules or categories")
            if unknown := [each for each in selectors if each not in known]:
                raise InputError(f"{prefix}{key}: {no_such_rule(unknown[0], known)}")
        for selector, severity in self.severity.items():
            if severity not in get_args(Severity):
                raise InputError(f"{prefix}severity: `{selector}` is {severity!r}; expected `error` or `warning`")
        lowered = [selector for selector, severity in self.severity.items() if severity != "error"]
        for key, selectors in (("ignore", self.ignore), ("severity", lowered)):
            if refused := {rule.id for rule in rules if not rule.ignorable}.intersection(selectors):
                raise InputError(f"{prefix}{key}: `{min(refused)}` is always an error, as nothing else can be checked")

    def turns_on(self, rule: Rule, was_on: bool) -> bool:
        for selector in _selectors_of(rule):
            if selector in self.ignore:
                return False
            if selector in self.extend_select or selector in (self.select or ()):
                return selector == rule.id or not rule.opt_in or (was_on and self.select is None)
        return was_on and self.select is None

    def severity_of(self, rule: Rule) -> Severity | None:
        return next((self.severity[each] for each in _selectors_of(rule) if each in self.severity), None)


def no_such_rule(name: str, known: Iterable[str]) -> str:
    return f"no rule is named `{name}`" + did_you_mean(name, known, "`contractcheck explain` lists them")


def combined(selections: Sequence[Selection], rules: Iterable[Rule]) -> Selection:
    """One selection, by ids alone, that does what these do when each overrides those before it."""
    select, severities = [], {}
    for rule in rules:
        is_on, severity = not rule.opt_in, None
        for selection in selections:
            is_on, severity = selection.turns_on(rule, is_on), selection.severity_of(rule) or severity
        if is_on:
            select.append(rule.id)
        if severity and rule.ignorable:
            severities[rule.id] = severity
    return Selection(select, severity=severities)


def selected(rules: Iterable[Rule], selection: Selection) -> Iterator[Rule]:
    for rule in rules:
        if not rule.ignorable:
            yield rule
        elif selection.turns_on(rule, was_on=not rule.opt_in):
            severity = selection.severity_of(rule)
            yield replace(rule, check=_AtSeverity(rule.check, severity)) if severity else rule


def _selectors_of(rule: Rule) -> tuple[str, ...]:
    return rule.id, rule.category, EVERY_RULE


@dataclass(frozen=True)
class _AtSeverity:
    """Changes outcomes rather than findings, so that items, verdict and score follow."""

    check: RuleFunction
    severity: Severity

    def __call__(self, facts: Facts) -> Iterator[Outcome]:
        for outcome in self.check(facts):
            yield replace(outcome, strength=self.severity) if outcome.strength in ("error", "warning") else outcome

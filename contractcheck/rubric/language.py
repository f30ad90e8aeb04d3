"""The rubric language: reading it, and holding it against a registry."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from contractcheck.discovery import modules_by_name
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.forms import form_faults
from contractcheck.linter.rules import load_rules
from contractcheck.registry.registry import Registry
from contractcheck.report import Category
from contractcheck.rubric.markdown import bullets_of
from contractcheck.rubric.references import BadCheck, References
from contractcheck.rule import Facts, Outcome, Rule, undecided

VERSION = 1
SCHEMA_FILE = Path(__file__).with_name("rubric.schema.json")

RubricLike = str | os.PathLike[str] | Sequence[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Rubric:
    """The items beyond the built-in rules, each as a rule of its own."""

    data: Mapping[str, Any] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    # By item id, also for the built-in rules that the rubric names.
    weights: Mapping[str, float] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)

    @property
    def task(self) -> str | None:
        return self.data.get("task")

    def applied_to(self, built_in: tuple[Rule, ...]) -> tuple[Rule, ...]:
        """All the rules to run: these, and then the rubric's own."""
        if not self.weights:
            return built_in
        return tuple(
            replace(rule, item=self.texts[rule.id], weight=self.weights[rule.id]) if rule.id in self.weights else rule
            for rule in (*built_in, *self.rules)
        )


def load_rubric(rubric: RubricLike, registry: Registry) -> Rubric:
    """From a YAML, JSON or Markdown file; from such a file's data; or from a list of sentences."""
    if rubric is None:
        return Rubric()
    name, data = (
        (str(rubric), read_rubric(Path(rubric))) if isinstance(rubric, str | os.PathLike) else ("rubric", rubric)
    )
    if isinstance(data, list | tuple) and all(isinstance(sentence, str) for sentence in data):
        items = [{"id": f"rubric-{number}", "text": text} for number, text in enumerate(data, 1)]
        data = {"version": VERSION, "items": items}
    try:
        return compile_rubric(data, registry)
    except BadCheck as fault:
        raise InputError(f"{name}: {_place(data, fault.path)}: {fault}") from None


def read_rubric(path: Path) -> Any:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix == ".json":
        return parse_json(text, str(path))
    if suffix in (".yaml", ".yml"):
        from contractcheck.yaml_data import parse_yaml

        return parse_yaml(text, str(path))
    if not (sentences := bullets_of(text)):
        raise InputError(f"{path}: the rubric has no items; write each as a Markdown bullet, `- like this`")
    return sentences


def compile_rubric(data: Any, registry: Registry) -> Rubric:
    """Raises `BadCheck`, with the path of the first fault."""
    _check_form(data)
    everywhere = References(registry)
    replaceable = frozenset(everywhere.at("replaceable").tools(data.get("replaceable", [])))
    built_in = {rule.id for rule in load_rules()}
    rules, weights, texts = [], {}, {}
    for index, item in enumerate(data["items"]):
        references = References(registry, replaceable, ("items", index))
        named_rule = item.get("check", {}).get("rule")
        if named_rule is not None and named_rule not in built_in:
            raise references.at("check", "rule").unknown("rule", named_rule, built_in)
        id = named_rule or item["id"]
        if id in weights or (named_rule is None and id in built_in):
            raise BadCheck((*references.path, "id"), f"the id `{id}` is taken")
        weights[id], texts[id] = item.get("weight", 1), item["text"]
        if named_rule is None:
            rules.append(
                Rule(
                    id,
                    cast(Category, item.get("category", "routing")),
                    item["text"],
                    item["text"],
                    _decider(item, references),
                )
            )
    return Rubric(data, tuple(rules), weights, texts)


def _decider(item: Mapping[str, Any], references: References) -> Any:
    if "check" not in item:
        return _for_the_grader
    ((kind, settings),) = item["check"].items()
    module = modules_by_name("contractcheck.rubric.checks")[kind]
    check = getattr(module, kind.title().replace("_", "") + "Check")(settings, references.at("check", kind))
    return _Decider(check, item["text"])


def _for_the_grader(facts: Facts) -> Iterator[Outcome]:
    yield Outcome("undecided", None, "it is in plain language, so only a grader can decide it")


@dataclass(frozen=True)
class _Decider:
    check: Any
    text: str

    def __call__(self, facts: Facts) -> Iterator[Outcome]:
        if facts.refusal:
            yield undecided(facts.refusal.site, "the program does not parse")
            return
        for outcome in self.check.decide(facts):
            yield (
                replace(outcome, notes=(*outcome.notes, f"the rubric says: {self.text}"))
                if outcome.strength == "error"
                else outcome
            )


def _check_form(data: Any) -> None:
    for path, cause in form_faults(data, SCHEMA_FILE):
        raise BadCheck(path, cause)
    for index, item in enumerate(data["items"]):
        if item.get("weight") != item.get("weight"):
            raise BadCheck(("items", index, "weight"), "expected a number")


def _place(data: Any, path: tuple[str | int, ...]) -> str:
    item = data["items"][path[1]] if len(path) > 1 and path[0] == "items" else None
    label = f"item `{item['id']}` " if isinstance(item, Mapping) and "id" in item else ""
    return f"{label}at /{'/'.join(map(str, path))}"

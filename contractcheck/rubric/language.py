"""The rubric language: reading it, and checking it against a registry."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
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
from contractcheck.rubric.references import BadCheck, References, listed
from contractcheck.rule import Facts, Outcome, Rule, undecided

VERSION = 2
SCHEMA_FILE = Path(__file__).with_name("rubric.schema.json")
SUFFIXES = (".yaml", ".yml", ".json", ".md")
_SINCE_VERSION_2 = frozenset(
    {"standing", "strict", "same", "never_from", "argument.schema", "argument.with", "chosen_by", "only_if", "last"}
)

RubricSource = str | os.PathLike[str] | Mapping[str, Any]
RubricLike = RubricSource | Sequence[RubricSource] | None


@dataclass(frozen=True)
class Rubric:
    """The items beyond the built-in rules, each as a rule of its own."""

    data: Mapping[str, Any] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    # The built-in rules that it names, with its text, weight and strictness.
    named: tuple[Rule, ...] = ()

    @property
    def task(self) -> str | None:
        return self.data.get("task")

    @property
    def is_standing(self) -> bool:
        return bool(self.data.get("standing"))


def check_of(rule: Rule) -> Any:
    """The parsed check of an item, such as a `CallsCheck`; None for a built-in rule or an item in plain language."""
    return rule.check.check if isinstance(rule.check, _Decider) else None


def written_as(rule: Rule) -> tuple[Mapping[str, Any], References] | None:
    """The data of an item with a check, under the id that it has in a report, and what resolves its names."""
    return ({**rule.check.item, "id": rule.id}, rule.check.references) if isinstance(rule.check, _Decider) else None


def is_plain(rule: Rule) -> bool:
    return rule.check is _for_the_grader


def applied(rubrics: Sequence[Rubric], selected: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """All the rules to run. No item displaces another: of two with one id, the later is numbered."""
    rules = {rule.id: rule for rule in selected}
    for rubric in sorted(rubrics, key=lambda each: each.is_standing):
        for rule in rubric.named:
            if (known := rules.get(rule.id)) or rubric.is_standing:
                check = known.check if known and not rubric.is_standing else rule.check
                rules[rule.id] = replace(rule, check=check, strict=rule.strict or bool(known and known.strict))
    for rubric in sorted(rubrics, key=lambda each: not each.is_standing):
        for rule in rubric.rules:
            id = _free_id(rule.id, rules)
            rules[id] = rule if id == rule.id else replace(rule, id=id)
    return tuple(rules.values())


def merged(rubrics: Sequence[Rubric]) -> dict[str, Any]:
    """The data of several ordinary rubrics, as one."""
    if len(rubrics) < 2:
        return dict(rubrics[0].data) if rubrics else {}
    data: dict[str, Any] = {"version": VERSION}
    items: dict[str, Any] = {}
    for rubric in rubrics:
        data = {key: rubric.data[key] for key in ("task", "written_by") if key in rubric.data} | data
        if replaceable := listed(rubric.data.get("replaceable", [])):
            data["replaceable"] = [*data.get("replaceable", []), *replaceable]
        for item, rule in ((each, each.get("check", {}).get("rule")) for each in rubric.data["items"]):
            calls = item.get("check", {}).get("calls", {})
            needs_one = rubric.data["version"] == 1 and calls.get("at_most")
            id = rule or _free_id(item["id"], items)
            items[id] = {**item, "id": id} | ({"check": {"calls": {"at_least": 1, **calls}}} if needs_one else {})
    return {**data, "items": list(items.values())}


def _free_id(wanted: str, taken: Container[str]) -> str:
    return next(id for number in count(1) if (id := f"{wanted}-{number}" if number > 1 else wanted) not in taken)


def load_rubrics(given: RubricLike, registry: Registry) -> list[Rubric]:
    """From YAML, JSON or Markdown files, from such files' data, or from sentences. One given twice counts once."""
    found: list[Rubric] = []
    for source in _sources(given):
        if (rubric := load_rubric(source, registry)).data not in (each.data for each in found):
            found.append(rubric)
    return found


def policies_among(given: RubricLike) -> list[Any]:
    """Those of the rubrics that are standing, as they were given."""

    def is_standing(source: Any) -> bool:
        if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".yaml", ".yml", ".json"):
            source = read_rubric(Path(source))
        return isinstance(source, Mapping) and bool(source.get("standing"))

    return [source for source in _sources(given) if is_standing(source)]


def _sources(given: RubricLike) -> list[Any]:
    if not isinstance(given, list | tuple):
        return [] if given is None else [given]
    sentences = [each for each in given if isinstance(each, str) and not _names_a_file(each)]
    return [each for each in given if each not in sentences] + [sentences] * bool(sentences or not given)


def _names_a_file(text: str) -> bool:
    return text.lower().endswith(SUFFIXES) and (" " not in text or os.path.isfile(text))  # noqa: PTH113


def load_rubric(rubric: RubricSource | list[str], registry: Registry) -> Rubric:
    name, data = (
        (str(rubric), read_rubric(Path(rubric))) if isinstance(rubric, str | os.PathLike) else ("rubric", rubric)
    )
    if isinstance(data, list | tuple) and all(isinstance(sentence, str) for sentence in data):
        items = [{"id": f"rubric-{number}", "text": text} for number, text in enumerate(data, 1)]
        data = {"version": 1, "items": items}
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
    everywhere = References(
        registry, version=data["version"], standing=data.get("standing", False), by_model="written_by" in data
    )
    replaceable = frozenset(everywhere.at("replaceable").tools(data.get("replaceable", [])))
    built_in = {rule.id: rule for rule in load_rules()}
    rules: dict[str, Rule] = {}
    for index, item in enumerate(data["items"]):
        references = replace(everywhere, replaceable=replaceable, path=("items", index))
        named_rule = item.get("check", {}).get("rule")
        if named_rule is not None and named_rule not in built_in:
            raise references.at("check", "rule").unknown("rule", named_rule, built_in)
        id, text = named_rule or item["id"], item["text"]
        if id in rules or (named_rule is None and id in built_in):
            raise BadCheck((*references.path, "id"), f"the id `{id}` is taken")
        category = cast(Category, item.get("category", "routing"))
        rule = built_in[id] if named_rule else Rule(id, category, text, text, _decider(item, references))
        rule = replace(rule, item=text, weight=item.get("weight", 1), strict=item.get("strict", False))
        rules[id] = replace(rule, written_by="model") if references.by_model and not named_rule else rule
    own = tuple(rule for rule in rules.values() if rule.id not in built_in)
    return Rubric(data, own, tuple(rule for rule in rules.values() if rule.id in built_in))


def _decider(item: Mapping[str, Any], references: References) -> Any:
    if "check" not in item:
        return _for_the_grader
    ((kind, settings),) = item["check"].items()
    module = modules_by_name("contractcheck.rubric.checks")[kind]
    check = getattr(module, kind.title().replace("_", "") + "Check")(settings, references.at("check", kind))
    source = (
        "a rubric that a model wrote" if references.by_model else "the policy" if references.standing else "the rubric"
    )
    return _Decider(check, f"{source} says: {item['text']}", item, references)


def _for_the_grader(facts: Facts) -> Iterator[Outcome]:
    yield Outcome("undecided", None, "it is in plain language, so only a grader can decide it")


@dataclass(frozen=True)
class _Decider:
    check: Any
    note: str
    item: Mapping[str, Any]
    references: References

    def __call__(self, facts: Facts) -> Iterator[Outcome]:
        if facts.refusal:
            yield undecided(facts.refusal.site, "the program does not parse")
            return
        for outcome in self.check.decide(facts):
            yield (replace(outcome, notes=(*outcome.notes, self.note)) if outcome.strength == "error" else outcome)


def _check_form(data: Any) -> None:
    for path, cause in form_faults(data, SCHEMA_FILE):
        raise BadCheck(path, cause)
    for index, item in enumerate(data["items"]):
        if item.get("weight") != item.get("weight"):
            raise BadCheck(("items", index, "weight"), "expected a number")
    for path in _keys(data) if data["version"] == 1 else ():
        if path[-1] in _SINCE_VERSION_2 or ".".join(map(str, path[-2:])) in _SINCE_VERSION_2:
            raise BadCheck(path, f"`{path[-1]}` needs `version: 2`")


def _keys(data: Mapping[str, Any]) -> Iterator[tuple[str | int, ...]]:
    yield from ((key,) for key in data)
    for index, item in enumerate(data["items"]):
        yield from (("items", index, key) for key in item)
        for kind, settings in item.get("check", {}).items():
            yield from (("items", index, "check", kind, key) for key in settings if isinstance(settings, Mapping))


def _place(data: Any, path: tuple[str | int, ...]) -> str:
    item = data["items"][path[1]] if len(path) > 1 and path[0] == "items" else None
    label = f"item `{item['id']}` " if isinstance(item, Mapping) and "id" in item else ""
    return f"{label}at /{'/'.join(map(str, path))}"

"""Writes a task's rubric: derived from the rules, or by a model, whose items are checked against the registry."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from contractcheck.grading.replies import Answer, UnusableReply, ask, the_object_with
from contractcheck.linter.rules import load_rules
from contractcheck.models.model import Model, Request
from contractcheck.models.prompts import DATA_NOTICE, sections, tools_section
from contractcheck.registry.registry import Registry
from contractcheck.rubric.conflicts import conflicts_in
from contractcheck.rubric.language import VERSION, Rubric, compile_rubric
from contractcheck.rubric.references import BadCheck
from contractcheck.rule import Rule

_PROMPT_FILE = Path(__file__).with_name("rubric_prompt.md")


def derived_rubric(rules: Iterable[Rule], task: str | None) -> dict[str, Any]:
    items = [
        {"id": each.id, "text": each.item, "category": each.category, "weight": 1, "check": {"rule": each.id}}
        for each in rules
    ]
    return {"version": 1, **({"task": task} if task else {}), "items": items}


def rubric_request(registry: Registry, task: str) -> Request:
    # No reply schema: the language has more optional keys than structured output allows.
    system = f"{_PROMPT_FILE.read_text(encoding='utf-8')}\n{DATA_NOTICE}"
    return Request(system, sections(task=task), context=tools_section(registry, task))


def write_rubric(registry: Registry, task: str, model: Model) -> Answer[Rubric]:
    return ask(model, rubric_request(registry, task), partial(read_written_rubric, registry, task))


def read_written_rubric(registry: Registry, task: str, text: str) -> Rubric:
    """An item whose check is invalid, or contradicts an earlier one, keeps its sentence and is left to the grader."""
    reply = the_object_with("items", text)
    listed = reply.get("replaceable")
    replaceable = (
        [name for name in listed if isinstance(name, str) and registry.get(name)] if isinstance(listed, list) else []
    )
    data: dict[str, Any] = {
        "version": VERSION,
        "written_by": "model",
        "task": task,
        **({"replaceable": replaceable} if replaceable else {}),
        "items": [],
    }
    taken = {rule.id for rule in load_rules()}
    for written in reply["items"]:
        if not isinstance(written, dict) or not isinstance(written.get("text"), str) or not written["text"].strip():
            raise UnusableReply("an item has no `text`")
        item, check = _plain_item(written, taken), written.get("check")
        checked = {**item, "check": check}
        data["items"].append(
            checked if isinstance(check, dict) and "rule" not in check and _is_valid(data, checked, registry) else item
        )
    if not data["items"]:
        raise UnusableReply("the rubric has no items")
    while any(conflicts_in((rubric := compile_rubric(data, registry)).rules)):
        _first_to_conflict(data, registry).pop("check")
    return rubric


def _plain_item(written: Mapping[str, Any], taken: set[str]) -> dict[str, Any]:
    id = wanted = re.sub(r"[^a-z0-9]+", "-", str(written.get("id", "")).lower()).strip("-") or "item"
    while id in taken:
        id = f"{wanted}-{len(taken)}" if id == wanted else f"{id}-again"
    taken.add(id)
    category, weight = written.get("category"), written.get("weight")
    return {
        "id": id,
        "text": written["text"].strip(),
        "category": category if category in ("call", "shape", "provenance", "program") else "routing",
        "weight": weight if weight in (2, 3) else 1,
    }


def _is_valid(data: Mapping[str, Any], item: Mapping[str, Any], registry: Registry) -> bool:
    try:
        compile_rubric({**data, "items": [item]}, registry)
    except BadCheck:
        return False
    return True


def _first_to_conflict(data: dict[str, Any], registry: Registry) -> dict[str, Any]:
    items: list[dict[str, Any]] = data["items"]
    return next(
        item
        for at, item in enumerate(items, 1)
        if any(conflicts_in(compile_rubric({**data, "items": items[:at]}, registry).rules))
    )

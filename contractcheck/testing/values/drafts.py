"""Draws a value for a schema. A draft is that value with its guesses and its JSON text still marked."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.tool import Tool
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Array, PythonText, Record, Slot, Unknown
from contractcheck.testing.choices import SIMPLEST, Choices
from contractcheck.testing.values.arms import Arm, arms_of, fault_in, remembered
from contractcheck.testing.values.objects import Instance, instance
from contractcheck.testing.values.samples import samples
from contractcheck.testing.values.solver import solutions

MOST_ELEMENTS = 3
# Past this many parts, the rest of a value is as small as its schema allows.
MOST_PARTS = 120
# How often a recursive shape may hold itself.
MOST_NESTING = 3
ATTEMPTS = 4

GUESSES: tuple[Any, ...] = ("alpha", {}, [], 3, {"alpha": "beta"}, ["alpha"], None)


@dataclass(frozen=True, eq=False)
class Guess:
    """Stands where the schema does not say what a value holds."""

    value: Any


@dataclass(frozen=True, eq=False)
class JsonText:
    value: Any
    slot: Slot
    write: Callable[[Any], str] = json.dumps


class NoValue(InputError):
    """Nothing was found that the schema allows."""


def may_be_text(tool: Tool) -> bool:
    """Whether nothing says if a program gets the presumed result, or its JSON."""
    return bool(tool.has_vague_output and tool.presumed_result and tool.presumed_result.value.get("maybe_text"))


def schema_of(tool: Tool) -> Schema | None:
    """Of a result that may be a value or its text, the value: no host wavers between the two."""
    presumed = tool.presumed_output
    if presumed and may_be_text(tool) and (alternatives := presumed.values_of("anyOf")):
        return presumed.below(alternatives[0][0])
    return presumed or tool.output


def output_draft(tool: Tool, choices: Choices, sought: Sequence[str] = ()) -> Any:
    """`sought` are texts that should turn up now and then."""
    if (schema := schema_of(tool)) is None:
        return Guess(choices.pick(GUESSES))
    try:
        return _Drafter(choices, edges=True, sought=sought).draft(schema, tool.name)
    except NoValue:
        raise InputError(f"tool `{tool.name}`: no value was found that its output schema allows") from None


def argument_value(slot: Slot, name: str, choices: Choices) -> Any:
    """A value such as a task would give: nothing empty, null or zero where the schema allows more."""
    return finished(_Drafter(choices, edges=False).draft(slot, name))


def finished(draft: Any, guess: Guess | None = None) -> Any:
    """The value itself, newly made. `guess` takes the place of every guess in it."""
    match draft:
        case Guess():
            return deepcopy((guess or draft).value)
        case JsonText():
            return draft.write(finished(draft.value, guess))
        case dict():
            return {key: finished(part, guess) for key, part in draft.items()}
        case Instance():
            return type(draft)(**finished(vars(draft), guess))
        case list() | tuple():
            return type(draft)(finished(part, guess) for part in draft)
    return set(draft) if isinstance(draft, set) else draft


class _Drafter:
    def __init__(self, choices: Choices, edges: bool, sought: Sequence[str] = ()) -> None:
        self._choices, self._edges, self._sought = choices, edges, sought
        self._parts = 0
        self._open: list[Record | Array] = []

    def draft(self, slot: Slot, name: str) -> Any:
        self._parts += 1
        if self._parts > MOST_PARTS:
            self._choices = SIMPLEST
        if self._parts > 100 * MOST_PARTS:
            raise NoValue
        arms = [arm for arm in arms_of(slot) if self._edges or arm.cls not in (type(None), object)] or list(
            arms_of(slot)
        )
        first = self._choices.below(len(arms))
        for arm in [*arms[first:], *arms[:first]]:
            with suppress(NoValue):
                draft = self._of_arm(arm, slot, name)
                # Such as a named tuple: the real value is both alternatives at once, and this is only one of them.
                is_hybrid = len({each.cls is object for each in arms if not each.is_null}) > 1
                return Guess(finished(draft)) if is_hybrid or not isinstance(slot, Schema) else draft
        # Where only the nesting was too deep, the caller can leave this part out.
        if isinstance(slot, Schema) and not all(arm.is_plain for arm in arms) and not self._is_nested():
            found = solutions(slot)
            if found:
                return self._choices.pick(found)
        raise NoValue

    def _is_nested(self) -> bool:
        return len(set(self._open)) < len(self._open)

    def _of_arm(self, arm: Arm, slot: Slot, name: str) -> Any:
        if self._sought and arm.cls is str and not (arm.choices or arm.parsed) and self._choices.one_in(3):
            text = self._choices.pick(self._sought)
            if fault_in(text, slot) is None:
                return text
        if (arm.is_scalar or arm.is_null) and not arm.parsed:
            allowed = remembered(slot, (arm, name, self._edges), lambda: self._allowed(arm, slot, name))
            if allowed:
                return self._choices.pick(allowed)
            raise NoValue
        ambiguous = []
        for _ in range(ATTEMPTS):
            draft = self._compound(arm, name)
            if (arm.is_plain and _is_alone(slot)) or fault_in(finished(draft), slot) is None:
                if not _is_ambiguous(draft, arm, slot):
                    return draft
                ambiguous.append(draft)
        if ambiguous:
            return ambiguous[0]
        raise NoValue

    def _allowed(self, arm: Arm, slot: Slot, name: str) -> list[Any]:
        found = samples(arm, name, edges=self._edges)
        if arm.is_plain and _is_alone(slot):
            return found
        valid = [each for each in found if not fault_in(each, slot)]
        clear = [each for each in valid if not _is_ambiguous(each, arm, slot)]
        # Where no alternative has a value of its own, the schema's author meant `anyOf`.
        others = (
            (other, each) for other in arms_of(slot) if other.is_scalar for each in samples(other, name, edges=True)
        )
        return clear or (valid if all(_is_ambiguous(each, other, slot) for other, each in others) else [])

    def _compound(self, arm: Arm, name: str) -> Any:
        if arm.parsed:
            return JsonText(
                self.draft(arm.parsed, name), arm.parsed, repr if isinstance(arm.shape, PythonText) else json.dumps
            )
        if not isinstance(arm.shape, Record | Array):
            return Guess(self._choices.pick(GUESSES if self._edges else GUESSES[:1]))
        if self._open.count(arm.shape) >= MOST_NESTING:
            raise NoValue
        self._open.append(arm.shape)
        try:
            return self._record(arm.shape, name) if isinstance(arm.shape, Record) else self._array(arm.shape, name)
        finally:
            self._open.pop()

    def _record(self, record: Record, name: str) -> Any:
        draft: dict[Hashable, Any] = {}
        for key, slot in record.fields.items():
            own_name = f"{name}_id" if key == "id" else str(key)
            if key in record.required or record.class_name:
                draft[key] = self.draft(slot, own_name)
            elif self._choices.below(4) if self._edges else self._choices.one_in(4):
                with suppress(NoValue):
                    draft[key] = self.draft(slot, own_name)
        if record.class_name and not self._edges:  # No literal gives an object.
            raise NoValue
        if record.class_name:
            made = instance(record.class_name, record.methods, {str(key): part for key, part in draft.items()})
            return Guess(finished(made)) if record.rest else made
        if record.rest is None or record.fields:
            return draft
        if all(isinstance(shape, Unknown) for shape in record.rest.shapes):
            return Guess(self._choices.pick([{}, {"alpha": "beta"}]))
        for number, value in enumerate(self._elements(record.rest, name, 0)):
            draft[finished(self.draft(record.keys, name)) if record.keys else ("north", "south", "east")[number]] = (
                value
            )
        return draft

    def _array(self, array: Array, name: str) -> Any:
        parts = [self.draft(slot, name) for slot in array.prefix[: array.min_length]]
        with suppress(NoValue):
            parts += (self.draft(slot, name) for slot in array.prefix[array.min_length :])
        if array.rest and len(parts) == len(array.prefix):
            parts += self._elements(array.rest, name, max(array.min_length - len(parts), 0))
        if array.cls is set:
            return {part for part in map(finished, parts) if isinstance(part, Hashable)}
        return array.cls(parts)

    def _elements(self, slot: Slot, name: str, least: int) -> Iterator[Any]:
        yield from (self.draft(slot, name) for _ in range(least))
        with suppress(NoValue):
            further = self._choices.below(MOST_ELEMENTS + 1) if self._edges else (not least) + self._choices.below(2)
            yield from (self.draft(slot, name) for _ in range(further))


def _is_ambiguous(draft: Any, arm: Arm, slot: Slot) -> bool:
    """Whether it meets two alternatives of a `oneOf`. The checker lets that pass; a strict validator does not."""
    if not isinstance(slot, Schema) or "oneOf" not in arm.said:
        return False
    return sum(fault_in(finished(draft), slot.below(part)) is None for part in arm.said["oneOf"]) > 1


def _is_alone(slot: Slot) -> bool:
    """Whether one node says it all, so that no other can forbid what an arm was built from."""
    return not isinstance(slot, Schema) or remembered(
        slot, "alone", lambda: all(sum(map(_shapes_a_value, variant)) <= 1 for variant in slot.variants)
    )


def _shapes_a_value(node: dict[str, Any]) -> bool:
    return bool(node.keys() - {"$ref", "anyOf", "description", "title", "default", "nullable"})

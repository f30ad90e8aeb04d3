"""The alternatives of a schema, each with the keywords that constrain it."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from contractcheck.shapes.document import Undecidable
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Array, Const, Record, Scalar, Shape, Slot
from contractcheck.testing.values.objects import Instance, methods_of

T = TypeVar("T")

# What narrows a value beyond its type, its fields and its choices.
_CONSTRAINTS = frozenset(
    """format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf not oneOf if
    uniqueItems contains minItems maxItems minProperties maxProperties propertyNames patternProperties dependencies
    dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties allOf $dynamicRef""".split()
)


@dataclass(frozen=True, eq=False)
class Arm:
    shape: Shape
    said: Mapping[str, Any]
    # All the values of an enum that have the type of `shape`.
    choices: tuple[Any, ...] = ()

    @property
    def cls(self) -> type | None:
        """None where the schema does not say."""
        return self.shape.python_type

    @property
    def is_null(self) -> bool:
        return self.cls is type(None)

    @property
    def is_number(self) -> bool:
        return self.cls in (int, float)

    @property
    def parsed(self) -> Slot | None:
        return self.shape.parsed if isinstance(self.shape, Scalar) else None

    @property
    def is_scalar(self) -> bool:
        return self.cls in (str, int, float, bool)

    @cached_property
    def constraints(self) -> dict[str, Any]:
        return {keyword: value for keyword, value in self.said.items() if keyword in _CONSTRAINTS}

    @property
    def is_plain(self) -> bool:
        """Whether any value that has this shape is allowed."""
        lists_containers = isinstance(self.shape, Record | Array) and self.said.keys() & {"enum", "const"}
        return self.cls is not None and not self.constraints and not lists_containers


NULL = Arm(Const(None), {}, (None,))


def arms_of(slot: Slot) -> tuple[Arm, ...]:
    """The simplest first: null, then scalars, then containers."""
    return remembered(slot, "arms", lambda: tuple(sorted(_arms(slot), key=lambda a: (not a.is_null, not a.is_scalar))))


def _arms(slot: Slot) -> Iterator[Arm]:
    if not isinstance(slot, Schema):
        yield from (Arm(shape, {}) for shape in slot.shapes)
        return
    for variant in slot.variants:
        said = {keyword: value for node in variant for keyword, value in node.items()}
        shapes = slot.shapes_of(variant)
        constants = [shape.value for shape in shapes if isinstance(shape, Const)]
        if "enum" in said:
            constants = [value for value in constants if fault_in(value, slot) is None]
        for cls in dict.fromkeys(map(type, constants)):
            choices = tuple(value for value in constants if type(value) is cls)
            yield Arm(Const(choices[0]), said, choices)
        yield from (Arm(shape, said) for shape in shapes if not isinstance(shape, Const))


def remembered(slot: Slot, key: Hashable, compute: Callable[[], T]) -> T:
    """Kept with the slot's document, so that it goes when the registry does."""
    if not isinstance(slot, Schema):
        return compute()
    memory = slot.document.places
    if (slot, key) not in memory:
        memory[slot, key] = compute()
    return memory[slot, key]  # type: ignore[no-any-return]


def fault_in(value: object, slot: Slot) -> str | None:
    """How `jsonschema` finds that the value breaks the schema, if it does."""
    if not isinstance(slot, Schema):
        return None
    for node in slot.nodes:
        try:
            error = slot.document.violation(_as_json(value), node)
        except Undecidable:
            continue
        if error:
            is_pattern = error.validator == "pattern"
            cause = f"{error.instance!r} does not match {error.validator_value!r}" if is_pattern else error.message
            if error.validator == "multipleOf":
                cause = f"{error.instance!r} is not a multiple of {error.validator_value}"
            return cause + (f" (at {error.json_path.removeprefix('$')})" if error.absolute_path else "")
    return None


def _as_json(value: object) -> object:
    if isinstance(value, Instance):
        value = dict.fromkeys(methods_of(value)) | vars(value)
    if isinstance(value, dict):
        return {str(key): _as_json(part) for key, part in value.items()}
    return [_as_json(part) for part in value] if isinstance(value, list | tuple | set | frozenset) else value

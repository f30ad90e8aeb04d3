"""Writes a tool on one line, for a prompt. Shown a `def`, a small model writes the function's body."""

from collections.abc import Iterator
from dataclasses import dataclass

from contractcheck.english.words import shortened
from contractcheck.registry.stub_types import escaped, literal, note_on
from contractcheck.registry.stubs import default_of, received
from contractcheck.registry.tool import KEYWORD_ONLY, VAR_KEYWORD, Parameter, Tool, identifier
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Array, Const, Record, Scalar, Shape, Slot

# A shape that is longer loses its notes, and then its deepest levels.
LONGEST_RESULT = 2000
LONGEST_PARAMETER = 4000
MOST_VALUES = 50
_MOST_LEVELS = 8
_LONGEST_NOTE = 200
_FURTHER_LIMITS = "exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems".split()


def synopsis(tool: Tool, results: str | None = None, *, by_text: bool = False, as_dict: bool = False) -> str:
    """`results` is the host's key. A tool called `by_text`, and arguments `as_dict`, keep their published names."""

    def name_of(parameter: Parameter) -> str:
        return parameter.name if as_dict else identifier(parameter.name)

    def parameters() -> Iterator[str]:
        if not tool.lists_parameters and not tool.parameters:
            yield "..."
        by_position = True
        for each in tool.parameters:
            stars = "*" if each.is_variadic else "**" if each.kind is VAR_KEYWORD else ""
            if by_position and each.kind is KEYWORD_ONLY:
                yield "*"
            by_position = by_position and each.takes_position
            default = "" if each.required or stars else f" = {default_of(each.schema)}"
            yield f"{stars}{name_of(each)}: {_fitted(each.schema, is_input=True)}{default}"

    result = tool.learned or received(tool, results)
    head = f"{tool.name if by_text else tool.python_name}({', '.join(parameters())})"
    head += f" -> {_fitted(result, is_input=False)}" if result else ""
    said = " ".join(tool.description.split())
    notes = [f"{name_of(each)}: {note}" for each in tool.parameters if (note := _input_note(each.schema)) not in said]
    return escaped(" ".join(f"{head}{': ' if said or notes else ''}{said} {'; '.join(notes)}".split()))


def _input_note(slot: Slot) -> str:
    if not isinstance(slot, Schema):
        return ""
    limits = [f"({key}: {value})" for key in _FURTHER_LIMITS for value in slot.values_of(key)[:1]]
    return " ".join(filter(None, [note_on(slot), *limits]))


def _fitted(slot: Slot, is_input: bool) -> str:
    longest = LONGEST_PARAMETER if is_input else LONGEST_RESULT
    bare, levels = _Writer(is_input, has_notes=False), 1
    text = bare.union(slot, levels)
    while levels < _MOST_LEVELS and (deeper := bare.union(slot, levels + 1)) != text and len(deeper) <= longest:
        text, levels = deeper, levels + 1
    noted = _Writer(is_input, has_notes=True).union(slot, levels)
    return noted if len(noted) <= longest else text


@dataclass(frozen=True)
class _Writer:
    is_input: bool
    has_notes: bool

    def union(self, slot: Slot | None, levels: int, outer: tuple[Slot, ...] = ()) -> str:
        if slot is None or slot in outer:
            return "..." if slot else "Any"
        parts = list(dict.fromkeys(self._shape(shape, levels, (*outer, slot)) for shape in slot.shapes))
        more = [f"... ({len(parts) - MOST_VALUES} more)"] if len(parts) > MOST_VALUES else []
        return " | ".join([*parts[:MOST_VALUES], *more]) or "Any"

    def _shape(self, shape: Shape, levels: int, outer: tuple[Slot, ...]) -> str:
        def inside(slot: Slot | None, is_optional: bool = False) -> str:
            return self.union(slot, levels - 1, outer) + self._note(slot, is_optional)

        match shape:
            case Const(value=value):
                return literal(value)
            case Scalar(parsed=content) if content:
                return f"str (JSON text of {self.union(content, levels, outer)})"
            case Scalar(cls=cls):
                return cls.__name__
            case Record() | Array() if not levels:
                return "..."
            case Array(prefix=(), cls=cls):
                return f"{cls.__name__}[{inside(shape.rest)}]"
            case Array():
                parts = ", ".join([*map(inside, shape.prefix), *["..."] * bool(shape.rest)])
                return f"({parts})" if shape.cls is tuple else f"[{parts}]"
            case Record(class_name=name) if shape.fields or name:
                # Many output schemas require nothing at all, which does not mean that every field may be missing.
                needed = shape.required if shape.required or self.is_input else shape.fields
                fields = ", ".join(
                    f"{key if name else literal(key)}: {inside(slot, key not in needed)}"
                    for key, slot in shape.fields.items()
                )
                return f"{name}({fields})" if name else f"{{{fields}}}"
            case Record():
                return f"dict[{self.union(shape.keys, 1, outer) if shape.keys else 'str'}, {inside(shape.rest)}]"
        return "Any"

    def _note(self, slot: Slot | None, is_optional: bool) -> str:
        note = (_input_note if self.is_input else note_on)(slot) if slot and self.has_notes else ""
        said = "; ".join(filter(None, ["optional" * is_optional, shortened(note, _LONGEST_NOTE)]))
        return f" ({said})" if said else ""

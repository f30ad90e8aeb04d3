"""Writes a tool on one line, for a prompt. Shown a `def`, a small model writes the function's body."""

from collections.abc import Iterator
from itertools import count

from contractcheck.english.words import shortened
from contractcheck.registry.stub_types import escaped, literal, note_on
from contractcheck.registry.stubs import default_of, received
from contractcheck.registry.tool import KEYWORD_ONLY, VAR_KEYWORD, Tool
from contractcheck.shapes.shape import Array, Const, Record, Scalar, Shape, Slot

# A shape loses its deepest levels until it fits.
LONGEST_SHAPE = 1200
_MOST_LEVELS = 8
_LONGEST_FIELD_NOTE = 80


def synopsis(tool: Tool, results: str | None = None) -> str:
    """`results` is the host's key of that name."""
    result = tool.learned or received(tool, results)
    head = f"{tool.python_name}({', '.join(_parameters(tool))})" + (f" -> {_fitted(result)}" if result else "")
    said = " ".join(tool.description.split())
    notes = [f"{each.name}: {note}" for each in tool.parameters if (note := note_on(each.schema)) not in said]
    return escaped(" ".join(f"{head}{': ' if said or notes else ''}{said} {'; '.join(notes)}".split()))


def _parameters(tool: Tool) -> Iterator[str]:
    if not tool.lists_parameters and not tool.parameters:
        yield "..."
    by_position = True
    for each in tool.parameters:
        stars = "*" if each.is_variadic else "**" if each.kind is VAR_KEYWORD else ""
        if by_position and each.kind is KEYWORD_ONLY:
            yield "*"
        by_position = by_position and each.takes_position
        default = "" if each.required or stars else f" = {default_of(each.schema)}"
        yield f"{stars}{each.name}: {_fitted(each.schema)}{default}"


def _fitted(slot: Slot) -> str:
    text = _union(slot, 1, ())
    for levels in count(2):
        deeper = _union(slot, levels, ())
        if deeper == text or len(deeper) > LONGEST_SHAPE or levels > _MOST_LEVELS:
            break
        text = deeper
    return text


def _union(slot: Slot | None, levels: int, outer: tuple[Slot, ...]) -> str:
    if slot is None or slot in outer:
        return "..." if slot else "Any"
    return " | ".join(dict.fromkeys(_shape(shape, levels, (*outer, slot)) for shape in slot.shapes)) or "Any"


def _shape(shape: Shape, levels: int, outer: tuple[Slot, ...]) -> str:
    match shape:
        case Const(value=value):
            return literal(value)
        case Scalar(parsed=content) if content:
            return f"str (JSON text of {_union(content, levels, outer)})"
        case Scalar(cls=cls):
            return cls.__name__
        case Record() | Array() if not levels:
            return "..."
        case Array(prefix=(), cls=cls):
            return f"{cls.__name__}[{_union(shape.rest, levels - 1, outer)}]"
        case Array():
            parts = [_union(slot, levels - 1, outer) for slot in shape.prefix] + ["..."] * bool(shape.rest)
            return f"({', '.join(parts)})" if shape.cls is tuple else f"[{', '.join(parts)}]"
        case Record(class_name=name) if shape.fields or name:
            fields = ", ".join(
                _field(shape, key, _union(slot, levels - 1, outer)) for key, slot in shape.fields.items()
            )
            return f"{name}({fields})" if name else f"{{{fields}}}"
        case Record():
            keys = _union(shape.keys, 1, outer) if shape.keys else "str"
            return f"dict[{keys}, {_union(shape.rest, levels - 1, outer)}]"
    return "Any"


def _field(record: Record, key: object, shape: str) -> str:
    # Many schemas require nothing at all, which does not mean that every field may be missing.
    is_optional = bool(record.required) and key not in record.required
    notes = filter(None, ["optional" * is_optional, shortened(note_on(record.fields[key]), _LONGEST_FIELD_NOTE)])
    said = "; ".join(notes)
    return f"{key if record.class_name else literal(key)}: {shape}" + (f" ({said})" if said else "")

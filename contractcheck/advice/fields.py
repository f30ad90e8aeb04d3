"""Where in a result the wanted value is."""

from collections.abc import Hashable, Iterable

from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import FieldRead
from contractcheck.english.words import closest, names
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import Path, descendants, dotted, rows_inside, subscripts
from contractcheck.shapes.shape import Array, Record, Scalar, Shape, Shapes

_DEEPEST_SUGGESTED = 3


def fields_of(shapes: Iterable[Shape]) -> list[str]:
    return list(dict.fromkeys(str(key) for shape in shapes if isinstance(shape, Record) for key in shape.fields))


def formats_of(shapes: Iterable[Shape]) -> list[str]:
    return [shape.format for shape in shapes if isinstance(shape, Scalar) and shape.format]


def fields_note(value: Snapshot) -> list[str]:
    fields = fields_of(value.shapes)
    return (
        [f"its only field is `{fields[0]}`" if len(fields) == 1 else f"its fields are {names(fields)}"]
        if fields
        else []
    )


def code_at(value: Snapshot, path: Path) -> str:
    return value.code + subscripts(path, value.shapes)


def where_field_lives(value: Snapshot, key: Hashable) -> Path | None:
    return next((path for path, _ in descendants(value.shapes) if path[-1] == key), None)


def place_in_results(tools: Iterable[Tool], key: str) -> str | None:
    places = ((tool, path) for tool in tools if tool.output for path, _ in descendants(tool.output.shapes))
    return next((f"{tool.python_name}(){dotted(path)}" for tool, path in places if path[-1] == key), None)


def rows_of(value: Snapshot) -> str | None:
    """The code for the rows inside an envelope or a mapping."""
    if any(isinstance(shape, Record) and not shape.fields for shape in value.shapes):
        return f"`{value.code}.values()`"
    return names((code_at(value, path) for path in rows_inside(value.shapes)), "or") or None


def instead_of_read(read: FieldRead, called: Iterable[Tool]) -> str:
    owner, key, fields = read.subject, str(read.key), fields_of(read.subject.shapes)
    if path := where_field_lives(owner, key):
        return f"`{key}` is further down: read `{code_at(owner, path)}`"
    if read.feeds and read.feeds.name in fields:
        return f"read `{code_at(owner, (read.feeds.name,))}`, which matches the parameter's name"
    if near := closest(key, fields):
        return f"read `{code_at(owner, (near,))}`"
    # The result that the owner is part of, then the program's other results.
    tools = dict.fromkeys([*(output.call.tool for output in owner.provenance.outputs), *called])
    if place := place_in_results(tools, key):
        return f"`{key}` is not here but at `{place}`"
    if read.feeds and (part := part_that_fits(owner, read.feeds)) and "[i]" not in part:
        return f"read `{part}`, the field that fits `{read.feeds.name}`"
    if read.access == "in" and (rows := rows_of(owner)):
        return f"`in` looks at the record's keys; to search its rows, use {rows}"
    return "read one of the declared fields, or get this from another tool"


def part_that_fits(value: Snapshot, parameter: Parameter) -> str | None:
    """The code for the part of `value` that was most likely meant for the parameter."""
    fitting = [
        path for path, slot in descendants(value.shapes, depth=_DEEPEST_SUGGESTED) if fit(slot, parameter.schema).holds
    ]
    by_name = {str(path[-1]): path for path in reversed(fitting) if isinstance(path[-1], str)}
    nearest = [path for path in fitting if len(path) == len(fitting[0])]
    path = by_name.get(closest(parameter.name, by_name) or "") or (nearest[0] if len(nearest) == 1 else None)
    return None if path is None else code_at(value, path)


def fixed_length(value: Snapshot) -> int | None:
    return next((len(shape.prefix) for shape in value.shapes if isinstance(shape, Array) and shape.rest is None), None)


def sibling_named(value: Snapshot, parameter: Parameter) -> str | None:
    """The field beside the one that is passed which is named as the parameter is."""
    for output in value.provenance.outputs:
        record = output.call.output(output.path[:-1])
        if near := closest(parameter.name, fields_of(record.declared)):
            return str(record.below(near))
    return None


def plain_result(tool: Tool) -> Shapes:
    """A tool's result, or its only field if that is all there is to it."""
    match tool.output.shapes if tool.output else ():
        case (Record(fields=fields, rest=None),) if len(fields) == 1:
            return next(iter(fields.values())).shapes
        case shapes:
            return shapes

"""Where in a result the wanted value is."""

from collections.abc import Hashable, Iterable

from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, FieldRead, ToolCall
from contractcheck.english.nouns import are_opposed
from contractcheck.english.spelling import (
    WRAPPERS,
    is_another_id,
    is_of_any_thing,
    is_respelling,
    is_synonym,
    may_mean,
    meant_name,
)
from contractcheck.english.words import names, stems_of
from contractcheck.program import editing
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rule.remedies import Help, Remedy
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import ANY_KEY, Path, descendants, dotted, rows_inside, subscripts
from contractcheck.shapes.shape import Array, Record, Scalar, Shape, Shapes

_DEEPEST_SUGGESTED = 3


def fields_of(shapes: Iterable[Shape]) -> list[str]:
    return list(dict.fromkeys(str(key) for shape in shapes if isinstance(shape, Record) for key in shape.fields))


def formats_of(shapes: Iterable[Shape]) -> list[str]:
    return [shape.format for shape in shapes if isinstance(shape, Scalar) and shape.format]


def fields_note(value: Snapshot) -> list[str]:
    fields = fields_of(value.shapes)
    return [f"its {'only field is' if len(fields) == 1 else 'fields are'} {names(fields)}"] if fields else []


def code_at(value: Snapshot, path: Path) -> str:
    return value.code + subscripts(path, value.shapes)


def descent(value: Snapshot, path: Path) -> Edits:
    """Rewrites the value's code to that of its part, if no step on the way is one of many."""
    if any(not isinstance(step, str) or step == ANY_KEY for step in path):
        return ()
    return editing.descend(
        value.site, [(str(path[at]), _is_attribute(value, path[: at + 1])) for at in range(len(path))]
    )


def _is_attribute(value: Snapshot, path: Path) -> bool:
    return not subscripts(path, value.shapes).endswith("]")


def read_at(owner: Snapshot, key_site: Site, path: Path) -> Edits:
    """Rewrites a read of one key from `owner` to a read at `path`."""
    above = descent(owner, path[:-1]) if path[:-1] else ()
    last = editing.rename_key(key_site, str(path[-1]), _is_attribute(owner, path)) if above or not path[:-1] else ()
    return above + last if last else ()


def entity_of(output: Output) -> frozenset[str]:
    """The words for what is at this place of a result: its nearest key that names a thing, or else the tool's name."""
    keys = [step for step in output.path if isinstance(step, str) and not stems_of(step) <= WRAPPERS]
    return stems_of(keys[-1] if keys else output.call.tool.name)


def about(value: Snapshot) -> frozenset[str]:
    return frozenset().union(*map(entity_of, value.provenance.outputs))


def where_field_lives(value: Snapshot, key: Hashable) -> Path | None:
    return next((path for path, _ in descendants(value.shapes) if path[-1] == key), None)


def place_in_results(tools: Iterable[Tool], key: str) -> str | None:
    """None for a key that any thing has, since another thing's would not do."""
    places = ((tool, path) for tool in tools if tool.output for path, _ in descendants(tool.output.shapes))
    found = (f"{tool.python_name}(){dotted(path)}" for tool, path in places if path[-1] == key)
    return None if is_of_any_thing(key) else next(found, None)


def rows_of(value: Snapshot) -> str | None:
    """The code for the rows inside an envelope or a mapping."""
    if is_mapping(value):
        return f"`{value.code}.values()`"
    return names((code_at(value, path) for path in rows_inside(value.shapes)), "or") or None


def is_mapping(value: Snapshot) -> bool:
    return any(isinstance(shape, Record) and not shape.fields for shape in value.shapes)


def instead_of_read(read: FieldRead, called: Iterable[Tool]) -> Help:
    owner, key = read.subject, str(read.key)
    near, below = _meant_field(read), _places_below(owner, key)
    if near and (not below or is_respelling(key, near)):
        is_safe = read.raises and is_respelling(key, near)
        help = f"read `{code_at(owner, (near,))}`{_reason(read, near)}"
        return Remedy(help, lambda: read_at(owner, read.site, (near,)), (owner,), is_safe)
    if len(below) == 1 and not near:
        help = f"`{key}` is further down: read `{code_at(owner, below[0])}`"
        return Remedy(help, lambda: read_at(owner, read.site, below[0]), (owner,))
    if below:
        options = [*below, *([(near,)] if near else [])]
        return f"read the one that is meant: {names((code_at(owner, path) for path in options), 'or')}"
    # The result that the owner is part of, then the program's other results.
    tools = dict.fromkeys([*(output.call.tool for output in owner.provenance.outputs), *called])
    if place := place_in_results(tools, key):
        return f"`{key}` is not here but at `{place}`"
    if read.access == "in" and (rows := rows_of(owner)):
        return f"`in` looks at the record's keys; to search its rows, use {rows}"
    return "read one of the declared fields, or get this from another tool"


def _reason(read: FieldRead, field: str) -> str:
    if read.feeds and read.feeds.name == field:
        return ", which matches the parameter's name"
    return f", the field that fits `{read.feeds.name}`" if read.feeds and is_synonym(str(read.key), field) else ""


def _meant_field(read: FieldRead) -> str | None:
    """That a field suits the parameter which the value feeds is no evidence alone: a reply goes to the `sender`."""
    key, fields, words = str(read.key), fields_of(read.subject.shapes), about(read.subject)
    if near := meant_name(key, fields, words):
        return near
    needed = meant_name(read.feeds.name, fields, words) if read.feeds else None
    if read.feeds and not needed:
        places = descendants(read.subject.shapes, depth=1)
        alike = {str(at) for (at,), slot in places if is_synonym(key, str(at)) and fit(slot, read.feeds.schema).holds}
        needed = alike.pop() if len(alike) == 1 else None
    only = needed or (fields[0] if len(fields) == 1 else None)
    if only and len(fields) == 1 and stems_of(f"{key} {only}") <= WRAPPERS:
        return only
    return only if only and may_mean(key, only) and (needed or stems_of(key) <= stems_of(only)) else None


def _places_below(owner: Snapshot, key: str) -> list[Path]:
    """The nearest places that have the key, or that spell it with their holder's name, as `bill.id` does `bill_id`."""
    found = []
    for path, _ in descendants(owner.shapes):
        holders = stems_of(" ".join(step for step in path[:-1] if isinstance(step, str)))
        is_its_own = not is_of_any_thing(key) or holders <= WRAPPERS | about(owner) or len(fields_of(owner.shapes)) == 1
        if path[1:] and (
            (path[-1] == key and is_its_own) or is_respelling(key, dotted(path[-2:]).replace("[]", "[0]"))
        ):
            found.append(path)
    return [path for path in dict.fromkeys(found) if len(path) == len(found[0])]


def part_for(value: Snapshot, parameter: Parameter) -> Path | None:
    """The part of `value` that is named as the parameter is, or is all that it holds. To fit is not enough."""
    places = list(descendants(value.shapes, depth=_DEEPEST_SUGGESTED))
    fitting = [path for path, slot in places if not fit(slot, parameter.schema).fails]
    outputs = value.provenance.outputs
    for depth in range(1, _DEEPEST_SUGGESTED + 1):
        found = []
        for holder in dict.fromkeys(path[:-1] for path in fitting if len(path) == depth):
            keys = [path[-1] for path in fitting if path[:-1] == holder and isinstance(path[-1], str)]
            words = frozenset().union(*(entity_of(each.call.output((*each.path, *holder))) for each in outputs))
            near = meant_name(parameter.name, map(str, keys), words)
            is_anothers = holder and near and is_of_any_thing(parameter.name) and not words <= about(value)
            found += [(*holder, near)] if near and not is_anothers else []
        if found:
            return found[0] if len(found) == 1 else None
    parts = list(dict.fromkeys(path for path, _ in places if len(path) == 1))
    is_all = len(parts) == 1 and parts[0] in fitting and parts[0] != (ANY_KEY,)
    return parts[0] if is_all and not is_another_id(str(parts[0][0]), parameter.name) else None


def fixed_length(value: Snapshot) -> int | None:
    return next((len(shape.prefix) for shape in value.shapes if isinstance(shape, Array) and shape.rest is None), None)


def sibling_named(value: Snapshot, parameter: Parameter) -> Output | None:
    """The field beside the one that is passed which is named as the parameter is."""
    for output in value.provenance.outputs if value.provenance.copied else ():
        record = output.call.output(output.path[:-1])
        near = meant_name(parameter.name, fields_of(record.declared), entity_of(record))
        if near and output.path and near != output.path[-1] and not are_opposed(str(output.path[-1]), near):
            return record.below(near)
    return None


def pass_instead(call: ToolCall, argument: Argument, better: Output) -> Remedy:
    """It is a fix where the argument reads a field beside the better one."""
    used = argument.value.provenance.outputs[0]
    is_beside = used.call is better.call and used.path[:-1] == better.path[:-1] and used.path[-1] == argument.spelled

    def edits() -> Edits:
        return editing.read_other_key(argument.site, str(better.path[-1])) if is_beside else ()

    return Remedy(f"pass `{better}`", edits, (call, argument.value))


def plain_result(tool: Tool) -> Shapes:
    """A tool's result, or its only field if that is all there is to it."""
    match tool.output.shapes if tool.output else ():
        case (Record(fields=fields, rest=None),) if len(fields) == 1:
            return next(iter(fields.values())).shapes
        case shapes:
            return shapes

"""Works out what to write instead, for the rules' `help` lines."""

import builtins
import importlib
import sys
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from types import GeneratorType

from contractcheck.dataflow.callables import Closure, Partial, ToolFunction
from contractcheck.dataflow.facts import Argument, FieldRead, ToolCall, UnboundName
from contractcheck.dataflow.provenance import Output, Step
from contractcheck.dataflow.snapshots import Snapshot
from contractcheck.grounding.literals import PassedLiteral
from contractcheck.registry.effects import Effect, effect_of
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome, failed, passed, undecided, warned
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import Path, descendants, dotted, rows_inside, subscripts
from contractcheck.shapes.shape import NONE, Array, Const, Record, Scalar, Shape, Shapes, literal_text
from contractcheck.words import closest, names, stems_of

_USUAL_IMPORTS = (
    "datetime",
    "collections",
    "math",
    "itertools",
    "functools",
    "operator",
    "statistics",
    "dataclasses",
    "typing",
)


def fields_of(shapes: Iterable[Shape]) -> list[str]:
    return list(dict.fromkeys(str(key) for shape in shapes if isinstance(shape, Record) for key in shape.fields))


def fields_note(value: Snapshot) -> list[str]:
    fields = fields_of(value.shapes)
    return (
        [f"its only field is `{fields[0]}`" if len(fields) == 1 else f"its fields are {names(fields)}"]
        if fields
        else []
    )


def where_field_lives(value: Snapshot, key: Hashable) -> Path | None:
    return next((path for path, _ in descendants(value.shapes) if path[-1] == key), None)


def rows_of(value: Snapshot) -> str | None:
    """The code for the rows inside an envelope or a mapping."""
    if any(isinstance(shape, Record) and not shape.fields for shape in value.shapes):
        return f"`{value.code}.values()`"
    return names((value.code + subscripts(path) for path in rows_inside(value.shapes)), "or") or None


def instead_of_read(read: FieldRead, calls: Iterable[ToolCall]) -> str:
    owner, key, fields = read.owner, str(read.key), fields_of(read.owner.shapes)
    if path := where_field_lives(owner, key):
        return f"`{key}` is further down: read `{owner.code}{subscripts(path)}`"
    if read.feeds and read.feeds.name in fields:
        return f"read `{owner.code}{subscripts((read.feeds.name,))}`, which matches the parameter's name"
    if near := closest(key, fields):
        return f"read `{owner.code}{subscripts((near,))}`"
    # The result that the owner is part of, then the program's other results.
    tools = dict.fromkeys([*(output.call.tool for output in owner.provenance.outputs), *(call.tool for call in calls)])
    for tool in tools:
        for path, _ in descendants(tool.output.shapes) if tool.output else ():
            if path[-1] == key:
                return f"`{key}` is not here but at `{tool.python_name}(){dotted(path)}`"
    if read.feeds and (part := part_that_fits(owner, read.feeds)) and "[i]" not in part:
        return f"read `{part}`, the field that fits `{read.feeds.name}`"
    if read.access == "in" and (rows := rows_of(owner)):
        return f"`in` looks at the record's keys; to search its rows, use {rows}"
    return "read one of the declared fields, or get this from another tool"


def part_that_fits(value: Snapshot, parameter: Parameter) -> str | None:
    """The code for the part of `value` that was most likely meant for the parameter."""
    fitting = [path for path, slot in descendants(value.shapes, depth=3) if fit(slot, parameter.schema).holds]
    by_name = {str(path[-1]): path for path in reversed(fitting) if isinstance(path[-1], str)}
    nearest = [path for path in fitting if len(path) == len(fitting[0])]
    path = by_name.get(closest(parameter.name, by_name) or "") or (nearest[0] if len(nearest) == 1 else None)
    return None if path is None else value.code + subscripts(path)


def instead_of_argument(argument: Argument) -> str:
    value, parameter, found = argument.value, argument.parameter, argument.fit
    assert parameter and found
    if found.advice:
        return found.advice
    if not found.path and found.wrong_type:
        wanted = {shape.python_type for shape in parameter.schema.shapes}
        given = {shape.python_type for shape in value.shapes}
        if part := part_that_fits(value, parameter):
            return f"pass `{part}`" + (", one call for each element" if "[i]" in part else "")
        if list in wanted and not any(isinstance(shape, Array | Record) for shape in value.shapes):
            return f"pass `[{value.code}]`"
        if any(isinstance(shape, Scalar) and shape.parsed for shape in value.shapes):
            return f"parse it first, with `json.loads({value.code})`"
        if not value.constant or str(value.constant.value).replace(".", "").isdigit():
            for cls in (int, float, str):
                if cls in wanted and given <= {int, float, str}:
                    return f"convert it, with `{cls.__name__}({value.code})`"
    return f"pass {found.expected}" + (f" at `{subscripts(found.path)}`" if found.path else "")


def mismatch(call: ToolCall, argument: Argument) -> str:
    assert argument.parameter and argument.fit
    place = argument.parameter.name + dotted(argument.fit.path)
    return f"`{place}` of `{call.name}` takes {argument.fit.expected}, but gets {argument.fit.found}"


def safe_to_suggest(name: str, registry: Registry) -> list[Tool]:
    """A write is offered only for a name that is itself a write: a model will take the suggestion."""
    may_write = effect_of(name, "", {}) is Effect.WRITE
    return [tool for tool in registry if may_write or tool.effect is not Effect.WRITE]


def closest_tool(name: str, registry: Registry) -> Tool | None:
    tools = {tool.python_name: tool for tool in safe_to_suggest(name, registry)}
    related = [each for each in tools if stems_of(each) & stems_of(name)] if len(tools) > 200 else tools
    return tools.get(closest(name, related) or "")


def missing_import(name: str) -> str | None:
    """The import that would define a well-known name."""
    root, _, member = name.partition(".")
    if root == "datetime" and member and not hasattr(importlib.import_module(root), member.partition(".")[0]):
        return "from datetime import datetime"
    home = next((module for module in _USUAL_IMPORTS if hasattr(importlib.import_module(module), root)), None)
    if root in sys.stdlib_module_names and (member or not home):
        return f"import {root}"
    return f"from {home} import {root}" if home and not hasattr(builtins, root) else None


def is_meant_as_tool(name: UnboundName, registry: Registry) -> bool:
    """Whether an unbound name is an unknown tool, and not an ordinary undefined name."""
    if not name.is_called or name.is_local:
        return False
    root, dot, _ = name.name.partition(".")
    if dot:
        return registry.is_namespace(root) or (
            registry.get(name.name.rpartition(".")[2]) is not None and not missing_import(name.name)
        )
    if name.name in sys.stdlib_module_names or not missing_import(name.name):
        return closest_tool(name.name, registry) is not None or closest(name.name, name.nearby) is None
    return closest_tool(name.name, registry) is not None and name.name.islower()


def meant_parameters(call: ToolCall) -> dict[Argument, Parameter]:
    """For each unknown keyword, the free parameter that it most likely misspells."""
    if not call.unknown:
        return {}
    given = {argument.parameter for argument in call.arguments}
    free = {parameter.name: parameter for parameter in call.tool.parameters if parameter not in given}
    meant = {}
    for argument in call.unknown:
        if near := closest(argument.keyword or "", free):
            meant[argument] = free.pop(near)
    unmatched = [argument for argument in call.unknown if argument not in meant]
    missing = [parameter for parameter in call.missing if parameter.name in free]
    return meant | dict(zip(unmatched, missing, strict=True)) if len(unmatched) == len(missing) == 1 else meant


def is_tool_output(argument: Argument) -> bool:
    """Whether what is judged is a tool's output as it came, and not something that the program made."""
    assert argument.fit
    parts = [
        part
        for path, part in argument.value.parts()
        if path[: len(argument.fit.path)] == argument.fit.path[: len(path)]
    ]
    return bool(parts) and all(part.provenance.copied and part.provenance.has(Output) for part in parts)


def is_unspread(argument: Argument) -> bool:
    parameter, found = argument.parameter, argument.fit
    is_iterable = all(isinstance(shape, Array) for shape in argument.value.shapes)
    return bool(
        parameter
        and parameter.is_variadic
        and found
        and found.fails
        and not found.path
        and is_iterable
        and not argument.is_spread
    )


def fixed_length(value: Snapshot) -> int | None:
    return next((len(shape.prefix) for shape in value.shapes if isinstance(shape, Array) and shape.rest is None), None)


def judge_fit(call: ToolCall, argument: Argument) -> Iterator[Outcome]:
    found, parameter = argument.fit, argument.parameter
    assert found and parameter
    if found.holds:
        yield passed(argument)
    elif not found.fails:
        yield undecided(
            argument, f"`{parameter.name}` of `{call.name}` gets `{argument.value.label}`, but {found.reason}"
        )
    elif (
        argument.value.constant == NONE
        and not parameter.required
        and parameter.takes_keyword
        and all(d is None for d in parameter.schema.values_of("default"))
    ):
        yield undecided(
            argument, f"`{parameter.name}` of `{call.name}` gets `None`, which only some hosts take as leaving it out"
        )
    elif not (other := _swapped_with(call, argument)):
        yield failed(
            argument,
            mismatch(call, argument),
            help=instead_of_argument(argument),
            label=f"passed as `{parameter.name}`",
            before=argument.value.trail,
        )
    elif call.arguments.index(argument) < call.arguments.index(other):
        yield failed(
            argument,
            mismatch(call, argument),
            help=f"swap it with `{other.value.code}`",
            notes=[f"the signature is `{call.tool.signature}`"],
        )


def _swapped_with(call: ToolCall, argument: Argument) -> Argument | None:
    """The other of two wrong arguments, if each fits the other's parameter."""
    wrong = [each for each in call.arguments if each.fit and each.fit.fails and each is not argument]
    if len(wrong) != 1 or wrong[0].parameter is None or argument.parameter is None:
        return None
    crosswise = fit(argument.value, wrong[0].parameter.schema), fit(wrong[0].value, argument.parameter.schema)
    return None if any(each.fails for each in crosswise) else wrong[0]


def from_nowhere(facts: Facts, literal: PassedLiteral) -> Outcome:
    call = literal.call
    places = "the task, the registry or an earlier output" if facts.history.steps else "the task or the registry"
    message = f"the {literal.kind} `{literal_text(literal.value)}` is not in {places}, and comes from no tool"
    producer = _producer_of(facts.registry, literal.name, call.tool)
    remedy = f"take it from `{producer}`" if producer else "take it from the task or from a tool's result"
    passing = Step(literal.argument.site, f"passed as `{literal.name}` of `{call.name}`")
    return warned(literal.site, message, help=remedy, label="comes from nowhere", after=[passing])


def _producer_of(registry: Registry, name: str, consumer: Tool) -> str | None:
    """A place in another tool's result that has the parameter's name, and does not need such a value itself."""
    for tool in islice(registry, 200):
        if tool is not consumer and tool.output and name not in tool.by_keyword and tool.effect is not Effect.WRITE:
            for path, _ in descendants(tool.output.shapes):
                if path[-1] == name:
                    return f"{tool.python_name}(){dotted(path)}"
    return None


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


def unserialisable_parts(value: Snapshot, path: Path = ()) -> Iterator[tuple[Path, str, str, bool]]:
    """Each part with no JSON form: where, what it is, what to write, and whether no host can convert it."""
    faults = [_no_json_form(shape) for shape in value.shapes]
    if faults and all(faults) and faults[0]:
        yield path, *faults[0]
    elif len(value.shapes) == 1:
        for (step,), slot in descendants(value.shapes, depth=1):
            if isinstance(slot, Snapshot):
                yield from unserialisable_parts(slot, (*path, step))


def _no_json_form(shape: Shape) -> tuple[str, str, bool] | None:
    cls = shape.python_type
    if cls is GeneratorType:
        return "an iterator", "collect it, with `list(...)`", True
    if cls is type:
        return "a class", "answer with its `.__name__`", True
    if isinstance(shape, Closure | Partial | ToolFunction):
        return "a function", "call it", True
    if isinstance(shape, Array) and cls not in (list, tuple):
        return shape.describe(), "convert it, with `sorted(...)` or `list(...)`", False
    if isinstance(shape, Const | Scalar) and cls not in (str, int, float, bool, type(None), Exception):
        return Scalar(cls or object).describe(), "convert it to text", False
    return None

"""What is wrong with an argument, and what to pass instead."""

import re
from collections.abc import Iterator

from contractcheck.advice.fields import code_at, descent, formats_of, part_for, pass_instead, sibling_named
from contractcheck.advice.misuses import parsing
from contractcheck.advice.swaps import fit_crosswise, swap
from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english.nouns import FREE_TEXT, NON_IDENTIFYING
from contractcheck.english.spelling import is_another_id
from contractcheck.english.value_kinds import kind_named
from contractcheck.english.words import stems_of
from contractcheck.program import editing, usage
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome, failed, passed, undecided, warned
from contractcheck.rule.remedies import Help, Remedy
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import Path, descendants, dotted, subscripts
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import NONE, Array, Const, Scalar, Shapes

_NUMERAL = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")


def is_tool_output(argument: Argument) -> bool:
    """Whether what is judged is a tool's output as it came, and not something that the program made."""
    assert argument.fit
    if not argument.value.provenance.has(Output):
        return False
    if argument.value.is_plain:
        return argument.value.provenance.copied
    parts = [
        part
        for path, part in argument.value.parts()
        if path[: len(argument.fit.path)] == argument.fit.path[: len(path)]
    ]
    return bool(parts) and all(part.provenance.copied and part.provenance.has(Output) for part in parts)


def is_unspread(argument: Argument) -> bool:
    parameter, found = argument.parameter, argument.fit
    return bool(
        parameter
        and parameter.is_variadic
        and found
        and found.fails
        and not found.path
        and all(isinstance(shape, Array) for shape in argument.value.shapes)
        and not argument.is_spread
    )


def for_unspread(call: ToolCall, argument: Argument) -> Remedy:
    code = argument.value.code
    spread = f"*({code})" if " for " in code and code[0] not in "[({" else f"*{code}"
    return Remedy(f"spread it: `{spread}`", lambda: editing.spread(argument.site), (call, argument.value))


def judge_fit(facts: Facts, call: ToolCall, argument: Argument) -> Iterator[Outcome]:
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
    elif argument.is_vetted:
        yield undecided(argument, f"{_mismatch(call, argument)}, unless the program has ruled that out")
    elif found.is_advisory:
        note = "in the draft that the schema names, `format` is an annotation, which the tool need not enforce"
        yield warned(argument, _mismatch(call, argument), help=instead_of_argument(facts, call, argument), notes=[note])
    elif not (other := _swapped_with(call, argument)):
        yield failed(
            argument,
            _mismatch(call, argument),
            help=instead_of_argument(facts, call, argument),
            label=f"passed as `{parameter.name}`",
            before=argument.value.trail,
        )
    elif call.arguments.index(argument) < call.arguments.index(other):
        yield failed(
            argument,
            _mismatch(call, argument),
            help=swap(call, argument, other),
            notes=[f"the signature is `{call.tool.signature}`"],
        )


def _swapped_with(call: ToolCall, argument: Argument) -> Argument | None:
    """The other of two wrong arguments, if they seem to be swapped."""
    wrong = [each for each in call.arguments if each.fit and each.fit.fails and each is not argument]
    return wrong[0] if len(wrong) == 1 and fit_crosswise(argument, wrong[0]) else None


def _mismatch(call: ToolCall, argument: Argument) -> str:
    assert argument.parameter and argument.fit
    place = argument.parameter.name + dotted(argument.fit.path)
    return f"`{place}` of `{call.name}` takes {argument.fit.expected}, but gets {argument.fit.found}"


def instead_of_argument(facts: Facts, call: ToolCall, argument: Argument) -> Help:
    parameter, found = argument.parameter, argument.fit
    assert parameter and found
    if found.advice and found.meant:
        old, new = found.meant[0], found.meant[-1]

        def edits() -> Edits:
            if (site := _written_at(facts, argument)) is None:
                return ()
            is_key = len(found.meant) > 1
            return editing.rename_dict_key(site, str(old), str(new)) if is_key else editing.rewrite_literal(site, new)

        return Remedy(found.advice, edits, (call,))
    # The other of two that are swapped may fit where it stands, as any text does.
    literals = [each for each in call.arguments if each is not argument and each.parameter and each.value.constant]
    others = [each for each in literals if fit(each.value, parameter.schema).holds and fit_crosswise(argument, each)]
    if len(others) == 1 and not found.wrong_type and not found.path and parameter.schema.values_of("format"):
        return swap(call, argument, others[0])
    remedy = _for_wrong_type(facts, call, argument) if found.wrong_type else None
    return remedy or found.advice or f"pass {found.expected}" + f" at `{subscripts(found.path)}`" * bool(found.path)


def pass_literal(facts: Facts, call: ToolCall, argument: Argument, value: object, help: str) -> Remedy:
    def edits() -> Edits:
        return editing.rewrite_literal(site, value) if (site := _written_at(facts, argument)) else ()

    return Remedy(help, edits, (call,))


def _written_at(facts: Facts, argument: Argument) -> Site | None:
    """Where the part of the argument that is wrong is written out."""
    path = (*([argument.keyword] if argument.is_spread else []), *(argument.fit.path if argument.fit else ()))
    return usage.written_at(argument.site, path, follows=facts.analysis.is_finished)


def _for_wrong_type(facts: Facts, call: ToolCall, argument: Argument) -> Remedy | None:
    parameter, found = argument.parameter, argument.fit
    assert parameter and found
    value = dict(argument.value.parts()).get(found.path, None if found.path else argument.value)
    shapes = _shapes_at(parameter.schema, found.path)
    wanted = {shape.python_type for shape in shapes}
    if value is None:
        return None
    place = f" at `{subscripts(found.path)}`" * bool(found.path)
    if value.constant and (converted := _converted(value.constant.value, wanted)):
        return pass_literal(facts, call, argument, converted.value, f"write {converted.describe()}{place}")
    if found.path or argument.is_spread:
        return None
    site, made_for = argument.site, (call, value)
    if path := part_for(value, parameter):
        help = f"pass `{code_at(value, path)}`" + ", one call for each element" * (... in path)
        return Remedy(help, lambda: descent(value, path), made_for)
    if sibling := sibling_named(value, parameter):
        return pass_instead(call, argument, sibling)
    if any(isinstance(shape, Scalar) and shape.parsed for shape in value.shapes) and wanted & {list, dict}:
        return Remedy(f"parse it first, with `json.loads({value.code})`", lambda: parsing(facts, site), made_for)
    elements = [shape.rest for shape in shapes if isinstance(shape, Array) and isinstance(shape.rest, Schema)]
    holds_several = value.constant is not None and "," in str(value.constant.value)
    if any(not fit(value, each).fails for each in elements) and not holds_several and value.constant != NONE:
        return Remedy(f"pass `[{value.code}]`", lambda: editing.put_in_list(site), made_for)
    cls = next((cls for cls in (float, int, str) if cls in wanted), None)
    if cls is None or not _is_convertible(argument):
        return None
    help = f"convert it, with `{cls.__name__}({value.code})`"
    return Remedy(help, lambda: editing.pass_through(site, cls.__name__), made_for)


def _shapes_at(schema: Schema, path: Path) -> Shapes:
    shapes = schema.shapes
    for step in path:
        slots = (slot for (key,), slot in descendants(shapes, depth=1) if key in (step, ...))
        shapes = tuple(shape for slot in slots for shape in slot.shapes)
    return shapes


def _converted(value: object, wanted: set[type | None]) -> Const | None:
    """The same literal as another type, where nothing is lost."""
    if type(value) in (int, float):
        return Const(str(value)) if str in wanted else None
    if isinstance(value, str) and bool in wanted and value.lower() in ("true", "false"):
        return Const(value.lower() == "true")
    if not isinstance(value, str) or not _NUMERAL.fullmatch(value):
        return None
    number = float(value) if "." in value else int(value)
    return Const(number) if float in wanted or type(number) in wanted else None


def _is_convertible(argument: Argument) -> bool:
    """Converting a value that is the wrong one altogether would only hide that."""
    value = argument.value
    if formats_of(value.shapes) or any(
        type(shape) is not Scalar or shape.cls not in (int, float, str) for shape in value.shapes
    ):
        return False
    outputs = value.provenance.outputs if value.provenance.copied else []
    fields = [str(each.path[-1]) for each in outputs if each.path and isinstance(each.path[-1], str)]
    return not any(
        kind_named(field) != kind_named(argument.name)
        or is_another_id(field, argument.name)
        or stems_of(field) <= NON_IDENTIFYING | FREE_TEXT
        for field in fields
    )

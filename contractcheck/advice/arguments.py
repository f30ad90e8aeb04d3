"""What is wrong with an argument, and what to pass instead."""

from collections.abc import Iterator

from contractcheck.advice.fields import part_that_fits
from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english.words import closest
from contractcheck.registry.tool import Parameter
from contractcheck.rule.outcomes import Outcome, failed, passed, undecided, warned
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import dotted, subscripts
from contractcheck.shapes.shape import NONE, Array, Record, Scalar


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
    if not argument.value.provenance.has(Output):
        return False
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
    elif argument.is_vetted:
        yield undecided(argument, f"{_mismatch(call, argument)}, unless the program has ruled that out")
    elif found.is_advisory:
        note = "in the draft that the schema names, `format` is an annotation, which the tool need not enforce"
        yield warned(argument, _mismatch(call, argument), help=_instead_of_argument(argument), notes=[note])
    elif not (other := _swapped_with(call, argument)):
        yield failed(
            argument,
            _mismatch(call, argument),
            help=_instead_of_argument(argument),
            label=f"passed as `{parameter.name}`",
            before=argument.value.trail,
        )
    elif call.arguments.index(argument) < call.arguments.index(other):
        yield failed(
            argument,
            _mismatch(call, argument),
            help=f"swap it with `{other.value.code}`",
            notes=[f"the signature is `{call.tool.signature}`"],
        )


def _swapped_with(call: ToolCall, argument: Argument) -> Argument | None:
    """The other of two wrong arguments, if they seem to be swapped."""
    wrong = [each for each in call.arguments if each.fit and each.fit.fails and each is not argument]
    return wrong[0] if len(wrong) == 1 and fit_crosswise(argument, wrong[0]) else None


def fit_crosswise(first: Argument, second: Argument) -> bool:
    """Whether each may fit the other's parameter."""
    assert first.parameter and second.parameter
    return not fit(first.value, second.parameter.schema).fails and not fit(second.value, first.parameter.schema).fails


def _mismatch(call: ToolCall, argument: Argument) -> str:
    assert argument.parameter and argument.fit
    place = argument.parameter.name + dotted(argument.fit.path)
    return f"`{place}` of `{call.name}` takes {argument.fit.expected}, but gets {argument.fit.found}"


def _instead_of_argument(argument: Argument) -> str:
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

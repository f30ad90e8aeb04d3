"""Whether an argument has a value that a rubric gives: yes, no, or None where that cannot be told."""

from collections.abc import Iterable

from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.python.comparisons import may_equal
from contractcheck.dataflow.python.kinds import unanimous
from contractcheck.registry.contracts import general
from contractcheck.registry.tool import Parameter
from contractcheck.shapes.paths import Path
from contractcheck.shapes.shape import Array, Const, Record, Shape, Slot, Unknown


def values_passed(call: ToolCall, parameter: Parameter, path: Path = ()) -> list[Snapshot]:
    given = [argument.value for argument in call.arguments if argument.parameter is parameter]
    if not path:
        return given
    return [
        part.below(path[len(at) :])
        for value in given
        for at, part in value.parts()
        if general(at)[: len(path)] == general(path)[: len(at)]
    ]


def has_value(call: ToolCall, parameter: Parameter, path: Path, choices: list[object]) -> bool | None:
    """Whether what is passed is one of `choices`. An argument that is left out has its default."""
    given = values_passed(call, parameter, path)
    if (
        call.open_reason
        or not call.is_well_formed
        or any(a.parameter is parameter and not a.is_judged for a in call.arguments)
    ):
        return None
    if parameter.is_variadic and len(choices) == 1 and isinstance(choices[0], list):
        return _same_elements(given, choices[0]) if all(value.constant for value in given) else None
    if not given and not path:
        defaults = parameter.schema.values_of("default")
        return defaults[0] in choices if defaults else True if parameter.is_variadic else None
    outcomes = [_any(equals(value, choice) for choice in choices) for value in given]
    return False if False in outcomes or not outcomes else unanimous(outcomes)


def equals(value: Slot, wanted: object) -> bool | None:
    return unanimous(_shape_equals(shape, wanted) for shape in value.shapes)


def _shape_equals(shape: Shape, wanted: object) -> bool | None:
    if isinstance(shape, Unknown):
        return None
    if isinstance(wanted, list):
        if not isinstance(shape, Array):
            return False
        return None if shape.rest else _same_elements(shape.prefix, wanted)
    if isinstance(wanted, dict):
        if not isinstance(shape, Record):
            return False
        outcomes = [
            equals(shape.fields[key], held) if key in shape.fields else None if shape.rest else False
            for key, held in wanted.items()
        ]
        return False if False in outcomes else None if None in outcomes else True
    if not isinstance(shape, Const):
        return None if may_equal(shape, Const(wanted)) else False
    if isinstance(shape.value, float | int) and isinstance(wanted, float | int):
        return abs(shape.value - wanted) <= 1e-9 * max(abs(wanted), 1)
    # Whether letter case matters is the tool's business.
    return True if shape.value == wanted else None if str(shape.value).casefold() == str(wanted).casefold() else False


def _same_elements(given: Iterable[Slot], wanted: list[object]) -> bool | None:
    """In any order: which order a tool's list is in rarely matters, and a miss is better than a false alarm."""
    slots = list(given)
    outcomes = [_any(equals(slot, each) for slot in slots) for each in wanted]
    return False if len(slots) != len(wanted) or False in outcomes else None if None in outcomes else True


def _any(outcomes: Iterable[bool | None]) -> bool | None:
    found = list(outcomes)
    return True if True in found else None if None in found else False

"""The arguments of one call: from a result, or from the task, with the slips that models make in each."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from contractcheck.english.words import words_of
from contractcheck.registry.tool import POSITIONAL_ONLY, VAR_KEYWORD, Parameter, Tool
from contractcheck.testing.values.arms import Arm, arms_of, fault_in
from contractcheck.testing.values.drafts import NoValue, argument_value
from contractcheck.testing.values.samples import is_identifier, samples
from contractcheck.testing.writing.literals import literal, prose
from contractcheck.testing.writing.plan import has_independent_parameters
from contractcheck.testing.writing.routes import always_fits, contract_of, may_come_from_task, stems
from contractcheck.testing.writing.rows import sure_fields
from contractcheck.testing.writing.script import Ref, Script
from contractcheck.testing.writing.spots import Slip

_PAGING_WORDS = frozenset({"cursor", "token"})


@dataclass(frozen=True)
class DraftArgument:
    parameter: Parameter
    code: str
    # How the task asks for it.
    words: str


def is_cursor(parameter: Parameter) -> bool:
    return not parameter.required and not _PAGING_WORDS.isdisjoint(words_of(parameter.name)[-1:])


def arguments_for(script: Script, tool: Tool, fed: Mapping[Parameter, Ref]) -> list[DraftArgument]:
    if not has_independent_parameters(tool):
        values = argument_value(tool.input, tool.name, script.choices)
        return [_stated(script, each, values[each.name]) for each in tool.parameters if each.name in values]
    found: list[DraftArgument] = []
    holder = next((ref.holder for ref in fed.values()), None)
    is_variadic = any(parameter.is_variadic for parameter in tool.parameters)
    for parameter in tool.parameters:
        is_wanted = (
            parameter.required or parameter.kind is POSITIONAL_ONLY or (is_variadic and parameter.takes_position)
        )
        if parameter in fed:
            found.append(_passed_on(script, parameter, fed[parameter]))
        elif parameter.kind is VAR_KEYWORD or is_cursor(parameter) or not may_come_from_task(tool, parameter):
            continue
        elif is_wanted and holder and (beside := _field_for(holder, tool, parameter)):
            found.append(_passed_on(script, parameter, beside))
        elif is_wanted or parameter.is_variadic or script.choices.below(2 + len(tool.parameters)) == 1:
            with suppress(NoValue):
                found.append(_stated(script, parameter, _value_for(script, parameter, found)))
        if parameter.is_variadic:
            found.append(_stated(script, parameter, argument_value(parameter.schema, "", script.choices)))
    return found


def _value_for(script: Script, parameter: Parameter, earlier: list[DraftArgument]) -> Any:
    """Dates come in rising order, so that a period ends after it starts."""
    arm = arms_of(parameter.schema)[-1:]
    if arm and arm[0].said.get("format") in ("date", "date-time") and (dates := _other_values(parameter, arm[0])):
        place = sum(each.parameter.schema.values_of("format") == [arm[0].said["format"]] for each in earlier)
        return sorted(dates)[place % len(dates)]
    return argument_value(parameter.schema, parameter.name, script.choices)


def _field_for(holder: Ref, tool: Tool, parameter: Parameter) -> Ref | None:
    contract = contract_of(tool, parameter)
    for key, arm in sure_fields(holder).items() if not (contract.kind or contract.sources) else ():
        if stems(key) == stems(parameter.name) and always_fits(arm, parameter):
            return Ref(f"{holder.code}[{literal(key)}]", (arm,), key, holder)
    return None


def _passed_on(script: Script, parameter: Parameter, ref: Ref) -> DraftArgument:
    source = f"the {prose(ref.noun)}" + (f" of the {prose(ref.holder.noun)}" if ref.holder else " that you got")
    words = source if stems(ref.noun) == stems(parameter.name) else f"{source} as the {prose(parameter.name)}"
    return DraftArgument(parameter, script.mark(ref.code, *_result_slips(parameter, ref)), words)


def _result_slips(parameter: Parameter, ref: Ref) -> Iterator[Slip]:
    wanted = {arm.cls for arm in arms_of(parameter.schema)}
    if not wanted & {None, list, tuple}:
        yield Slip("call", "list-for-scalar", f"[{ref.code}]")
    if ref.arms[0].is_number and not wanted & {None, str}:
        yield Slip("call", "number-as-text", f"str({ref.code})")
    if kind := _kind_of_fact(parameter, ref.arms[0]):
        for value in _other_values(parameter, ref.arms[0]):
            yield Slip("provenance", f"invented-{kind}", literal(value), unless_mentioned=str(value))
    if ref.holder is None:
        return
    if not wanted & {None, dict}:
        yield Slip("shape", "record-for-field", ref.holder.code)
    for key, arm in sure_fields(ref.holder).items():
        is_same = key == ref.noun or (key == "id" and ref.noun == f"{ref.holder.noun}_id")
        if not is_same and arm.cls is ref.arms[0].cls and always_fits(arm, parameter):
            yield Slip("provenance", "wrong-field", f"{ref.holder.code}[{literal(key)}]")


def _stated(script: Script, parameter: Parameter, value: Any) -> DraftArgument:
    is_constant = script.choices.one_in(6)
    code = script.mark(literal(value), *_value_slips(parameter, value))
    words = f"{prose(parameter.name)} {literal(value)}"
    return DraftArgument(parameter, script.declare(parameter.name, code) if is_constant else code, words)


def _value_slips(parameter: Parameter, value: Any) -> Iterator[Slip]:
    arm = next((arm for arm in arms_of(parameter.schema) if arm.cls is type(value) or arm.is_number), None)
    if arm is None:
        return
    for kind, wrong in _misfits(arm, value):
        if fault_in(wrong, parameter.schema):
            yield Slip("call", kind, literal(wrong))
    if fact := _kind_of_fact(parameter, arm):
        for other in _other_values(parameter, arm):
            yield Slip("provenance", f"changed-{fact}", literal(other), unless_mentioned=str(other))


def _misfits(arm: Arm, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from (("missing-nested-field", {k: v for k, v in value.items() if k != key}) for key in value)
    elif isinstance(value, list):
        yield from (("scalar-for-list", each) for each in value[:1])
    elif not isinstance(value, str):
        yield "number-as-text", str(value).lower()
        limits = [(arm.said.get(key), beyond) for key, beyond in (("maximum", 50), ("minimum", -1))]
        yield from (("outside-range", limit + beyond) for limit, beyond in limits if isinstance(limit, int))
    elif arm.choices:
        yield from (("outside-enum", each) for each in (value.upper(), value.title(), "all"))
    elif arm.said.get("format") == "date":
        yield "wrong-format", "/".join(reversed(value.split("-")))
    else:
        yield "list-for-scalar", [value]


def _kind_of_fact(parameter: Parameter, arm: Arm) -> str | None:
    """What sort of exact value this is. Free text is none: other words may do as well."""
    if arm.choices:
        return "choice"
    if is_identifier(parameter.name) and arm.is_scalar:
        return "id"
    if arm.is_number:
        return "number"
    return "date-or-address" if arm.said.get("format") in ("date", "date-time", "email", "uri") else None


def _other_values(parameter: Parameter, arm: Arm) -> list[Any]:
    found = samples(arm, parameter.name, edges=False)[:4]
    return [value for value in found if fault_in(value, parameter.schema) is None]

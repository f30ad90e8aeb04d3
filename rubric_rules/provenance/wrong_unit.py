"""A number is passed in another unit than its parameter takes: from the task, or from a tool's result.

Why it matters: 0.08 for "8%" is a hundred times too little for a parameter in percent, and 8 is no amount at all;
milliseconds are a thousand times too much for seconds.
Stays quiet: when the task also gives that number plain, or says to take one unit for the other; when the parameter does
not say what it takes; and when another parameter chooses the unit.

Caught:
```py
# task: Refund 15% of order A-1.
refund_order("A-1", 15)  # warn: [wrong-unit] "15%"
```
```py
# registry: studio.json
# task: Export T-1 with a fade of 3 minutes, and T-2 with a fade as long as it is.
export_take("T-1", "wav", fade=3)  # warn: [wrong-unit] "minutes"
export_take("T-2", "wav", fade=get_take("T-2")["length_ms"])  # warn: [wrong-unit] "milliseconds"
```

Quiet:
```py
# task: Refund 15% of order A-1.
refund_order("A-1", get_order("A-1")["total"] * 15 / 100)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import PARAMETERS, Clause
from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import MONEY, RATIOS, UNIT_CHOICES
from contractcheck.english.numbers import percentages_in
from contractcheck.english.units import FRACTION, MEASURES, PERCENT, is_taken_as, quantities_in
from contractcheck.english.words import stems_of
from contractcheck.rule import Argument, Facts, Outcome, Parameter, Snapshot, ToolCall, passed, rule, warned

# A shorter name may be a word of a tool's name by chance.
_SHORTEST_NAME = 3
# 0.07 * 100 is not quite 7.
_DECIMALS = 6


@rule("wrong-unit", category="provenance", item="Numbers are passed in the unit that their parameter takes.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, unit in facts.clauses(PARAMETERS, ("unit",)):
        for _, value in advice.values_for(call, unit):
            yield from _judge_measure(facts, call, unit, value)
    percentages, plain = percentages_in(facts.task or "")
    for call, argument in facts.arguments if percentages else ():
        if (number := _number(argument.value)) is not None and call.is_reached:
            yield from _judge_share(facts, call, argument, number, percentages, plain)


def _number(value: Snapshot) -> float | None:
    is_plain = value.constant and type(value.constant.value) in (int, float) and value.provenance.copied
    return value.constant.value if is_plain and value.constant else None


def _judge_measure(facts: Facts, call: ToolCall, unit: Clause, value: Snapshot) -> Iterator[Outcome]:
    if not unit.basis.is_declared and any(stems_of(each.name) & stems_of("unit") for each in call.tool.parameters):
        return
    if said := advice.said_of(facts, value, "unit"):
        given, what = said.value, f"`{value.label}` is in {said.value}"
    elif (number := _number(value)) and facts.task and (given := quantities_in(facts.task).get(number)):
        what = f"the task gives {number:g} {given}"
        # A number may be in the task by chance; and percentages are judged below.
        if MEASURES[given] != MEASURES.get(unit.value) or given == PERCENT:
            return
    else:
        return
    is_convertible = MEASURES.get(given) == MEASURES.get(unit.value)
    if given == unit.value or (is_convertible and is_taken_as(unit.value, facts.task or "")):
        yield passed()
        return
    yield advice.broken(
        said if said and unit.basis.is_declared else unit,
        value,
        f"`{unit.subject}` of `{call.name}` is in {unit.value}, but {what}",
        help=f"convert it to {unit.value}" if is_convertible else f"pass a value in {unit.value}",
        before=value.trail,
        is_sure=said is not None and unit.basis.is_declared,
    )


def _judge_share(
    facts: Facts, call: ToolCall, argument: Argument, number: float, percentages: set[float], plain: set[float]
) -> Iterator[Outcome]:
    assert argument.parameter
    parameter, clause = argument.parameter, facts.registry.clauses(call.tool).at(PARAMETERS, (argument.name,), "unit")
    unit, place = clause and clause.value, f"`{parameter.name}` of `{call.name}`"
    is_share, percent = number in percentages, round(number * 100, _DECIMALS)
    if is_share and number in plain:
        return
    if unit == PERCENT and not is_share and number not in plain and percent in percentages:
        remedy = advice.pass_literal(
            facts, call, argument, percent if percent % 1 else int(percent), f"pass {percent:g}"
        )
        yield warned(argument, f"{place} is in percent, but gets the fraction {number}", help=remedy)
    elif (
        unit not in (PERCENT, FRACTION)
        and is_share
        and not stems_of(f"{parameter.name} {call.tool.description_of(parameter)}") & RATIOS
        and (how := _how_to_get(facts, call, parameter))
    ):
        yield warned(
            argument, f"{place} takes an amount, but gets the task's {number:g}%", help=how, label="a percentage"
        )
    elif is_share != (unit == PERCENT) and unit != FRACTION and (meant := _given_for(facts, call, number, is_share)):
        given = f"the {number:g}{'%' * is_share} that the task gives as `{meant}`"
        message = f"{place} is {'not ' * is_share}in percent, but gets {given}"
        yield warned(argument, message, help=f"pass it as `{meant}`, and pass the task's `{parameter.name}` here")
    else:
        yield passed()


def _given_for(facts: Facts, call: ToolCall, number: float, is_share: bool) -> str | None:
    """A parameter of another tool, in the number's own unit, whose whole name the task puts right before it."""
    labels = [[word for word in label if word != "of"] for label in labels_of(f"{number:g}", facts.task or "")]
    names = {stems_of(" ".join(label[-2:])) for label in labels}
    if len(names) != 1 or len(wanted := names.pop()) < 2:
        return None
    for tool in facts.registry if facts.registry.parameter_named(wanted) else ():
        for each in (each for each in tool.parameters if stems_of(each.name) == wanted):
            unit = facts.registry.clauses(tool).at(PARAMETERS, (each.name,), "unit")
            if each.name not in call.tool.by_keyword and bool(unit and unit.value == PERCENT) == is_share:
                return each.name
    return None


def _how_to_get(facts: Facts, call: ToolCall, parameter: Parameter) -> str | None:
    """Advice, if the parameter is known to take an amount: by its name, or by a tool that computes it from a rate."""
    for tool in facts.registry if len(parameter.name) >= _SHORTEST_NAME else ():
        takes_rate = (
            tool is not call.tool
            and stems_of(parameter.name) <= stems_of(tool.name)
            and any(stems_of(p.name) & RATIOS for p in tool.parameters)
        )
        if takes_rate:
            return f"compute it with `{tool.signature}`"
    is_money = stems_of(parameter.name) & MONEY
    has_unit = any(stems_of(other.name) & UNIT_CHOICES for other in call.tool.parameters)
    return "work the amount out from the percentage" if is_money and not has_unit else None

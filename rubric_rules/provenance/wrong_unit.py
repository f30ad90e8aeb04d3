"""A percentage from the task is passed as something else.

Why it matters: 0.08 for "8%" is a hundred times too little for a parameter in percent, and 8 is no amount at all.
Stays quiet: when the task also gives that number plain, and when the parameter does not say what it takes.

Caught:
```py
# task: Refund 15% of order A-1.
refund_order("A-1", 15)  # warn: [wrong-unit] "15%"
```

Quiet:
```py
# task: Refund 15% of order A-1.
refund_order("A-1", get_order("A-1")["total"] * 15 / 100)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.descriptions import IN_PERCENT, IS_FRACTION
from contractcheck.english.nouns import MONEY, RATIOS, UNIT_CHOICES
from contractcheck.english.numbers import percentages_in
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, Parameter, ToolCall, passed, rule, warned

# A shorter name may be a word of a tool's name by chance.
_SHORTEST_NAME = 3
# 0.07 * 100 is not quite 7.
_DECIMALS = 6


@rule("wrong-unit", category="provenance", item="Percentages are passed in the unit that their parameter takes.")
def check(facts: Facts) -> Iterator[Outcome]:
    percentages, plain = percentages_in(facts.task or "")
    for call, argument in facts.arguments if percentages else ():
        value, parameter = argument.value, argument.parameter
        numbers = [shape.value for shape in [value.constant] if shape and type(shape.value) in (int, float)]
        if (
            not numbers
            or parameter is None
            or not value.provenance.copied
            or numbers[0] in plain
            or not call.is_reached
        ):
            continue
        number, said = numbers[0], f"{parameter.name} {call.tool.description_of(parameter)}"
        takes_percent = IN_PERCENT.search(said) and not IS_FRACTION.search(said)
        place = f"`{parameter.name}` of `{call.name}`"
        if takes_percent and number not in percentages and round(number * 100, _DECIMALS) in percentages:
            percent = round(number * 100, _DECIMALS)
            remedy = advice.pass_literal(
                facts, call, argument, percent if percent % 1 else int(percent), f"pass {percent:g}"
            )
            yield warned(argument, f"{place} is in percent, but gets the fraction {number}", help=remedy)
        elif (
            number in percentages
            and not IN_PERCENT.search(said)
            and not stems_of(said) & RATIOS
            and (how := _how_to_get(facts, call, parameter))
        ):
            yield warned(
                argument, f"{place} takes an amount, but gets the task's {number:g}%", help=how, label="a percentage"
            )
        else:
            yield passed()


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

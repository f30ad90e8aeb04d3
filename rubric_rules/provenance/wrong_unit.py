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

import re
from collections.abc import Iterator

from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, Parameter, ToolCall, passed, rule, warned

_PERCENTAGE = re.compile(r"(?<![\d.])(\d{1,6}(?:\.\d+)?)\s?(?:%|per ?cent)")
_IN_PERCENT = re.compile(r"%|percent|\bpct\b", re.IGNORECASE)
_IS_FRACTION = re.compile(r"fraction|decimal|\b0\.\d|\b0 (?:to|and) 1\b", re.IGNORECASE)
_RATIOS = stems_of("rate ratio percent percentage pct discount share level factor")


@rule("wrong-unit", category="provenance", item="Percentages are passed in the unit that their parameter takes.")
def check(facts: Facts) -> Iterator[Outcome]:
    task = facts.task or ""
    if "%" not in task and "cent" not in task:
        return
    percentages = {float(found) for found in _PERCENTAGE.findall(task)}
    plain = {float(found) for found in re.findall(r"\d{1,18}(?:\.\d+)?", _PERCENTAGE.sub("", task))}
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
        takes_percent = _IN_PERCENT.search(said) and not _IS_FRACTION.search(said)
        place = f"`{parameter.name}` of `{call.name}`"
        if takes_percent and number not in percentages and round(number * 100, 6) in percentages:
            yield warned(
                argument, f"{place} is in percent, but gets the fraction {number}", help=f"pass {number * 100:g}"
            )
        elif (
            number in percentages
            and not _IN_PERCENT.search(said)
            and not stems_of(said) & _RATIOS
            and (remedy := _how_to_get(facts, call, parameter))
        ):
            yield warned(
                argument, f"{place} takes an amount, but gets the task's {number:g}%", help=remedy, label="a percentage"
            )
        else:
            yield passed()


def _how_to_get(facts: Facts, call: ToolCall, parameter: Parameter) -> str | None:
    """Advice, if the parameter is known to take an amount: by its name, or by a tool that computes it from a rate."""
    for tool in facts.registry if len(parameter.name) > 2 else ():
        takes_rate = (
            tool is not call.tool
            and stems_of(parameter.name) <= stems_of(tool.name)
            and any(stems_of(p.name) & _RATIOS for p in tool.parameters)
        )
        if takes_rate:
            return f"compute it with `{tool.signature}`"
    is_money = stems_of(parameter.name) & stems_of("amount price cost total fee")
    has_unit = any(stems_of(other.name) & stems_of("unit type kind mode") for other in call.tool.parameters)
    return "work the amount out from the percentage" if is_money and not has_unit else None

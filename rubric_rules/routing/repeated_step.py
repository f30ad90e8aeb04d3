"""A tool that computes a number is applied again to its own result, with the same other arguments.

Why it matters: a conversion or a surcharge is applied twice.
Stays quiet: in a loop, on plain arithmetic such as `multiply(a, b)`, and when the task asks for it more than once.

Caught:
```py
# registry: freight.pyi
# task: What does it cost to ship 120 pounds?
kilos = to_kilograms(120)
print(shipping_cost(to_kilograms(kilos), 0))  # warn: [repeated-step] "`to_kilograms`"
```

Quiet:
```py
# registry: freight.pyi
# task: What does it cost to ship 120 pounds?
print(shipping_cost(to_kilograms(120), 0))
```
"""

from collections.abc import Iterator

from contractcheck.english.nouns import is_placeholder
from contractcheck.rule import Facts, Outcome, Step, rule, warned


@rule(
    "repeated-step",
    category="routing",
    item="No conversion or surcharge is applied twice.",
    removes_calls=True,
    needs="chained_arguments",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument, first in facts.chained_arguments if facts.task else ():
        if first.tool is not call.tool or first.site is call.site or not argument.value.is_number:
            continue
        parameter = argument.parameter
        assert parameter and facts.wording
        counts = {str(each.value.constant.value) for each in call.arguments if each.value.constant}
        if is_placeholder(parameter.name) or parameter.is_variadic or facts.wording.repeats_besides(counts):
            continue
        earlier = {each.parameter: each.value for each in first.arguments}
        others = [each for each in call.arguments if each is not argument]
        if all(each.parameter in earlier and each.value.is_same_as(earlier[each.parameter]) for each in others):
            yield warned(
                call,
                f"`{call.name}` is applied to its own result" + (", with the same other arguments" if others else ""),
                help=f"use `{argument.value.code}` as it is",
                label="applied again here",
                before=[Step(first.site, "first applied here")],
            )

"""Two calls of one calculation get the same parameter, once before and once after a conversion.

Why it matters: a fee worked out on the converted price is added to the unconverted one, and the sum means nothing.
Stays quiet: unless one call feeds the other, both have a numeric parameter of that name, and one of its two values is
a tool's result for the other.

Caught:
```py
# registry: freight.pyi
pounds = 120
kilos = to_kilograms(pounds)
print(shipping_cost(pounds, surcharge(kilos, 4)))  # warn: [unconverted-input] "`to_kilograms`"
```

Quiet:
```py
# registry: freight.pyi
kilos = to_kilograms(120)
print(shipping_cost(kilos, surcharge(kilos, 4)))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import INPUT, is_placeholder
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, Step, rule, warned


@rule(
    "unconverted-input",
    category="provenance",
    item="A calculation does not mix a converted value with the unconverted one.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        parameter = argument.parameter
        if parameter is None or not call.is_reached or not argument.value.is_number or parameter.is_variadic:
            continue
        if is_placeholder(parameter.name) or stems_of(parameter.name) >= INPUT:
            continue
        feeders = [
            feeder
            for other in call.arguments
            if other is not argument and (feeder := facts.graph.producer_of(other.value))
        ]
        for earlier in (each for feeder in feeders if feeder.tool is not call.tool for each in feeder.arguments):
            if earlier.parameter is None or earlier.parameter.name != parameter.name:
                continue
            for converted, raw in ((argument, earlier), (earlier, argument)):
                converter = facts.graph.producer_of(converted.value)
                if converter and any(each.value.is_same_as(raw.value) for each in converter.arguments):
                    message = (
                        f"`{parameter.name}` is given both before and after `{converter.name}`, in one calculation"
                    )
                    after = [Step(converted.site, "the converted value is passed here")]
                    yield warned(
                        raw,
                        message,
                        help=advice.use_variable(
                            raw.value, converted.value.code, f"pass `{converted.value.code}` to both"
                        ),
                        label="not converted",
                        before=[Step(converter.site, "converted here")],
                        after=after,
                    )

"""A value is used on the wrong side of a conversion: before it where its result is wanted, or converted once more.

Why it matters: a fee worked out on the converted price is added to the unconverted one, and the sum means nothing.
Stays quiet: unless one call feeds the other, both have a numeric parameter of that name, and one of its two values is
a tool's result for the other; or a parameter is named for the field that an earlier call gave for this very value; or
a converter gets its own result, with the same other arguments; or the result of `a_to_b` goes to a parameter
for an `a`.

Caught:
```py
# registry: freight.pyi
pounds = 120
kilos = to_kilograms(pounds)
print(shipping_cost(pounds, surcharge(kilos, 4)))  # warn: [unconverted-input] "`to_kilograms`"
```
```py
# registry: freight.pyi
print(to_kilograms(to_kilograms(120) * 3))  # warn: [unconverted-input] "twice"
```
```py
# registry: studio.json
# task: Show the bookings of the band Low Tide.
print(find_band("Low Tide"), list_bookings("Low Tide"))  # warn: [unconverted-input] "`find_band().band_id`"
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
from contractcheck.english.nouns import ID, INPUT, is_placeholder, names_other_than_id
from contractcheck.english.units import ends_of_conversion, is_converter
from contractcheck.english.words import stem, stems_of
from contractcheck.rule import Argument, Facts, Outcome, Step, ToolCall, rule, warned


@rule(
    "unconverted-input",
    category="provenance",
    item="A calculation does not mix a converted value with the unconverted one.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if len(facts.calls) < 2:
        return
    yield from _mixed(facts)
    for call, argument in facts.arguments:
        if call.is_reached and argument is call.arguments[0] and not argument.value.provenance.copied:
            yield from _converted_twice(facts, call, argument)
    for call, argument, first in facts.chained_arguments:
        if first.tool is not call.tool and len(first.tool.parameters) == 1:
            yield from _converted_away(call, argument, first)
    for call, argument, _ in facts.constant_arguments:
        if stems_of(argument.name) > ID:
            yield from _in_place_of_its_id(facts, call, argument)


def _converted_twice(facts: Facts, call: ToolCall, argument: Argument) -> Iterator[Outcome]:
    """With arithmetic in between; a result that is passed straight back is `repeated-step`'s."""
    if call.invocation.repeats or not argument.value.is_number:
        return
    for first in facts.graph.sources_of(argument.value) if is_converter(call.tool.name) else ():
        if first.tool is call.tool and first.site is not call.site and len(first.arguments) == len(call.arguments):
            pairs = zip(first.arguments[1:], call.arguments[1:], strict=True)
            if all(one.parameter is other.parameter and one.value.is_same_as(other.value) for one, other in pairs):
                message, before = (
                    f"`{argument.value.code}` is converted twice by `{call.name}`",
                    [Step(first.site, "converted here")],
                )
                yield warned(argument, message, help="convert it only once", label="and again here", before=before)


def _converted_away(call: ToolCall, argument: Argument, first: ToolCall) -> Iterator[Outcome]:
    """What `a_to_b` gives is passed to another tool, as a parameter that has the name of the converter's input."""
    if first.tool.parameters[0].name != argument.name:
        return
    assert argument.parameter
    ends = ends_of_conversion(first.tool.name)
    said = stems_of(f"{argument.name} {call.tool.description_of(argument.parameter)}")
    is_whole = not any(each.path for each in argument.value.provenance.outputs)
    if ends and is_whole and stem(ends[0]) in stems_of(argument.name) and stem(ends[1]) not in said:
        message = f"`{argument.name}` of `{call.name}` gets what `{first.name}` has turned into {ends[1]}"
        help = f"pass the {ends[0]} itself"
        yield warned(argument, message, help=help, before=[Step(first.site, "converted here")])


def _in_place_of_its_id(facts: Facts, call: ToolCall, argument: Argument) -> Iterator[Outcome]:
    wanted = stems_of(argument.name)
    if not (argument.value.constant and isinstance(argument.value.constant.value, str)):
        return
    assert argument.parameter
    # An address or a date in place of an id is `mismatched-look`'s.
    for first in () if advice.look_of(argument.value) else facts.first_calls_given(argument.value.constant):
        if not (
            call.surely_follows(first)
            and first.tool.output
            and argument.name in advice.fields_of(first.tool.output.shapes)
        ):
            continue
        given = [each for each in first.arguments if each.value.is_same_as(argument.value)]
        said = stems_of(call.tool.description_of(argument.parameter))
        # A name that may well hold the id itself, or that the parameter offers to take too.
        if given and not any(
            stems_of(each.name) & (ID | said) - (wanted - ID) or not names_other_than_id(each.name) for each in given
        ):
            field = f"{first.name}().{argument.name}"
            message = f"`{argument.name}` of `{call.name}` gets the `{given[0].name}`, for which `{field}` is the id"
            yield warned(argument, message, help=f"pass `{field}`", before=[Step(first.site, "the id is given here")])
            return


def _mixed(facts: Facts) -> Iterator[Outcome]:
    fed = {call for call, _, feeder in facts.chained_arguments if feeder.tool is not call.tool}
    for call, argument in facts.arguments:
        parameter = argument.parameter
        if call not in fed or parameter is None or parameter.is_variadic or not argument.value.is_number:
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

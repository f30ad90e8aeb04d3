"""A list is passed as one argument to a tool that takes `*args`.

Why it matters: the tool sees a single value, the list, and often goes on without complaint.
Stays quiet: when the parameter's own type admits a list.
Fix safety: unsafe, since the tool may accept the list.

Caught:
```py
# registry: weather.pyi
lows = [temperature_range(each["station_id"])[0] for each in stations("north")]
print(average(lows))  # fail: [unspread-arguments] "`*lows`"
```

Quiet:
```py
# registry: weather.pyi
lows = [temperature_range(each["station_id"])[0] for each in stations("north")]
print(average(*lows))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.rule import Facts, Outcome, failed, passed, rule


@rule("unspread-arguments", category="call", item="A tool that takes `*args` gets its values one by one.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        if not (argument.parameter and argument.parameter.is_variadic):
            continue
        if advice.is_unspread(argument):
            value = argument.value
            message = f"`{call.name}` takes its values as separate arguments, but gets {value.kind}"
            yield failed(
                argument,
                message,
                help=advice.for_unspread(call, argument),
                label="passed as one argument",
                before=value.trail,
            )
        else:
            yield passed(argument)

"""Several values that the task lists are passed as one text, where the tool takes a list of them.

Why it matters: the tool looks for the one value "live, acoustic", and finds nothing.
Stays quiet: unless the task names those very values with "and" or "or" between them, and never quotes them together.

Caught:
```py
# registry: studio.json
# task: List the takes of 2031-05-02 that are tagged live and acoustic.
print(list_takes("2031-05-02", ["live, acoustic"]))  # warn: [joined-values] "`"live", "acoustic"`"
```

Quiet:
```py
# registry: studio.json
# task: List the takes of 2031-05-02 that are tagged "Porto, Portugal".
print(list_takes("2031-05-02", ["Porto, Portugal"]))
```
"""

from collections.abc import Iterator

from contractcheck.advice import literal_text
from contractcheck.english.lists import parts_listed_in
from contractcheck.rule import Facts, Outcome, rule, warned


@rule("joined-values", category="call", item="Values that a tool takes one by one are not joined into one text.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments if facts.task else ():
        assert argument.parameter and facts.task
        if argument.value.is_plain and not argument.parameter.is_variadic:
            continue
        (path, value), *others = argument.value.parts()
        is_element = path == (0,) or (argument.parameter.is_variadic and not path)
        text = value.constant.value if is_element and value.constant and not others and call.is_reached else None
        if isinstance(text, str) and (parts := parts_listed_in(text, facts.task)):
            message = f"`{argument.name}` of `{call.name}` takes its values one by one, but gets `{literal_text(text)}`"
            help = f"pass them apart: `{', '.join(map(literal_text, parts))}`"
            yield warned(argument, message, help=help, before=value.trail)

"""The answer is a whole record or tuple, where the task asks for one value.

Why it matters: the value is in there, but whoever reads the answer expects it alone.
Stays quiet: unless the task's last request is for a single number, name or id. A list, or a dict that the program
builds, is only a hint.

Caught:
```py
# task: What is the price of the cheapest kettle?
print(min(search_products("kettle"), key=lambda product: product["price"]))  # warn: [container-as-answer]
```

Quiet:
```py
# task: What are the title and the price of the cheapest kettle?
print(min((product["price"], product["title"]) for product in search_products("kettle")))
```
"""

import re
from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, advice, hinted, passed, rule, warned

_ONE_VALUE = re.compile(
    r"\bhow (?:many|much|long|old)\b|\b(?:the|its|their|his|her|'s)\s+(?:[\w-]+\s+){0,3}?"
    r"(?:id|name|title|price|cost|total|amount|balance|count|number|value|length|sum|average|budget)\b",
    re.IGNORECASE,
)
_SEVERAL = re.compile(
    r"\b(?:and|each|every|all|list|per|by|with|json|dict\w*|record|object|details?|tuple|pair|also|both|plus)\b|,",
    re.IGNORECASE,
)


@rule("container-as-answer", category="shape", item="Where the task asks for one value, the answer is that value.")
def check(facts: Facts) -> Iterator[Outcome]:
    asked = facts.wording.last_question if facts.wording and facts.answers and facts.is_finished else None
    if asked is None or not _ONE_VALUE.search(asked) or _SEVERAL.search(asked):
        return
    for answer in facts.answers:
        value, kinds = answer.value, {shape.python_type for shape in answer.value.shapes}
        if not kinds <= {dict, tuple, list} or (answer.channel == "last-expression" and facts.host.answer == "any"):
            yield passed(answer)
            continue
        message = f'the task asks for one value ("{asked}"), but the answer is {value.kind}'
        is_whole_record = kinds == {dict} and value.provenance.copied and len(advice.fields_of(value.shapes)) > 1
        if is_whole_record or kinds == {tuple}:
            yield warned(
                answer,
                message,
                help="answer with the one part that is asked for",
                label="answered here",
                before=value.trail,
                notes=advice.fields_note(value),
            )
        else:
            yield hinted(answer, message)

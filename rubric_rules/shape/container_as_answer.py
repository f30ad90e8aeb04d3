"""The answer is a whole record or tuple, where the task asks for one value.

Why it matters: the value is in there, but whoever reads the answer expects it alone.
Stays quiet: unless the task's last request is plainly for one thing. A list or a dict of the program's own is only a
hint, unless it holds nothing but numbers where one total is asked for, or the task names another form for the answer.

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

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english import tasks
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, Snapshot, hinted, rule, warned

# How the task names a form, the kinds of answer that do not have it, and what to call it.
_NAMED_FORMS = ((tasks.AS_LIST, {dict}, "a list"), (tasks.AS_YES_OR_NO, {dict, list, tuple}, "yes or no"))


@rule("container-as-answer", category="shape", item="Where the task asks for one value, the answer is that value.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.wording is None or not facts.is_finished:
        return
    for answer in facts.conclusions:
        kinds = {shape.python_type for shape in answer.value.shapes}
        if kinds <= {dict, tuple, list} and not (answer.channel == "last-expression" and facts.host.answer == "any"):
            yield from () if _is_answered_earlier(facts) else _judge(facts, answer.value, kinds)


def _is_answered_earlier(facts: Facts) -> bool:
    """Whether an earlier print gives one value, in the words of the question."""
    if len(facts.answers) == len(facts.conclusions):
        return False
    asked = stems_of((facts.wording and facts.wording.last_question) or "")
    earlier = (each.value for each in facts.answers if each not in facts.conclusions and each.value.provenance.outputs)
    single = (value for value in earlier if all(shape.python_type in (str, int, float) for shape in value.shapes))
    return any(asked & stems_of(value.code) for value in single)


def _judge(facts: Facts, value: Snapshot, kinds: set[type | None]) -> Iterator[Outcome]:
    assert facts.wording and facts.task
    for pattern, wrong_kinds, form in _NAMED_FORMS:
        if pattern.search(facts.task.strip()) and kinds <= wrong_kinds and not facts.wording.says(tasks.AS_RECORD):
            yield warned(
                value,
                f"the task asks for {form}, but the answer is {value.kind}",
                help=f"answer with {form}",
                before=value.trail,
            )
            return
    asked = facts.wording.last_question
    if asked is None or tasks.asks_for_several(asked):
        return
    is_one_value = tasks.ONE_VALUE.search(asked) is not None
    parts = [part for _, part in value.parts()]
    fields = advice.fields_of(value.shapes)
    is_whole_record = is_one_value and kinds == {dict} and value.provenance.copied and len(fields) > 1
    is_not_summed = (
        tasks.ONE_TOTAL.search(asked)
        and all(part.is_number for part in parts)
        and not stems_of(" ".join(fields)) & stems_of(asked)
    )
    message = f'the task asks for one value ("{asked}"), but the answer is {value.kind}'
    if is_whole_record or is_not_summed or (kinds == {tuple} and (is_one_value or tasks.SUPERLATIVE.search(asked))):
        remedy = "add the parts up" if is_not_summed else "answer with the one part that is asked for"
        yield warned(
            value, message, help=remedy, label="answered here", before=value.trail, notes=advice.fields_note(value)
        )
    elif is_one_value:
        yield hinted(value, message)

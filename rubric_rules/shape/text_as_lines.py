"""Text is looped over, indexed, listed or joined as if it were its lines.

Why it matters: that gives single characters, and raises nothing.
Stays quiet: when the characters are used as characters, and when the task speaks of characters, letters or digits.
Characters that are only shown give a warning.
Fix safety: unsafe, since the text may have another separator.

Caught:
```py
for order_id in get_order("A-1")["customer_id"]:  # fail: [text-as-lines] "splitlines()"
    cancel_order(order_id)
```

Quiet:
```py
print("".join(each for each in get_order("A-1")["customer_id"] if each.isdigit()))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import CHARACTERS
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Mistake, Outcome, Snapshot, failed, hinted, rule, warned


@rule("text-as-lines", category="shape", item="No text is taken for its lines.")
def check(facts: Facts) -> Iterator[Outcome]:
    for use in facts.misuses(Mistake.TEXT_AS_LINES):
        matters = any(output.call in facts.results_acted_on for output in use.subject.provenance.outputs)
        yield _judge(facts, use.subject, use.action, "error" if matters else "hint")
    for call, argument in facts.arguments:
        if call.is_reached and (text := advice.text_behind(argument.value)) and advice.wants_an_address(argument):
            yield _judge(facts, text, f"each character is passed as `{argument.name}`", "error")
    for answer in facts.answers if facts.task else ():
        if text := advice.text_behind(answer.value):
            yield _judge(facts, text, "its characters become the answer", "warning")


def _judge(facts: Facts, text: Snapshot, use: str, strength: str) -> Outcome:
    message = f"`{text.label}` is text, not a list: {use}"
    if strength == "hint" or stems_of(facts.task or "") & CHARACTERS:
        return hinted(text, message)
    outcome = failed if strength == "error" else warned
    return outcome(text, message, help=advice.for_lines(text), label="gives characters", before=text.trail)

"""The program gives no answer in the way that the host takes one.

Why it matters: the work is done, and the user gets nothing. It is an error where the host takes a variable or a
function by name, and the program neither writes nor prints.
Stays quiet: when the host names no way to answer, in a step of a session, and when the task only asks for an action.
Fix safety: answering with what the program ends with, or calling the function that it ends with, is unsafe.

Caught:
```py
# host: {"answer": "last-expression"}
# task: What is the total of order A-1?
total = get_order("A-1")["total"]  # warn: [missing-answer] "expression"
```

Quiet:
```py
# host: {"answer": "last-expression"}
# task: Cancel order A-1.
result = cancel_order("A-1")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import listing
from contractcheck.rule import Facts, Outcome, failed, hinted, passed, rule, warned

_PLACES = {"last-expression": "the last expression", "variable": "the variable `{}`", "function": "`{}`"}


@rule("missing-answer", category="shape", item="The answer is given in the way that the host takes one.")
def check(facts: Facts) -> Iterator[Outcome]:
    host, ways = facts.host, facts.host.answer_ways
    if "any" in ways or facts.analysis.program is None or facts.is_incomplete or not facts.analysis.is_finished:
        return
    if facts.analysis.answers:
        yield passed()
        return
    prints = any(each.channel == "print" for each in facts.analysis.emissions)
    only_acts = facts.writes and not (facts.wording and facts.wording.wants_answer) and "final_answer" not in ways
    place = listing((_PLACES.get(way, f"`{way}`").format(host.answer_name) for way in ways), "or")
    # Hosts that take the last expression show what is printed too.
    if (
        only_acts
        or (prints and "last-expression" in ways and "return" not in ways)
        or (facts.wording is None and "print" in ways)
    ):
        yield hinted(facts.last_site, f"nothing is answered by {place}")
        return
    is_all_lost = host.answer_name and facts.reached_calls and not facts.writes and not prints
    message = f"this host takes the answer from {place}, and the program gives none"
    yield (failed if is_all_lost else warned)(
        facts.last_site, message, help=advice.for_missing_answer(facts), label="the program ends here"
    )

"""The program gives no answer in the way that the host takes one.

Why it matters: the work is done, and the user gets nothing.
Stays quiet: when the host names no way to answer, in a step of a session, and when the task only asks for an action.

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

from contractcheck.rule import Facts, Outcome, hinted, passed, rule, warned

_REMEDIES = {
    "print": "print the answer",
    "final_answer": "pass the answer to `final_answer(...)`",
    "last-expression": "end with the answer as a bare expression",
    "return": "end with a top-level `return` of the answer",
}


@rule("missing-answer", category="shape", item="The answer is given in the way that the host takes one.")
def check(facts: Facts) -> Iterator[Outcome]:
    channel, program = facts.host.answer, facts.analysis.program
    if channel not in _REMEDIES or program is None or facts.is_incomplete or not facts.analysis.is_finished:
        return
    # Hosts that take the last expression show what is printed too.
    prints = any(each.channel == "print" for each in facts.analysis.emissions) and channel in (
        "print",
        "last-expression",
    )
    only_acts = (
        bool(facts.writes) and (facts.wording is None or not facts.wording.wants_answer) and channel != "final_answer"
    )
    only_acts |= facts.wording is None and channel == "print"
    if facts.analysis.answers or (prints and channel == "print"):
        yield passed()
    elif prints or only_acts:
        yield hinted(facts.last_site, f"nothing is answered by {channel}")
    else:
        place = "the last expression" if channel == "last-expression" else f"`{channel}`"
        message = f"this host takes the answer from {place}, and the program gives none"
        yield warned(facts.last_site, message, help=_REMEDIES[channel], label="the program ends here")

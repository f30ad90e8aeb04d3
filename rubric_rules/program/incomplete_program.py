"""The reply ends inside its code block, or there is no code at all.

Why it matters: a reply that ran out of tokens can stop between two statements, and what is left still parses. Half
of the work would then be done. An open fence is an error. An open `<code>` or `Action:` is a warning, since a stop
sequence also swallows the closing `</code>` or `End Action` of a whole program.
Stays quiet: on an empty step of a session.

Caught:
```py
<code>
order = get_order("A-1")  # warn: [incomplete-program] "ends inside"
```

Quiet:
```py
<code>
print(get_order("A-1")["status"])
</code>
```
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, failed, rule, warned


@rule("incomplete-program", category="program", item="The program is all there.")
def check(facts: Facts) -> Iterator[Outcome]:
    program = facts.analysis.program
    if program and program.source.excerpt.is_cut_off:
        message = "the reply ends inside its code block, so the program may be cut off"
        outcome = failed if program.source.excerpt.ends_in_fence else warned
        yield outcome(facts.last_site, message, help="give the whole program, and close the block")
    elif program and not program.body and facts.analysis.is_finished:
        yield warned(facts.last_site, "there is no code to check", help="give the program")

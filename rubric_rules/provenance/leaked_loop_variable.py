"""A loop's variable is used after the loop has run to its end.

Why it matters: it holds the last element, whichever that was, and not the one that the loop picked out.
Stays quiet: after a loop with a `break` or an empty body, and when the task asks for the last of something.

Caught:
```py
# task: Cancel the cheapest order of C-7.
cheapest = None
for order in list_orders("C-7")["orders"]:
    if cheapest is None or order["total"] < cheapest["total"]:
        cheapest = order
cancel_order(order["order_id"])  # warn: [leaked-loop-variable] "`order`"
```

Quiet:
```py
# task: Cancel an open order of C-7.
for order in list_orders("C-7")["orders"]:
    if order["status"] == "open":
        break
cancel_order(order["order_id"])
```
"""

from collections.abc import Iterator

from contractcheck.advice import LeakedVariable, nodes, syntax
from contractcheck.english.tasks import WANTS_END_STATE, WANTS_LAST
from contractcheck.rule import Facts, Outcome, Step, hinted, rule, warned


@rule(
    "leaked-loop-variable",
    category="provenance",
    item="No value is one that a finished loop left behind.",
    needs="analysis.has_leaked_variables",
)
def check(facts: Facts) -> Iterator[Outcome]:
    uses = [
        (each.value, f"passed to `{call.name}`", call.loops) for call in facts.reached_calls for each in call.arguments
    ]
    uses += [(answer.value, "becomes the answer", ()) for answer in facts.answers]
    for value, label, loops in uses:
        for leaked in sorted(value.provenance.leaked_variables, key=lambda each: each.name):
            # A result assigned in a loop is often wanted as it stood at the end, such as a balance.
            is_doubtful = not leaked.is_loop_variable and not loops and not _ignores_selection(facts, leaked)
            if leaked.loop in loops or (
                not loops and WANTS_END_STATE.search(facts.task or "") and not leaked.is_loop_variable
            ):
                continue
            message = f"`{leaked.name}` is left over from a loop that has ended, so it holds the last element's value"
            if is_doubtful or (not loops and WANTS_LAST.search(facts.task or "")):
                yield hinted(value, message)
            else:
                remedy = (
                    "use this loop's own variable"
                    if loops
                    else "keep the wanted element in a variable of its own, or `break`"
                )
                yield warned(
                    value, message, help=remedy, label=label, before=[Step(leaked.site, "this loop runs to its end")]
                )
            break


def _ignores_selection(facts: Facts, leaked: LeakedVariable) -> bool:
    """Whether the loop keeps a chosen one of these values in a variable that nothing reads afterwards."""
    body = facts.analysis.program.body if facts.analysis.program else ()
    parts = list(nodes.walk(body))
    loop = next((part for part in parts if part.site is leaked.loop and isinstance(part, nodes.For)), None)
    if loop is None:
        return False
    after = parts[parts.index(loop) + len(list(nodes.walk([loop]))) :]
    selected = {name for name, value in syntax.assignments_in(loop.body) if leaked.name in nodes.names_in(value)}
    return bool(selected - {leaked.name} - {part.name for part in after if isinstance(part, nodes.Name)})

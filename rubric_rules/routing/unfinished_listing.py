"""An earlier step showed a page with more to come, and the session writes or answers without reading the rest.

Why it matters: what the task needs may be on the next page, and the model acts on the part that it has seen.
Stays quiet: when the tool is called again, and when the page shows that it is the last. Unless the task wants all of
what the tool lists, or names something that no step has found, this is only a hint.

Caught:
```py
# task: How many reviews does KET-1 have?
print(list_reviews("KET-1"))
# --- printed: {'reviews': [{'stars': 5, 'text': 'Quick.'}], 'next_cursor': 'c2'}
final_answer(1)  # warn: [unfinished-listing] "`next_cursor`"
```

Quiet:
```py
# task: How many reviews does KET-1 have?
print(list_reviews("KET-1"))
# --- printed: {'reviews': [{'stars': 5, 'text': 'Quick.'}], 'next_cursor': None}
final_answer(1)
```
"""

from collections.abc import Iterator

from contractcheck.advice import Paging, pages
from contractcheck.english.text import is_mentioned
from contractcheck.grounding import printed
from contractcheck.rule import Facts, Outcome, ProgramLiteral, Step, ToolCall, hinted, rule, warned


@rule(
    "unfinished-listing",
    category="routing",
    item="A session reads the next page after a full one.",
    needs="history.steps",
)
def check(facts: Facts) -> Iterator[Outcome]:
    steps = facts.history.shown_in_task
    if not facts.wording or facts.is_incomplete or not (facts.writes or facts.is_finished):
        return
    latest = {call.tool: call for step in steps for call in step.calls if call.tool.paging and call.is_reached}
    for call, paging in pages.paged(latest.values()):
        if call.loops or any(each.tool is call.tool for each in facts.calls):
            continue
        output = next((step.output for step in reversed(steps) if step.outputs_of(call)), None)
        if not output or not (sign := _sign_of_more(facts, call, paging, output)):
            continue
        at = facts.writes[0].site if facts.writes else facts.last_site
        message = f"the last page that was read of `{call.name}` {sign}, and no step reads the next"
        if pages.wants_all(facts, call, paging) or _lacks_a_name(facts):
            yield warned(at, message, help=pages.to_the_end(paging), before=[Step(call.site, "read one page")])
        else:
            yield hinted(at, message)
        return


def _sign_of_more(facts: Facts, call: ToolCall, paging: Paging, output: str) -> str | None:
    if paging.total and any(o.path == paging.total for step in facts.history.shown for o in step.outputs_of(call)):
        return None
    for path in filter(None, (paging.more, paging.next)):
        if shown := printed.values_of(str(path[-1]), output):
            return f"told of more in `{path[-1]}`" if printed.is_truthy(shown[-1]) != paging.marks_end(path) else None
    rows = printed.literal_in(output)
    for key in paging.rows or ():
        rows = rows.get(key) if isinstance(rows, dict) else rows
    if not isinstance(rows, list) or len(rows) != pages.size_of(call, paging):
        return None
    # A count of all rows may be the very thing that was wanted; a size from the task is all that was.
    return None if paging.total or is_mentioned(len(rows), facts.task or "") else f"was full, with {len(rows)} rows"


def _lacks_a_name(facts: Facts) -> bool:
    """Whether the task speaks of something that no step has seen or used."""
    assert facts.wording
    calls = [*facts.history.calls.values(), *facts.calls]
    passed = [o.value for c in calls for each in c.arguments for o in each.value.provenance.of_kind(ProgramLiteral)]
    known = " ".join(map(str, passed)).casefold()
    return any(
        name.casefold() not in known
        and not facts.history.observed.supports(name, exactly=True)
        and name.casefold() not in facts.registry.text
        for name in facts.wording.proper_names
        if not facts.history.observed.has_gaps
    )

"""A paged tool is read once, although the task wants all of what it lists.

Why it matters: counts and totals come out right on small data, and silently short on real data.
Stays quiet: when the program looks at the cursor or total, asks for a page size, or calls the tool again; and when
the task does not ask for all. With a narrowing argument of its own choice, this is only a hint.

Caught:
```py
# task: How many reviews does KET-1 have?
print(len(list_reviews("KET-1")["reviews"]))  # warn: [unpaged-read] "`cursor`"
```

Quiet:
```py
# task: How many reviews does KET-1 have?
count, cursor = 0, None
while True:
    page = list_reviews("KET-1", cursor)
    count += len(page["reviews"])
    if not (cursor := page["next_cursor"]):
        break
print(count)
```
"""

from collections.abc import Iterator
from functools import lru_cache

from contractcheck.english.nouns import MORE_PAGES, PAGE_SIZE, is_page_position
from contractcheck.english.tasks import WANTS_ALL, WANTS_ONE_PAGE
from contractcheck.english.verbs import LISTING
from contractcheck.english.words import stems_of
from contractcheck.rule import Effect, Facts, Outcome, Parameter, Tool, ToolCall, hinted, passed, rule, warned


@rule("unpaged-read", category="routing", item="A paged tool is read to its end where the task wants everything.")
def check(facts: Facts) -> Iterator[Outcome]:
    paged = [(call, position) for call in facts.reached_calls if (position := _position_of(call.tool))]
    task = facts.task or ""
    if not paged or not facts.is_finished or not WANTS_ALL.search(task) or WANTS_ONE_PAGE.search(task):
        return
    for call, position in paged:
        if call.tool.effect is Effect.WRITE or call.open_reason or call.invocation not in facts.results_used:
            continue
        given = {each.parameter: each for each in call.arguments if each.parameter}
        goes_on = any(
            other.tool is call.tool
            and any(
                each.parameter is position and (other is not call or not each.value.constant or call.loops)
                for each in other.arguments
            )
            for other in facts.calls
        )
        looks_ahead = any(
            o.call is call.invocation and o.path and stems_of(str(o.path[-1])) & MORE_PAGES for o in facts.outputs_used
        )
        sets_size = any(stems_of(parameter.name) & PAGE_SIZE for parameter in given)
        if goes_on or looks_ahead or sets_size or call.tool in facts.history.tools:
            yield passed(call)
            continue
        message = f"`{call.name}` returns one page, and the program never asks for the next"
        is_narrowed = any(not parameter.required and parameter is not position for parameter in given)
        if is_narrowed or not _is_used_whole(facts, call):
            yield hinted(call, message)
        else:
            yield warned(
                call,
                message,
                help=f"call it in a loop, passing `{position.name}`, until no page is left",
                label="reads one page",
            )


@lru_cache(maxsize=256)
def _position_of(tool: Tool) -> Parameter | None:
    return next((p for p in tool.parameters if is_page_position(p.name)), None)


def _is_used_whole(facts: Facts, call: ToolCall) -> bool:
    """Whether what the task counts or wants all of is what this tool lists, and not something looked up on the way."""
    assert facts.wording
    return bool((stems_of(call.tool.name) - LISTING) & facts.wording.stems)

"""A paged tool is read once, although the program counts, adds up, ranks or searches what it lists.

Why it matters: the answer comes out right on small data, and is silently short on real data.
Stays quiet: when the program asks for another page, or reads the field that tells of more; and when the task wants
one page, or what an ordered list starts with. With a page size or a search term of its own, this is only a hint.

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

from contractcheck.advice import Paging, pages
from contractcheck.english.nouns import SEARCH_TERMS
from contractcheck.english.paging import ORDERED, ORDERING
from contractcheck.english.tasks import WANTS_FIRST, WANTS_ONE_PAGE
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, ToolCall, hinted, passed, rule, warned


@rule(
    "unpaged-read",
    category="routing",
    item="A paged tool is read to its end where the task wants everything.",
    needs="paged_calls",
)
def check(facts: Facts) -> Iterator[Outcome]:
    if not facts.task or not facts.is_finished:
        return
    for call, paging in pages.paged(facts.paged_calls):
        if call.invocation not in facts.results_used or WANTS_ONE_PAGE.search(facts.task):
            continue
        wants_all = pages.wants_all(facts, call, paging)
        if not wants_all and not _picks_from_rows(facts, call, paging):
            continue
        goes_on = any(pages.goes_further(other, paging) for other in facts.graph.calls_of([call.tool]))
        if goes_on or pages.signals_of(call, paging) & facts.outputs_used or call.tool in facts.history.tools:
            yield passed(call)
            continue
        message = f"`{call.name}` returns one page, and the program never asks for the rest"
        if _may_fit(facts, call, paging, wants_all):
            yield hinted(call, message)
        else:
            yield warned(call, message, help=pages.to_the_end(paging), label="reads one page")


def _picks_from_rows(facts: Facts, call: ToolCall, paging: Paging) -> bool:
    """Whether it goes through the rows for a match or an extreme, which the list's own order does not put first."""
    is_ordered = ORDERED.search(call.tool.description) and WANTS_FIRST.search(facts.task or "")
    if is_ordered or any(stems_of(each.name) & ORDERING for each in call.arguments):
        return False
    ranks = any(name in facts.name_counts for name in ("min", "max", "sorted"))
    if not ranks and not facts.loops:
        return False
    rows = pages.rows_among(facts.outputs_used if ranks else facts.analysis.tested, call, paging)
    return any(... in each.path[:-1] for each in rows)


def _may_fit(facts: Facts, call: ToolCall, paging: Paging, wants_all: bool) -> bool:
    """Whether the program has a reason to think that one page holds what it needs."""
    if pages.given(call, paging.size):
        size = pages.size_of(call, paging)
        is_small = size is not None and size <= (paging.default_size or 0) and str(size) not in (facts.task or "")
        if not is_small:
            return True
    own = [each for each in call.arguments if each.parameter and each.parameter not in (paging.position, paging.size)]
    optional = [each for each in own if each.parameter and not each.parameter.required]
    if wants_all:
        return any(stems_of(each.name) & SEARCH_TERMS for each in optional)
    return bool(optional) or any(stems_of(each.name) & SEARCH_TERMS for each in own)

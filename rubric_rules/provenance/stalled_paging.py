"""A loop goes on while a tool has more pages, but asks for the same page each time.

Why it matters: as soon as there is a second page, the loop never ends, or counts the first page again and again.
Stays quiet: when any argument may change from one call to the next, and when the loop waits, or makes a write that
may take rows off the list.

Caught:
```py
stars = []
while True:
    page = list_reviews("KET-1")  # warn: [stalled-paging] "`cursor`"
    stars += [review["stars"] for review in page["reviews"]]
    if not page["next_cursor"]:
        break
print(stars)
```

Quiet:
```py
page = list_reviews("KET-1")
reviews = page["reviews"]
while page["next_cursor"]:
    page = list_reviews("KET-1", page["next_cursor"])
    reviews += page["reviews"]
print(len(reviews))
```
"""

from collections.abc import Iterator

from contractcheck.advice import Paging, nodes, pages
from contractcheck.rule import Argument, Effect, Facts, Opaque, Outcome, Output, Step, ToolCall, passed, rule, warned


@rule(
    "stalled-paging",
    category="provenance",
    item="A loop over pages asks for the next page each time.",
    needs="paged_calls",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, paging in pages.paged(call for call in facts.paged_calls if call.loops):
        loop = pages.loop_around(facts, call)
        if loop is None or paging.position is None or not _goes_on_with_pages(call, paging, loop):
            continue
        inside = [other for other in facts.calls if loop.site in other.loops]
        same = [other for other in inside if other.tool is call.tool]
        waits = any((nodes.dotted_name(each) or "").endswith("sleep") for each in _callees(loop))
        if (
            waits
            or any(other.tool.effect is not Effect.READ and other.tool is not call.tool for other in inside)
            or not all(_is_repeat(other, call, inside) for other in same)
        ):
            yield passed(call)
            continue
        name = paging.position.name
        following = f"the result's `{paging.next[-1]}`" if paging.next else f"the next {paging.kind}"
        yield warned(
            call,
            f"`{name}` of `{call.name}` does not change in this loop, so each call returns the same page",
            help=f"pass {following} as `{name}` in each iteration",
            label="asks for the same page",
            before=[Step(loop.site, "goes on while there is more")],
        )


def _callees(loop: nodes.Node) -> list[nodes.Expression]:
    return [each.function for each in nodes.walk([loop]) if isinstance(each, nodes.CallExpr)]


def _goes_on_with_pages(call: ToolCall, paging: Paging, loop: nodes.For | nodes.While) -> bool:
    """Whether what this tool returns decides that the call is made again."""
    deciders = {each.path for each in call.control if isinstance(each, Output) and each.call.tool is call.tool}
    if isinstance(loop, nodes.For):
        is_counted = isinstance(loop.iterable, nodes.CallExpr) and bool(
            nodes.names_in(loop.iterable) & {"range", "count"}
        )
        if not is_counted or not any(isinstance(each, nodes.Jump | nodes.Return) for each in nodes.walk(loop.body)):
            return False
    # Within a `try`, the whole result also stands for whether the call raised.
    return bool(deciders & set(paging.signals)) or (paging.rows in deciders and bool(paging.rows or not call.in_try))


def _is_repeat(call: ToolCall, first: ToolCall, inside: list[ToolCall]) -> bool:
    pairs = zip(call.arguments, first.arguments, strict=False)
    return (
        not call.open_reason
        and len(call.arguments) == len(first.arguments)
        and all(_is_fixed(mine, inside) and mine.value.is_same_as(theirs.value) for mine, theirs in pairs)
    )


def _is_fixed(argument: Argument, inside: list[ToolCall]) -> bool:
    provenance = argument.value.provenance
    if argument.value.constant:
        return True
    is_fresh = any(output.call is call.invocation for output in provenance.of_kind(Output) for call in inside)
    return provenance.copied and len(provenance.origins) == 1 and not provenance.has(Opaque) and not is_fresh

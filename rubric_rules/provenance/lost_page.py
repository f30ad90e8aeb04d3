"""A loop fetches a tool's pages, but the rows of some of them are never kept.

Why it matters: the program looks as if it read everything, and answers from the last page alone, or without the first
or the last one.
Stays quiet: when the rows of each page are added to something, handed on or searched; and when the task asks for the
last of something.

Caught:
```py
cursor = None
while True:
    page = list_reviews("KET-1", cursor)  # warn: [lost-page] "only the last"
    reviews, cursor = page["reviews"], page["next_cursor"]
    if not cursor:
        break
print(len(reviews))
```

Quiet:
```py
cursor, reviews = None, []
while True:
    page = list_reviews("KET-1", cursor)
    reviews, cursor = reviews + page["reviews"], page["next_cursor"]
    if not cursor:
        break
print(len(reviews))
```
"""

from collections.abc import Iterator

from contractcheck.advice import Paging, nodes, pages, syntax
from contractcheck.english.tasks import WANTS_LAST, WANTS_ONE_PAGE
from contractcheck.rule import Facts, Outcome, Output, ToolCall, passed, rule, warned

# Each loop is checked against the whole program, so a very long one is read only so far.
MOST_LOOPS = 12


@rule("lost-page", category="provenance", item="A loop over pages keeps the rows of each.", needs="paged_calls")
def check(facts: Facts) -> Iterator[Outcome]:
    judged: set[object] = set()
    for call, paging in pages.paged(call for call in facts.paged_calls if call.loops):
        if len(judged) == MOST_LOOPS:
            return
        if call.site in judged or not pages.goes_further(call, paging) or not (loop := pages.loop_around(facts, call)):
            continue
        judged.add(call.site)
        task = facts.task or ""
        if WANTS_LAST.search(task) or WANTS_ONE_PAGE.search(task) or facts.is_incomplete:
            continue
        walk = _Walk(facts, call, paging, loop)
        if name := walk.overwritten():
            message = f"each page of `{call.name}` replaces the one before in `{name}`, so only the last is used"
            yield warned(call, message, help="add each page's rows to a list that starts before the loop")
        elif walk.drops_last():
            message = f"the loop ends before it takes the rows of the last page of `{call.name}`"
            yield warned(call, message, help="take a page's rows first, and then ask whether there is more")
        elif walk.drops_first():
            message = f"the rows of the first page of `{call.name}` are never used"
            start = "" if paging.first is None or not paging.position else f", `{paging.position.name}={paging.first}`,"
            yield warned(call, message, help=f"start with the first page{start} and keep its rows too")
        else:
            yield passed(call)


class _Walk:
    """One loop over pages. Values do not say which turn of a loop they are from, so this reads its statements."""

    def __init__(self, facts: Facts, call: ToolCall, paging: Paging, loop: nodes.For | nodes.While) -> None:
        assert facts.analysis.program
        self.facts, self.call, self.paging, self.loop = facts, call, paging, loop
        parts, inside = list(nodes.walk(facts.analysis.program.body)), list(nodes.walk([loop]))
        at = parts.index(loop)
        self.before, self.after = parts[:at], parts[at + len(inside) :]
        self.fetch = next((each for each in inside if each.site is call.site), None)
        self.fresh = _set_afresh(loop.body)
        self.read_after = self.fresh & {each.name for each in self.after if isinstance(each, nodes.Name)}
        self.takers = [each for each in loop.body if self._takes_rows(each)]

    def _takes_rows(self, statement: nodes.Statement) -> bool:
        """Whether the statement may carry something of this page beyond this turn of the loop."""
        if any(isinstance(each, nodes.Yield | nodes.Return) for each in nodes.walk([statement])):
            return True
        own = {each.target.name for each in self.before if isinstance(each, nodes.Define)}
        lasting = _changed_in((statement,)) - self.fresh - nodes.names_in(self.fetch)
        names = nodes.names_in(statement)
        # A call that is made for its effect may keep what it is given.
        hands_on = any(
            isinstance(each, nodes.Evaluate) and nodes.root_name(each.value) not in {"print", *self.fresh}
            for each in nodes.walk([statement])
        )
        return bool(names & own) or (bool(lasting or hands_on) and bool(names & self.fresh))

    def overwritten(self) -> str | None:
        if self.takers or not self.read_after or self.fetch is None:
            return None
        # A search stops at the page that has what it looks for.
        if any(... in each.path for each in pages.rows_among(self.call.control, self.call, self.paging)):
            return None
        values = [each.value for each in self.facts.answers if not each.in_loop]
        values += [a.value for c in self.facts.reached_calls if self.loop.site not in c.loops for a in c.arguments]
        calls = self.facts.calls_by_site[self.call.site]
        is_used = any(pages.rows_among(v.provenance.origins, call, self.paging) for v in values for call in calls)
        return min(self.read_after) if is_used else None

    def drops_last(self) -> bool:
        """Whether it asks if there is more between fetching a page and taking its rows."""
        body = list(self.loop.body)
        fetched = next((at for at, each in enumerate(body) if self.fetch in list(nodes.walk([each]))), None)
        if fetched is None or not self.takers or self.read_after:
            return False
        taken = [body.index(each) for each in self.takers]
        if max(taken) < fetched:
            return isinstance(self.loop, nodes.While) and self._asks_for_more(self.loop.test)
        return any(
            isinstance(each, nodes.If)
            and [getattr(only, "kind", None) for only in each.then] == ["break"]
            and self._asks_for_more(each.test)
            for each in body[fetched : min(taken)]
        )

    def _asks_for_more(self, test: nodes.Expression) -> bool:
        keys = {path[-1] for path in (self.paging.next, self.paging.more) if path}
        held = [value for name, value in syntax.assignments_in(self.loop.body) if name in nodes.names_in(test)]
        return not isinstance(test, nodes.Logical) and not keys.isdisjoint(syntax.constants_in(test, *held))

    def drops_first(self) -> bool:
        facts, call, paging = self.facts, self.call, self.paging
        position = pages.given(call, paging.position)
        if position is None or not self.takers or not pages.rows_among(facts.outputs_used, call, paging):
            return False
        openers = [each for each in facts.graph.calls_of([call.tool]) if each.site is not call.site]
        if openers:
            leads_on = {each.call for each in position.value.provenance.of_kind(Output)}
            return not facts.history.steps and all(
                each.invocation in leads_on
                and each.invocation.output() not in facts.outputs_used
                and not pages.rows_among(facts.outputs_used, each, paging)
                for each in openers
            )
        # A counter that starts past the page which the tool declares as its default.
        starts = [
            each.value
            for each in self.before
            if isinstance(each, nodes.Assign) and position.spelled in nodes.names_in(each.targets)
        ]
        return (
            position.is_variable
            and isinstance(self.loop, nodes.While)
            and paging.position is not None
            and paging.position.schema.values_of("default") == [0]
            and [each.value if isinstance(each, nodes.Constant) else None for each in starts] == [1]
        )


def _changed_in(block: nodes.Block) -> set[str]:
    targets = [target for each in nodes.walk(block) if isinstance(each, nodes.Assign) for target in each.targets]
    return syntax.names_changed_in(block) | {name.name for each in targets for name in syntax.plain_targets(each)}


def _set_afresh(body: nodes.Block) -> set[str]:
    """The variables that each turn of a loop assigns, and not from what they held before."""
    fresh: set[str] = set()
    carried = _changed_in(body)
    for statement in body:
        if not isinstance(statement, nodes.Assign):
            continue
        target, value = statement.targets[0], statement.value
        pairs = [(target, value)]
        if isinstance(target, nodes.Display) and isinstance(value, nodes.Display):
            pairs = list(zip(target.elements, value.elements, strict=False))
        for one, source in pairs:
            names = {each.name for each in syntax.plain_targets(one)}
            # What a call is passed does not stay in its result.
            is_call = isinstance(source, nodes.Await) or (
                isinstance(source, nodes.CallExpr) and isinstance(source.function, nodes.Name)
            )
            inputs = nodes.names_in(source) & (carried - fresh)
            if not inputs or (is_call and not fresh):
                fresh |= names
    return fresh

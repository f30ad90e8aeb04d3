"""How a program goes through the pages of a tool."""

from collections.abc import Iterable, Iterator

from contractcheck.dataflow.domain.provenance import Origin, Output
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english.tasks import WANTS_ALL, WANTS_ONE_PAGE
from contractcheck.english.verbs import LISTING
from contractcheck.english.words import stems_of
from contractcheck.program import nodes
from contractcheck.registry.paging import Paging
from contractcheck.registry.tool import Parameter
from contractcheck.rule.facts import Facts


def paged(calls: Iterable[ToolCall]) -> Iterator[tuple[ToolCall, Paging]]:
    for call in calls:
        if call.tool.paging and call.is_well_formed and not call.open_reason:
            yield call, call.tool.paging


def given(call: ToolCall, parameter: Parameter | None) -> Argument | None:
    return next((each for each in call.arguments if parameter and each.name == parameter.name), None)


def goes_further(call: ToolCall, paging: Paging) -> bool:
    """Whether the call may ask for another page than the first."""
    if call.open_reason or any(each.parameter is None for each in call.arguments):
        return True
    position = given(call, paging.position)
    if position is None:
        # A program may also page by a bound of its own, such as the last date that it has seen.
        made_of = (output for each in call.arguments for output in each.value.provenance.of_kind(Output))
        return any(output.call.tool is call.tool for output in made_of)
    return not position.value.constant or position.value.constant.value not in (None, "", paging.first)


def size_of(call: ToolCall, paging: Paging) -> int | None:
    """How many rows its page has at most, if that is known."""
    if (size := given(call, paging.size)) is None:
        return paging.default_size
    asked = size.value.constant.value if size.value.constant else None
    return asked if isinstance(asked, int) else None


def rows_among(origins: Iterable[Origin], call: ToolCall, paging: Paging) -> list[Output]:
    return [o for o in origins if isinstance(o, Output) and o.call is call.invocation and paging.is_row(o.path)]


def signals_of(call: ToolCall, paging: Paging) -> set[Output]:
    return {call.invocation.output(path) for path in paging.signals}


def wants_all(facts: Facts, call: ToolCall, paging: Paging) -> bool:
    """Whether the task counts or wants all of what this tool lists, and not of something looked up on the way."""
    if facts.wording is None or not WANTS_ALL.search(facts.task or "") or WANTS_ONE_PAGE.search(facts.task or ""):
        return False
    listed = stems_of(" ".join([call.tool.name, *map(str, paging.rows or ())])) - LISTING
    return facts.wording.says(listed)


def to_the_end(paging: Paging) -> str:
    if paging.position is None:
        assert paging.size and paging.more
        return f"raise `{paging.size.name}` until `{paging.more[-1]}` says that nothing is left out"
    return f"call it in a loop, passing `{paging.position.name}`, until no page is left"


def loop_around(facts: Facts, call: ToolCall) -> nodes.For | nodes.While | None:
    """The innermost loop statement of this step that the call stands in."""
    loop = facts.loops.get(call.loops[-1]) if call.loops else None
    return None if isinstance(loop, nodes.CompFor) else loop

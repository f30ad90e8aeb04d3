"""Help that spells out the one replacement, together with the edits that make it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.reaching import COROUTINE, FAILED, UNKNOWN, Reaching, is_among, kind_of
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.program.usage import may_run_again

Subject = Snapshot | ToolCall | Site


@dataclass(frozen=True)
class Remedy:
    """`made_for` names what the remedy rests on. Where anything else reaches that code too, it is no fix.

    A value or a call must be among those for which the same remedy is given. A bare site must always meet one kind.
    """

    help: str
    # Only a fix calls this. It gives no edits where the code is not of the form that it needs.
    edits: Callable[[], Edits] = tuple
    made_for: tuple[Subject, ...] = ()
    # Whether it cannot change what a working program does, and only one thing can be meant.
    safe: bool = False
    # Whether it removes what kept calls from their tools, so that any error behind it was there all along.
    uncovers: bool = False
    # Whether it is a fix only if a tool's data then reaches the answer.
    gives_answer: bool = False


Help = str | Remedy


def shared_subjects(remedies: Sequence[Remedy]) -> list[Subject]:
    """Those whose code may run for more than one value."""
    subjects = (each for remedy in remedies for each in remedy.made_for)
    return [each for each in subjects if may_run_again(each if isinstance(each, Site) else each.site)]


def meets_others(
    subjects: Sequence[Subject], calls: Mapping[Site, list[ToolCall]], reaching: Reaching, strictly: bool
) -> bool:
    """Whether the subjects' code also runs for something else. `strictly` takes any doubt for a yes."""
    wanted: dict[object, set[object]] = {}
    for each in subjects:
        if isinstance(each, Snapshot):
            wanted.setdefault(each.site.node, {COROUTINE}).update(set(map(kind_of, each.shapes)) - {UNKNOWN, FAILED})
    own_calls = {each for each in subjects if isinstance(each, ToolCall)}
    call_sites, tools = {call.site for call in own_calls}, {call.tool for call in own_calls}
    if any(call not in own_calls for site in call_sites for call in calls.get(site, ())):
        return True
    for each in subjects:
        node = (each if isinstance(each, Site) else each.site).node
        seen = (None if isinstance(each, Snapshot) else reaching.callees.get(node)) or reaching.values.get(node, set())
        seen = seen if strictly else seen - {FAILED}
        if isinstance(each, Site):
            differs = len(seen) > 1 or bool(seen & {UNKNOWN, FAILED})
        else:
            differs = not all(is_among(kind, wanted[node] if isinstance(each, Snapshot) else {*tools}) for kind in seen)
        if differs or (strictly and not seen):
            return True
    return False

"""Why a check cannot be decided for a program."""

from dataclasses import replace

from contractcheck import advice
from contractcheck.dataflow.domain.provenance import Opaque, Output, Taint
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.graph import Lineage
from contractcheck.registry.tool import Tool
from contractcheck.rule import Facts, Outcome, passed, undecided

FAILS = 2
_LATER = "a later step may still do it"


def blind_spot(facts: Facts) -> str | None:
    return "not all of the program's calls are known" if facts.is_incomplete else None


def all_seen(facts: Facts) -> Outcome:
    """Whether each call that this step may make is known."""
    if facts.gaps:
        return undecided(facts.gaps[0], f"not all of the program's calls are known: {facts.gaps[0].reason}")
    for name in facts.unbound_names:
        return undecided(name, f"not all of the program's calls are known: `{name.name}` is not defined")
    for tool in facts.replaced_tools:
        return undecided(tool, f"not all of the program's calls are known: it redefines `{tool.name}`")
    return passed()


def may_do_it_itself(facts: Facts, tool: Tool, value: Snapshot | None = None) -> bool:
    """Whether plain Python may stand in for the tool: on the way to `value`, or anywhere."""
    behind = (
        {each.call for each in facts.graph.upstream(value.provenance.origins) if type(each) is Output} if value else ()
    )
    calls = [call for call in facts.graph.all_calls if value is None or call.invocation in behind]
    values = [each.value for call in calls for each in call.arguments] + (
        [value] if value else [a.value for a in facts.answers]
    )
    computes = any(
        not each.provenance.copied or each.provenance.control or each.provenance.has(Opaque) for each in values
    )
    return computes and advice.may_do_it_itself(facts, tool)


def doubted(outcome: Outcome) -> Outcome:
    """For a call or an answer that may not be the one meant."""
    return replace(outcome, strength="undecided", help="") if outcome.strength == "error" else outcome


def still_to_come(facts: Facts) -> str | None:
    """Why the program may yet do something that it is not seen to do."""
    if facts.analysis.has_cut_recursion:
        return "a recursion is not followed to its end"
    return blind_spot(facts) or (None if facts.analysis.is_finished else _LATER)


def not_yet(facts: Facts, message: str, doubt: str) -> Outcome:
    return replace(undecided(facts.last_site, f"{message}, but {doubt}"), is_pending=doubt == _LATER)


def missing_from(lineage: Lineage, facts: Facts) -> str | None:
    """Why a value may go back to more than its lineage shows."""
    if any(isinstance(origin, Taint) for origin in lineage.data):
        return "it comes from an operation that fails"
    reason = min((origin.reason for origin in lineage.influences if isinstance(origin, Opaque)), default=None)
    retyped = "it may be retyped from what an earlier step printed"
    return reason or blind_spot(facts) or (retyped if facts.history.steps and lineage.literals else None)


def badness(outcomes: list[Outcome]) -> int:
    return max(({"error": FAILS, "undecided": 1}.get(outcome.strength, 0) for outcome in outcomes), default=0)

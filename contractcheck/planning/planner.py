"""Reads a plan off the graph of tool calls. Where the graph is unsure, the plan says more, never less."""

import re
from collections.abc import Iterator
from dataclasses import replace

from contractcheck.dataflow.domain.control import Bound
from contractcheck.dataflow.domain.provenance import Invocation
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import listing, printable, shortened
from contractcheck.planning.phrases import Phrases, quoted
from contractcheck.planning.plan import Plan, PlannedCall, Unfollowed
from contractcheck.program.source import Site
from contractcheck.registry.effects import Effect
from contractcheck.registry.origins import Origin
from contractcheck.rule import Facts

_LONGEST_DESCRIPTION = 120
# Modules with which a program can change things without any tool.
_ACTING_MODULES = frozenset(
    "aiohttp ctypes ftplib http httpx os pathlib requests shutil smtplib socket sqlite3 subprocess urllib".split()
)


def plan_of(facts: Facts) -> Plan:
    phrases, by_invocation = Phrases(facts), dict[Invocation, list[ToolCall]]()
    for call in facts.graph.calls:
        by_invocation.setdefault(call.invocation, []).append(call)
    planned: list[PlannedCall] = []
    previous: list[ToolCall] = []
    for calls in by_invocation.values():
        for alike in _by_bound(calls):
            new = _planned(facts, phrases, alike)
            # The iterations of a loop that do the same are one entry.
            if planned and previous[0].site is alike[0].site and _is_repeat(planned[-1], new):
                previous += alike
                planned[-1] = _counted(new, phrases, previous)
            else:
                previous = alike
                planned.append(new)
    return Plan(
        tuple(each for each in planned if each.effect != Effect.READ),
        tuple(each for each in planned if each.effect == Effect.READ),
        tuple(sorted(set(_unfollowed(facts)), key=lambda each: (each.line, each.reason))),
        tuple(_notes(facts)),
    )


def _by_bound(calls: list[ToolCall]) -> list[list[ToolCall]]:
    groups: dict[object, list[ToolCall]] = {}
    for call in calls:
        groups.setdefault(call.bound.per, []).append(call)
    return list(groups.values())


def _is_repeat(one: PlannedCall, other: PlannedCall) -> bool:
    return replace(one, times=None, how_often="") == replace(other, times=None, how_often="")


def _planned(facts: Facts, phrases: Phrases, calls: list[ToolCall]) -> PlannedCall:
    """`calls` are all that is known of one invocation."""
    first, tool = calls[0], calls[0].tool
    shared = set.intersection(*({(each.site, each.holds) for each in call.conditions} for call in calls))
    conditions = [each for each in first.conditions if (each.site, each.holds) in shared]
    values: dict[str, list[Snapshot]] = {}
    for given in (each for call in calls for each in facts.graph.inputs(call)):
        values.setdefault(quoted(given.name).split("`")[1], []).append(given.value)
    named = phrases.tested_by(conditions).union(first.bound.per)
    deciders = [edge.source for call in calls for edge in facts.graph.control_edges(call) if edge.source not in named]
    notes = [f"whether it runs, or with what, also depends on {phrases.outputs(deciders)}"] if deciders else []
    notes += [f"its arguments are not all known: {printable(call.open_reason)}" for call in calls if call.open_reason]
    if not any(call.is_reached for call in calls):
        notes.append("no way to this call is seen, so it may never run")
    sentence = re.split(r"(?<=[.!?])\s|\n", tool.description.strip(), maxsplit=1)[0]
    planned = PlannedCall(
        tool=tool.python_name,
        description=printable(shortened(sentence, _LONGEST_DESCRIPTION)),
        effect=str(tool.effect),
        effect_is_guessed=tool.effect is not Effect.UNKNOWN and tool.effect_origin is not Origin.DECLARED,
        line=_line(facts, first.site),
        times=None,
        per=tuple(map(str, first.bound.per)),
        how_often="",
        conditions=tuple(dict.fromkeys(map(phrases.condition, conditions))),
        arguments={name: phrases.value(each) for name, each in values.items()},
        notes=tuple(dict.fromkeys(notes)),
    )
    return _counted(planned, phrases, calls)


def _counted(planned: PlannedCall, phrases: Phrases, calls: list[ToolCall]) -> PlannedCall:
    most: dict[Invocation, int] = {}
    for call in calls:
        # A `finally` block is analysed once for each way into it, of which a run takes one.
        combine = sum if call.may_follow(call) else max
        most[call.invocation] = combine((most.get(call.invocation, 0), call.bound.times or 0))
    times = None if any(call.bound.times is None for call in calls) else sum(most.values())
    is_sure = all(call.is_reached and not call.conditions and not call.in_try for call in calls) and not planned.notes
    return replace(planned, times=times, how_often=phrases.how_often(Bound(times, calls[0].bound.per), is_sure))


def _unfollowed(facts: Facts) -> Iterator[Unfollowed]:
    places = [(gap.site, gap.reason) for gap in facts.gaps]
    if facts.refusal:
        places.append((facts.refusal.site, f"the program cannot be read: {facts.refusal.message}"))
    places += [(each.site, f"what {quoted(each.name)} stands for is not known") for each in facts.unbound_names]
    places += [(site, "calls are nested more deeply than is followed") for site in facts.analysis.cut_short]
    return (Unfollowed(_line(facts, site), printable(reason)) for site, reason in places)


def _notes(facts: Facts) -> Iterator[str]:
    if modules := sorted(_ACTING_MODULES.intersection(each.module.partition(".")[0] for each in facts.imports)):
        yield f"only calls of tools are shown, and the program can also act through {listing(map(quoted, modules))}"


def _line(facts: Facts, site: Site) -> int:
    anchor = site if site.source is facts.analysis.source else facts.analysis.anchors.get(site)
    return anchor.span.line if anchor else 1

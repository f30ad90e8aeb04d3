"""A tool, or one of several, is called: with these arguments, so often, or for each element of a result."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from contractcheck.dataflow.domain.provenance import Output, ProgramLiteral, Step
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import counted, listing
from contractcheck.registry.tool import Tool
from contractcheck.rubric.choices import Choice, deciders_of
from contractcheck.rubric.constants import is_among
from contractcheck.rubric.doubts import all_seen, doubted, may_do_it_itself, not_yet, still_to_come
from contractcheck.rubric.references import References
from contractcheck.rubric.values import Wanted, has_value, values_passed
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.paths import dotted
from contractcheck.shapes.shape import Array


class CallsCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self.calls = references.at("tool").calls(settings["tool"], settings.get("with"))
        self.at_most: int | None = settings.get("at_most")
        only_limits = self.at_most == 0 or (references.version > 1 and self.at_most and "for_each" not in settings)
        self.at_least: int = settings.get("at_least", 0 if only_limits else 1)
        self.for_each = references.at("for_each").places(settings.get("for_each", []))
        self._only_if = Choice(settings["only_if"], references.at("only_if")) if "only_if" in settings else None
        self.may_be_replaced = [tool for tool in self.calls.tools if tool in references.replaceable]
        # With `for_each`, version 2 counts for each element.
        self.counts_per_element = bool(self.for_each) and references.version > 1

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        matches = self.calls.among(facts.graph.all_calls, facts.graph)
        if self.at_least:
            yield self._enough(facts, facts.graph.calls_of(self.calls.by_tool), matches)
        if self.at_most is not None:
            yield all_seen(facts)
            yield self._not_too_many(facts, matches, self.at_most)
        if self.for_each and matches:
            yield self._per_element(facts, list(matches))
        if self._only_if:
            yield all_seen(facts)
            for call, match in self.calls.among(facts.reached_calls, facts.graph).items():
                outcome = self._only_if.judge(
                    facts, f"this call of `{call.name}`", call, deciders_of(facts, call), call
                )
                yield outcome if match else doubted(outcome)

    def _enough(self, facts: Facts, of_tool: list[ToolCall], matches: Mapping[ToolCall, bool | None]) -> Outcome:
        sure = [call for call, match in matches.items() if match and call.is_reached]
        if len(sure) >= self.at_least:
            return passed()
        how_often = (
            "never called" if not matches else f"called only {counted(len(matches), 'time')}, not {self.at_least}"
        )
        message = f"{self.calls} is {how_often}"
        if len(matches) >= self.at_least or any(call.invocation.repeats for call in matches):
            if unsure := next((call for call, match in matches.items() if match is None), None):
                return undecided(unsure, f"whether this is a call of {self.calls} cannot be told before it runs")
            return undecided(next(iter(matches)), f"how often {self.calls} is called depends on what the tools return")
        own_work = next((tool for tool in self.may_be_replaced if self._is_done_by_hand(facts, tool, of_tool)), None)
        if doubt := still_to_come(facts) or (
            own_work and f"the program may do the work of `{own_work.python_name}` itself"
        ):
            return not_yet(facts, message, doubt)
        if of_tool and not matches:
            return self._nearest_miss(facts, of_tool)
        others = [Step(call.site, "another call of it") for call in of_tool[:-1][:3]]
        place, label = (
            (of_tool[-1].site, "the last call of it") if of_tool else (facts.last_site, "the program ends here")
        )
        return failed(place, message, help=f"call {self.calls}", label=label, before=others)

    def _nearest_miss(self, facts: Facts, calls: list[ToolCall]) -> Outcome:
        """The tool is called, so say which of the arguments differ."""
        misses = [
            (
                call,
                [
                    each
                    for each in pattern.arguments
                    if has_value(call, each[0], each[1], [each[2]], facts.graph) is False
                ],
            )
            for call in reversed(calls)
            for pattern in self.calls.by_tool[call.tool]
        ]
        call, wrong = min(misses, key=lambda miss: len(miss[1]))
        if all(not values_passed(call, *each[:2]) and _is_filtered_by_hand(facts, call, each[2]) for each in wrong):
            return undecided(call, f"this is no call of {self.calls}, but the program may filter its result instead")
        parts, wishes, place = [], [], None
        for parameter, path, wanted in wrong:
            name, given = f"`{parameter.name}{dotted(path)}`", values_passed(call, parameter, path)
            parts.append(f"{name} is {listing(dict.fromkeys(each.kind for each in given)) or 'left out'}, not {wanted}")
            wishes.append(f"{wanted} as {name}")
            place = place or next(iter(given), None)
        help = f"pass {listing(wishes)}" if len(calls) == 1 else f"call {self.calls}"
        return failed(
            place or call, f"`{call.name}` is called, but {'; '.join(parts)}", help=help, label="the nearest call"
        )

    def _is_done_by_hand(self, facts: Facts, tool: Tool, of_tool: list[ToolCall]) -> bool:
        return not (of_tool and self.calls.has_arguments) and may_do_it_itself(facts, tool)

    def _not_too_many(self, facts: Facts, matches: Mapping[ToolCall, bool | None], most: int) -> Outcome:
        """Earlier steps count, but only a step that adds a call can be at fault."""
        here = [call for call in matches if call.invocation not in facts.history.calls and call.is_reached]
        if not here:
            return passed()
        sure = list({call.invocation: call for call, match in matches.items() if match and call.is_reached}.values())
        limit = counted(most, "time") + (f" for each of {self.for_each}" if self.counts_per_element else "")
        for call in (call for call in here if matches[call]):
            # One that depends on how another went is a retry.
            earlier = [
                other
                for other in sure
                if call.surely_follows(other)
                and other.invocation is not call.invocation
                and call.control <= other.control
            ]
            if self.counts_per_element:
                earlier = [other for other in earlier if call.loops and other.loops == call.loops]
            if len(earlier) >= most:
                return failed(
                    call,
                    f"{self.calls} is called more than {limit}",
                    help="remove this call",
                    label="one too many",
                    before=[Step(each.site, "called here") for each in earlier[:3]],
                )
        if facts.history.has_gaps:
            return undecided(here[-1], f"an earlier step may have called {self.calls} unseen")
        if facts.analysis.has_cut_recursion or self._most_calls(facts, matches) > most:
            return undecided(here[-1], f"{self.calls} may be called more than {limit}")
        return passed()

    def _most_calls(self, facts: Facts, calls: Iterable[ToolCall]) -> float:
        """On any one path."""
        longest: dict[ToolCall, float] = {}
        for call in (each for each in calls if each.is_reached):
            times, per = call.bound
            is_per_element = self.counts_per_element and len(per) == 1 and self.for_each.hold(per, facts.graph)
            before = (
                count
                for other, count in longest.items()
                if other.invocation is not call.invocation and (call.may_follow(other) or other.may_follow(call))
            )
            longest[call] = (math.inf if times is None or (per and not is_per_element) else times) + max(
                before, default=0
            )
        return max(longest.values(), default=0)

    def _per_element(self, facts: Facts, calls: list[ToolCall]) -> Outcome:
        place = self.for_each
        for call in calls:
            lineages = [facts.graph.lineage(each.value, call.control) for each in call.arguments]
            origins = {*call.control, *(origin for lineage in lineages for origin in lineage.influences)}
            if call.invocation.repeats and place.hold(origins, facts.graph):
                return passed()
        takes_many = any(
            isinstance(shape, Array) for call in calls for each in call.arguments for shape in each.value.shapes
        )
        message = f"{self.calls} is not called for each element of {place}"
        if len(calls) > 1 or calls[0].loops or takes_many or still_to_come(facts) or not calls[0].is_reached:
            return undecided(calls[0], f"{message}, as far as can be seen")
        return failed(calls[0], message, help=f"call it in a loop over {place}", label="called once")


def _is_filtered_by_hand(facts: Facts, call: ToolCall, wanted: Wanted) -> bool:
    tested = facts.analysis.tested
    literals = [each.value for each in tested if isinstance(each, ProgramLiteral)]
    is_tested = any(type(each) is Output and each.call is call.invocation for each in tested)
    return is_tested and all(is_among(part, literals) for part in wanted.parts)

"""A tool, or one of several, is called: with these arguments, so often, or for each element of a result."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck import advice
from contractcheck.dataflow.domain.provenance import Output, Step
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import counted, names
from contractcheck.registry.tool import Tool
from contractcheck.rubric.doubts import still_to_come
from contractcheck.rubric.references import References
from contractcheck.rubric.values import has_value
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.shape import Array, literal_text


class CallsCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self.tools = references.at("tool").tools(settings["tool"])
        self.wanted: dict[str, object] = settings.get("with", {})
        self._arguments = {
            tool: [(*references.at("with", name).parameter(tool, name), value) for name, value in self.wanted.items()]
            for tool in self.tools
        }
        self.at_most: int | None = settings.get("at_most")
        self.at_least: int = settings.get("at_least", 0 if self.at_most == 0 else 1)
        self._for_each = references.at("for_each").places(settings.get("for_each", []))
        self.may_be_replaced = [tool for tool in self.tools if tool in references.replaceable]

    @property
    def _what(self) -> str:
        arguments = names(f"{name}={literal_text(value)}" for name, value in self.wanted.items())
        return names((tool.python_name for tool in self.tools), "or") + (f" with {arguments}" if arguments else "")

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        of_tool = facts.graph.calls_of(self.tools)
        matches = {call: match for call in of_tool if (match := self._matches(call)) is not False}
        if self.at_least:
            yield self._enough(facts, of_tool, matches)
        if self.at_most is not None:
            yield self._not_too_many(matches, self.at_most)
        if self._for_each and matches:
            yield self._per_element(facts, list(matches))

    def _matches(self, call: ToolCall) -> bool | None:
        outcomes = [has_value(call, parameter, path, [value]) for parameter, path, value in self._arguments[call.tool]]
        return False if False in outcomes else None if None in outcomes else True

    def _enough(self, facts: Facts, of_tool: list[ToolCall], matches: Mapping[ToolCall, bool | None]) -> Outcome:
        sure = [call for call, match in matches.items() if match and call.is_reached]
        if len(sure) >= self.at_least:
            return passed()
        how_often = (
            "never called" if not matches else f"called only {counted(len(matches), 'time')}, not {self.at_least}"
        )
        message = f"{self._what} is {how_often}"
        if len(matches) >= self.at_least or any(call.invocation.repeats for call in matches):
            return undecided(next(iter(matches)), f"how often {self._what} is called depends on what the tools return")
        own_work = next((tool for tool in self.may_be_replaced if self._is_done_by_hand(facts, tool, of_tool)), None)
        if doubt := still_to_come(facts) or (
            own_work and f"the program may do the work of `{own_work.python_name}` itself"
        ):
            return undecided(facts.last_site, f"{message}, but {doubt}")
        others = [Step(call.site, "another call of it") for call in of_tool[:-1][:3]]
        place, label = (
            (of_tool[-1].site, "the last call of it") if of_tool else (facts.last_site, "the program ends here")
        )
        return failed(place, message, help=f"call {self._what}", label=label, before=others)

    def _is_done_by_hand(self, facts: Facts, tool: Tool, of_tool: list[ToolCall]) -> bool:
        return not (of_tool and self.wanted) and advice.may_do_it_itself(facts, tool)

    def _not_too_many(self, matches: Mapping[ToolCall, bool | None], most: int) -> Outcome:
        sure = [call for call, match in matches.items() if match and call.is_reached]
        for call in sure:
            # One that depends on how another went is a retry.
            earlier = [
                other
                for other in sure
                if call.surely_follows(other) and other is not call and call.control <= other.control
            ]
            if len(earlier) >= most:
                message = f"{self._what} is called more than {counted(most, 'time')}"
                return failed(
                    call,
                    message,
                    help="remove this call",
                    label="one too many",
                    before=[Step(each.site, "called here") for each in earlier[:3]],
                )
        calls = list(matches)
        if any(call.invocation.repeats or sum(map(call.may_follow, calls)) >= most for call in calls):
            return undecided(calls[-1], f"how often {self._what} is called depends on what the tools return")
        return passed()

    def _per_element(self, facts: Facts, calls: list[ToolCall]) -> Outcome:
        place = self._for_each[0]
        for call in calls:
            lineages = [facts.graph.lineage(each.value, call.control) for each in call.arguments]
            origins = {*call.control, *(origin for lineage in lineages for origin in lineage.influences)}
            if call.invocation.repeats and any(
                isinstance(origin, Output) and place.overlaps(origin) for origin in origins
            ):
                return passed()
        takes_many = any(
            isinstance(shape, Array) for call in calls for each in call.arguments for shape in each.value.shapes
        )
        message = f"{self._what} is not called for each element of `{place}`"
        if len(calls) > 1 or calls[0].loops or takes_many or still_to_come(facts) or not calls[0].is_reached:
            return undecided(calls[0], f"{message}, as far as can be seen")
        return failed(calls[0], message, help=f"call it in a loop over `{place}`", label="called once")

"""An argument equals a value, or comes from a place: in every call of the tool, or in one."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import names
from contractcheck.rubric.doubts import blind_spot, still_to_come
from contractcheck.rubric.flow import Flow
from contractcheck.rubric.references import References
from contractcheck.rubric.values import has_value, values_passed
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.shape import literal_text


class ArgumentCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        (self.tool,) = references.at("tool").tools(settings["tool"])
        self.parameter, self.path = references.at("parameter").parameter(self.tool, settings["parameter"])
        self.choices: list[object] = [settings["equals"]] if "equals" in settings else settings.get("one_of", [])
        self._flow, self._in_some_call = Flow(settings, references), settings.get("in_some_call", False)
        self._what = f"`{settings['parameter']}` of `{self.tool.python_name}`"

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        """Whether the tool is called at all is for a `calls` check to say."""
        by_call = [list(self._judge(facts, call)) for call in facts.reached_calls if call.tool is self.tool]
        if self._in_some_call and by_call:
            by_call = [min(by_call, key=_badness)]
            doubt = still_to_come(facts) or ("an earlier step may have" if facts.history.steps else None)
            if _badness(by_call[0]) == 2 and doubt:
                by_call = [[undecided(facts.last_site, f"no call here has the right {self._what}, but {doubt}")]]
        yield undecided(facts.last_site, doubt) if (doubt := blind_spot(facts)) else passed()
        yield from (outcome for outcomes in by_call for outcome in outcomes)

    def _judge(self, facts: Facts, call: ToolCall) -> Iterator[Outcome]:
        values = values_passed(call, self.parameter, self.path)
        if self.choices:
            wanted, match = (
                names(map(literal_text, self.choices), "or"),
                has_value(call, self.parameter, self.path, self.choices),
            )
            if match is None:
                yield undecided(
                    values[0] if values else call, f"whether {self._what} is {wanted} cannot be told before it runs"
                )
            elif not match and values:
                yield failed(
                    values[0],
                    f"{self._what} is {values[0].kind}, not {wanted}",
                    help=f"pass {wanted}",
                    before=values[0].trail,
                )
            elif not match:
                yield failed(call, f"{self._what} is left out", help=f"pass {wanted}")
        elif not values or not call.is_well_formed:
            yield undecided(call, f"{self._what} is not seen to be given")
        outcomes = [list(self._flow.judge(facts, self._what, value)) for value in values if call.is_well_formed]
        # Of the parts of a list, or of `*args`, one from the right place is enough.
        yield from min(outcomes, key=_badness, default=[])


def _badness(outcomes: list[Outcome]) -> int:
    return max(({"error": 2, "undecided": 1}.get(outcome.strength, 0) for outcome in outcomes), default=0)

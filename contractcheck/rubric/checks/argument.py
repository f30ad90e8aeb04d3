"""An argument equals a value, fits a schema, or comes from a place: in every call of the tool, or in one."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import listing
from contractcheck.rubric.doubts import FAILS, all_seen, badness, doubted, not_yet, still_to_come
from contractcheck.rubric.flow import Flow
from contractcheck.rubric.references import References
from contractcheck.rubric.tainting import kept_from
from contractcheck.rubric.values import has_value, known, proven_fit, slots_at, values_passed
from contractcheck.rule import Facts, Outcome, failed, undecided
from contractcheck.shapes.schema import Schema


class ArgumentCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self.calls = references.at("tool").calls(settings["tool"], settings.get("with"))
        # For each tool: the parameter, and the path inside it.
        self.parameters = references.at("parameter").parameters(self.calls, settings["parameter"])
        choices = [settings["equals"]] if "equals" in settings else settings.get("one_of", [])
        self.choices = [references.at("equals").wanted(each) for each in choices]
        self.schema = references.at("schema").schema(settings["schema"]) if "schema" in settings else None
        self.never_from = references.at("never_from").places(settings.get("never_from", []))
        self.flow, self.in_some_call = Flow(settings, references), settings.get("in_some_call", False)
        self._name = settings["parameter"]

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        """Whether the tool is called at all is for a `calls` check to say."""
        by_call = [
            list(self._judge(facts, call) if match else map(doubted, self._judge(facts, call)))
            for call, match in self.calls.among(facts.reached_calls, facts.graph).items()
            if call.tool in self.parameters
        ]
        if self.in_some_call and by_call:
            by_call = [min(by_call, key=badness)]
            doubt = still_to_come(facts) or ("an earlier step may have" if facts.history.steps else None)
            if badness(by_call[0]) == FAILS and doubt:
                message = f"no call here has the right `{self._name}` of {self.calls}"
                by_call = [[not_yet(facts, message, doubt)]]
        yield all_seen(facts)
        yield from (outcome for outcomes in by_call for outcome in outcomes)

    def _judge(self, facts: Facts, call: ToolCall) -> Iterator[Outcome]:
        what, values = f"`{self._name}` of `{call.name}`", values_passed(call, *self.parameters[call.tool])
        if self.choices:
            yield from self._has_a_choice(facts, call, what)
        elif not call.is_well_formed or (not values and (self.flow.needs_a_value or call.open_reason)):
            yield undecided(call, f"{what} is not seen to be given")
        if not call.is_well_formed:
            return
        if self.schema:
            yield from self._fits(call, what, self.schema)
        for value in values if self.never_from else ():
            yield kept_from(self.never_from, facts, what, value)
        # Of the parts of a list, or of `*args`, one from the right place is enough.
        yield from min(
            (list(self.flow.judge(facts, what, value, call=call)) for value in values), key=badness, default=[]
        )

    def _has_a_choice(self, facts: Facts, call: ToolCall, what: str) -> Iterator[Outcome]:
        if match := has_value(call, *self.parameters[call.tool], self.choices, facts.graph):
            return
        values, wanted = values_passed(call, *self.parameters[call.tool]), listing(map(str, self.choices), "or")
        if match is None:
            place = values[0] if values else call
            yield undecided(place, f"whether {what} is {wanted} cannot be told before it runs")
        elif values:
            message = f"{what} is {values[0].kind}, not {wanted}"
            yield failed(values[0], message, help=f"pass {wanted}", before=values[0].trail)
        else:
            yield failed(call, f"{what} is left out", help=f"pass {wanted}")

    def _fits(self, call: ToolCall, what: str, schema: Schema) -> Iterator[Outcome]:
        parameter, path = self.parameters[call.tool]
        given = [(each, each.value) for each in call.arguments if each.parameter is parameter]
        defaults = [(call, known(each)) for each in parameter.schema.values_of("default")[:1] if each is not None]
        for place, whole in given or defaults:
            for found in (proven_fit(slot, schema) for slot in slots_at(whole, path)):
                if found.fails:
                    yield failed(place, f"{what} is {found.found}, not {found.expected}", help=f"pass {found.expected}")
                elif not found.holds:
                    yield undecided(place, f"{what} is not known to fit the item's schema: {found.reason}")

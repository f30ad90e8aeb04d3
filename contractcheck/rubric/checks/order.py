"""Every call of `then` comes after a call of `first`, which may have to be about the same thing."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck import advice
from contractcheck.dataflow.domain.provenance import Output, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import names
from contractcheck.rubric.doubts import all_seen, blind_spot
from contractcheck.rubric.references import References, listed
from contractcheck.rubric.values import all_of, values_passed
from contractcheck.rule import Facts, Outcome, failed, undecided
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY
from contractcheck.shapes.shape import Const


class OrderCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self.first = references.at("first").calls(settings["first"])
        self.then = references.at("then").calls(settings["then"])
        # By name: where each tool takes it. A tool of a glob that does not take it is exempt.
        self.same = {
            name: references.at("same").parameters(self.first, name) | references.at("same").parameters(self.then, name)
            for name in listed(settings.get("same", []))
        }
        self._may_be_replaced = [tool for tool in self.first.tools if tool in references.replaceable]

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        yield all_seen(facts)
        thens = self.then.among(facts.reached_calls, facts.graph)
        firsts = self.first.among(facts.graph.all_calls, facts.graph) if thens else {}
        for call, match in thens.items():
            fitting = {first: all_of([fits, self._is_about_the_same(first, call)]) for first, fits in firsts.items()}
            if any(fits and call.surely_follows(first) for first, fits in fitting.items()):
                continue
            needed = f"{self.first} with the same {names(self.same)}" if self.same else self.first
            is_own_work = not firsts and any(advice.may_do_it_itself(facts, tool) for tool in self._may_be_replaced)
            may_hold = any(fits is not False and call.may_follow(first) for first, fits in fitting.items())
            if is_own_work or may_hold or not match or blind_spot(facts):
                yield undecided(call, f"not every path to `{call.name}` is known to call {needed} first")
                continue
            before = [Step(first.site, "called with another value") for first in firsts if call.may_follow(first)][:1]
            yield failed(
                call,
                f"`{call.name}` is called before any {needed}",
                help=f"call {needed} first",
                label="too early",
                before=before,
                after=[Step(first.site, "called only here") for first in firsts if not before][:1],
            )

    def _is_about_the_same(self, first: ToolCall, then: ToolCall) -> bool | None:
        outcomes = []
        for name, places in self.same.items():
            if then.tool not in places:
                continue
            if first.tool not in places:
                return False
            earlier, later = (values_passed(call, *places[call.tool]) for call in (first, then))
            is_single = len(earlier) == len(later) == 1
            outcomes.append(_is_same(name, first, earlier[0], then, later[0]) if is_single else None)
        return all_of(outcomes)


def _is_same(name: str, first: ToolCall, earlier: Snapshot, then: ToolCall, later: Snapshot) -> bool | None:
    if earlier.constant and later.constant:
        return bool(earlier.constant.value == later.constant.value)
    if all(isinstance(each, Const) for each in (*earlier.shapes, *later.shapes)) and set(earlier.shapes).isdisjoint(
        later.shapes
    ):
        return False
    mine, theirs = earlier.provenance, later.provenance
    only = next(iter(theirs.origins)) if len(theirs.origins) == 1 and theirs.copied else None
    if isinstance(only, Output) and only.call is first.invocation and only.path[-1:] == (name,):
        return True  # The first call's result names what it is about.
    if mine.origins != theirs.origins or mine.copied != theirs.copied or not mine.origins:
        return None
    if isinstance(only, Output) and not only.call.repeats and {ANY_ELEMENT, ANY_KEY}.isdisjoint(only.path):
        return True
    # One origin stands for all the elements of a list, so it must be the same code on the same variables.
    is_one_pass = first.loops == then.loops[: len(first.loops)]
    is_same_code = (
        earlier.site.text == later.site.text and mine.trail == theirs.trail and mine.control <= theirs.control
    )
    return (is_one_pass and is_same_code) or None

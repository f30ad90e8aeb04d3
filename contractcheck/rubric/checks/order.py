"""Every call of `then` comes after a call of `first`."""

from collections.abc import Iterator, Mapping
from typing import Any

from contractcheck import advice
from contractcheck.dataflow.domain.provenance import Step
from contractcheck.english.words import names
from contractcheck.rubric.doubts import blind_spot
from contractcheck.rubric.references import References
from contractcheck.rule import Facts, Outcome, failed, passed, undecided


class OrderCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self.first = references.at("first").tools(settings["first"])
        self.then = references.at("then").tools(settings["then"])
        self._may_be_replaced = [tool for tool in self.first if tool in references.replaceable]

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        firsts = facts.graph.calls_of(self.first)
        needed = names((tool.python_name for tool in self.first), "or")
        yield undecided(facts.last_site, doubt) if (doubt := blind_spot(facts)) else passed()
        for call in facts.reached_calls if not doubt else ():
            if call.tool not in self.then or (comes_first := facts.graph.precedes(firsts, call)):
                continue
            is_own_work = not firsts and any(advice.may_do_it_itself(facts, tool) for tool in self._may_be_replaced)
            if is_own_work or comes_first is None:
                yield undecided(call, f"not every path to `{call.name}` is known to call {needed} first")
            else:
                later = [Step(first.site, "called only here") for first in firsts[:1]]
                yield failed(
                    call,
                    f"`{call.name}` is called before any {needed}",
                    help=f"call {needed} first",
                    label="too early",
                    after=later,
                )

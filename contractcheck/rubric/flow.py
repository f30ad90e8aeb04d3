"""`from`, `not_from`, `uses` and `chosen_by`: what the checks on an argument and on the answer share."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from contractcheck.dataflow.domain.provenance import Opaque, Origin, Output, ProgramLiteral
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.graph import Lineage
from contractcheck.english.words import names
from contractcheck.registry.effects import Effect
from contractcheck.rubric.choices import Choice
from contractcheck.rubric.constants import has_equal_form, is_among, may_be_folded
from contractcheck.rubric.doubts import may_do_it_itself, missing_from
from contractcheck.rubric.references import References
from contractcheck.rubric.values import echoed
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.shape import literal_text


class Flow:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self._sources = references.at("from").places(settings.get("from", []))
        self._excluded = references.at("not_from").places(settings.get("not_from", []))
        self._directly, self._uses = settings.get("directly", False), settings.get("uses", [])
        self._replaceable = references.replaceable
        self._choice = Choice(settings["chosen_by"], references.at("chosen_by")) if "chosen_by" in settings else None
        self._takes_any_form = references.version > 1
        self.needs_a_value = bool(
            self._choice or self._sources or self._uses or (self._excluded and references.version == 1)
        )

    def judge(
        self, facts: Facts, what: str, value: Snapshot, control: Iterable[Origin] = (), call: ToolCall | None = None
    ) -> Iterator[Outcome]:
        if self._excluded:
            yield self._avoids(facts, what, value)
        if self._choice:
            deciders = {*value.provenance.influences, *(call.control if call else control)}
            yield self._choice.judge(facts, what, value, facts.graph.upstream(deciders, with_control=True), call)
        if not (self._sources or self._uses):
            return
        lineage = facts.graph.lineage(value, control)
        if self._sources:
            yield self._comes_from(facts, what, value, lineage)
        if self._uses:
            yield self._uses_values(facts, what, value, lineage)

    def _comes_from(self, facts: Facts, what: str, value: Snapshot, lineage: Lineage) -> Outcome:
        provenance, places = value.provenance, self._sources
        # A value that is made of no result, such as a count or a yes, comes from whatever decided it.
        is_made_of_results = provenance.has(Output)
        nearest = provenance.origins if is_made_of_results else lineage.influences
        is_near = self._directly or not is_made_of_results
        if holds := places.hold(nearest if is_near else lineage.data, facts.graph):
            return passed()
        if self._is_echo(facts, value):
            return passed()
        doubt = missing_from(lineage, facts) or (None if holds is False else "a call's arguments are not known")
        # A key or an index that a result picks out is that result's doing; a field beside it is another matter.
        in_data = {origin.call.tool for origin in lineage.data if isinstance(origin, Output)}
        choosers = places.among(lineage.influences, facts.graph)
        if not self._directly and any(each.call.tool not in in_data for each in choosers):
            doubt = doubt or "that result only decides which value it is"
        for tool in (place.call.tool for place in places.paths):
            is_own_work = tool not in facts.tools_called or not provenance.copied
            if tool in self._replaceable and is_own_work and may_do_it_itself(facts, tool, value):
                doubt = doubt or f"the program may do the work of `{tool.python_name}` itself"
        doubt = doubt or self._read_back(facts, value)
        message = f"{what} does not come from {places}"
        if doubt:
            return undecided(value, f"{message} as far as can be seen, but {doubt}")
        return failed(
            value, message, help=f"take it from {places}", label=f"comes from {_origin_of(value)}", before=value.trail
        )

    def _is_echo(self, facts: Facts, value: Snapshot) -> bool:
        """Whether the value is the very constant that the place would give back."""
        for place in self._sources.paths if value.constant and self._takes_any_form else ():
            for call in facts.graph.calls_of([place.call.tool]):
                given = echoed(Output(call.invocation, place.path), facts.graph)
                if given and given.constant == value.constant and place.call.matches(call, facts.graph):
                    return True
        return False

    def _read_back(self, facts: Facts, value: Snapshot) -> str | None:
        """What a write returns can often be read afterwards too."""
        for place in (each for each in self._sources.paths if each.path and each.call.tool.effect is Effect.WRITE):
            writes = facts.graph.calls_of([place.call.tool])
            for output in (each for each in value.provenance.outputs if each.path[-1:] == place.path[-1:]):
                reads = (each for each in facts.graph.calls_at(output.call) if each.tool.effect is not Effect.WRITE)
                if any(read.may_follow(write) for read in reads for write in writes):
                    return f"`{output}` may show the same"
        return None

    def _avoids(self, facts: Facts, what: str, value: Snapshot) -> Outcome:
        outputs = value.provenance.outputs
        wrong = list(matches := self._excluded.among(outputs, facts.graph, within=True))
        if not wrong:
            return (
                passed()
                if not value.provenance.has(Opaque)
                else undecided(value, f"{what} passes through unmodelled code")
            )
        if len(wrong) < len(outputs) or not all(matches.values()):
            return undecided(value, f"{what} draws on `{wrong[0]}`, among other results")
        numbers = {each.value for each in value.provenance.of_kind(ProgramLiteral) if type(each.value) in (int, float)}
        if self._takes_any_form and numbers - {0, 1, 2}:
            return undecided(value, f"{what} draws on `{wrong[0]}`, and on the program's own numbers")
        return failed(
            value,
            f"{what} comes from `{wrong[0]}`",
            help="take it from somewhere else",
            label="used here",
            before=value.trail,
        )

    def _uses_values(self, facts: Facts, what: str, value: Snapshot, lineage: Lineage) -> Outcome:
        literals = lineage.literals
        tested = [origin.value for origin in facts.analysis.tested if isinstance(origin, ProgramLiteral)]
        missing = [wanted for wanted in self._uses if not is_among(wanted, literals)]
        if self._takes_any_form:
            missing = [each for each in missing if not has_equal_form(each, literals, facts.task)]
        if not missing:
            return passed()
        lost = [
            each for each in missing if not is_among(each, tested) and not may_be_folded(each, literals, facts.task)
        ]
        message = f"{names(map(literal_text, lost or missing))} of the task does not go into {what}"
        if (doubt := missing_from(lineage, facts)) or not lost:
            return undecided(value, f"{message} as it stands, but {doubt or 'it may in another form'}")
        return failed(value, message, help="use it as the task says", label="computed without it", before=value.trail)


def _origin_of(value: Snapshot) -> str:
    return names(dict.fromkeys(map(str, value.provenance.outputs))) or "no tool"

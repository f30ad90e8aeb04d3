"""The facts about one candidate, arranged for rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from contractcheck.dataflow import facts as found
from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.provenance import TOO_MANY, Invocation, Origin, Output, Rendering
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.graph import CallGraph
from contractcheck.dataflow.reaching import Reaching
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History
from contractcheck.grounding.literals import PassedLiteral, passed_literals
from contractcheck.grounding.wording import Wording, wording_of
from contractcheck.hosts.host import Host
from contractcheck.lazy import lazy
from contractcheck.program import nodes
from contractcheck.program.nodes import Module
from contractcheck.program.source import Site, Span
from contractcheck.registry.clauses import Clause, Clauses
from contractcheck.registry.effects import Effect
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.rule.remedies import Remedy, meets_others, shared_subjects
from contractcheck.shapes.shape import Const, Record

_EXPLICIT = frozenset({"final_answer", "return", "function", "variable"})

Watch = Callable[[Module], tuple[Reaching, Reaching]]


class Facts:
    def __init__(
        self,
        analysis: Analysis,
        registry: Registry,
        host: Host,
        task: str | None,
        history: History,
        watch: Watch | None = None,
    ) -> None:
        self._watch = watch
        self.analysis, self.registry, self.host, self.history = analysis, registry, host, history
        self.evidence = evidence = Evidence(registry, task, history.observed)
        self.task = evidence.task.text if evidence.task else None
        self.refusal = analysis.refusal
        self.graph = CallGraph(analysis, history.calls)
        self.calls, self.answers = self.graph.calls, self.graph.answers
        by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for fact in analysis.facts:
            by_class[type(fact)].append(fact)
        self.field_reads: list[found.FieldRead] = by_class[found.FieldRead]
        self.constant_tests: list[found.ConstantTest] = by_class[found.ConstantTest]
        self.unbound_names: list[found.UnboundName] = by_class[found.UnboundName]
        self.replaced_tools: list[found.ReplacedTool] = by_class[found.ReplacedTool]
        self.coroutines: list[found.Coroutine] = by_class[found.Coroutine]
        self.needless_awaits: list[found.NeedlessAwait] = by_class[found.NeedlessAwait]
        self.imports: list[found.ModuleImport] = by_class[found.ModuleImport]
        self.assumptions: list[found.Assumption] = by_class[found.Assumption]
        self.gaps: list[found.Gap] = by_class[found.Gap]
        self.unread_variables: list[found.UnreadVariable] = by_class[found.UnreadVariable]
        self.all_misuses: list[found.Misuse] = by_class[found.Misuse]

    def misuses(self, mistake: found.Mistake) -> list[found.Misuse]:
        """The misuses of one kind. Each misuse has exactly one kind."""
        if not self.all_misuses:
            return []
        # Several keys asked of one variable that has none are one mistake.
        first: dict[object, found.Misuse] = {}
        for misuse in self.all_misuses:
            if misuse.mistake is mistake:
                provenance = misuse.subject.provenance
                is_keyed = (
                    misuse.key is not None
                    and provenance.trail
                    and not any(isinstance(s, Record) for s in misuse.subject.shapes)
                )
                first.setdefault((provenance.trail[-1].site, provenance.origins) if is_keyed else misuse, misuse)
        return list(first.values())

    @property
    def uses_results(self) -> bool:
        """Whether the program looks into, or computes with, any tool's result."""
        return self.analysis.uses_results

    @lazy
    def is_incomplete(self) -> bool:
        """Whether a tool may be called, or be meant, somewhere that `calls` does not show."""
        return bool(self.refusal or self.gaps or self.unbound_names or self.replaced_tools or self.history.has_gaps)

    @lazy
    def is_finished(self) -> bool:
        """Whether all the work is here to be judged, with no further step to come."""
        gives_no_answer = not self.analysis.answers and _EXPLICIT.issuperset(self.host.answer_ways)
        return self.analysis.is_finished and not self.is_incomplete and not gives_no_answer

    @lazy
    def conclusions(self) -> list[found.Emission]:
        """The answers, less what is printed on the way to the last print."""
        return [each for each in self.answers if each.channel != "print" or each in self.analysis.last_prints]

    @property
    def last_site(self) -> Site:
        """Where to point at something that the program lacks."""
        program, source = self.analysis.program, self.analysis.source
        if self.answers and self.answers[-1].site.source is source:
            return self.answers[-1].site
        return program.body[-1].site if program and program.body else Site(source, Span(1, 1, 1, 2))

    @lazy
    def _nodes(self) -> list[nodes.Node]:
        return list(nodes.walk(self.analysis.program.body if self.analysis.program else ()))

    @lazy
    def name_counts(self) -> Counter[str]:
        """How often the program writes each name."""
        return Counter(each.name for each in self._nodes if isinstance(each, nodes.Name))

    @lazy
    def loops(self) -> dict[Site, nodes.For | nodes.While | nodes.CompFor]:
        return {each.site: each for each in self._nodes if isinstance(each, nodes.For | nodes.While | nodes.CompFor)}

    @lazy
    def dropped(self) -> frozenset[Site]:
        """The expressions whose value is discarded, or is assigned to a variable that stands nowhere else."""
        return self.analysis.discarded.union(
            each.value.site
            for each in self._nodes
            if isinstance(each, nodes.Assign)
            and all(isinstance(target, nodes.Name) and self.name_counts[target.name] == 1 for target in each.targets)
        )

    @lazy
    def wording(self) -> Wording | None:
        return wording_of(self.task, self.registry) if self.task else None

    @lazy
    def reached_calls(self) -> list[found.ToolCall]:
        return [call for call in self.calls if call.is_reached]

    @lazy
    def checked_calls(self) -> list[found.ToolCall]:
        """Those that must be right: all but the guesses at a signature that a valid call stands in for."""
        return [call for call in self.calls if call.is_valid or not self.graph.has_replacement(call)]

    @lazy
    def writes(self) -> list[found.ToolCall]:
        return [call for call in self.reached_calls if call.tool.effect is Effect.WRITE]

    @lazy
    def paged_calls(self) -> list[found.ToolCall]:
        return [call for call in self.reached_calls if call.tool.paging]

    @lazy
    def tools_called(self) -> list[Tool]:
        """In this step or an earlier one, on any path."""
        return list(dict.fromkeys([*self.history.tools, *(call.tool for call in self.calls)]))

    @lazy
    def results_used(self) -> set[Invocation]:
        """The calls of whose results some part reaches a call, a condition, an output or unmodelled code."""
        return self._calls_in(self._origins_used)

    @lazy
    def outputs_used(self) -> set[Output]:
        return {origin for origin in self._origins_used if isinstance(origin, Output)}

    @lazy
    def _origins_used(self) -> frozenset[Origin]:
        return self.analysis.consumed.union(*(each.value.provenance.influences for each in self.analysis.emissions))

    def _calls_in(self, origins: frozenset[Origin]) -> set[Invocation]:
        if TOO_MANY in origins:
            return {call.invocation for call in self.calls}
        return {origin.call for origin in origins if isinstance(origin, Output)}

    @lazy
    def results_acted_on(self) -> set[Invocation]:
        """As `results_used`, less those that are only shown in a side print."""
        return self._calls_in(
            self.analysis.consumed.union(*(each.value.provenance.influences for each in self.conclusions))
        )

    def serves_others(self, remedies: Sequence[Remedy], strictly: bool = False) -> bool:
        """Whether the code that these remedies are for also runs for values that they do not suit."""
        subjects = shared_subjects(remedies)
        if not subjects:
            return False
        seen, possible = self._reaching
        return meets_others(subjects, self.calls_by_site, possible if strictly else seen, strictly)

    @lazy
    def calls_by_site(self) -> dict[Site, list[found.ToolCall]]:
        groups: dict[Site, list[found.ToolCall]] = {}
        for call in self.calls:
            groups.setdefault(call.site, []).append(call)
        return groups

    @lazy
    def _reaching(self) -> tuple[Reaching, Reaching]:
        program = self.analysis.program
        return self._watch(program) if self._watch and program else (Reaching(), Reaching())

    def first_calls_given(self, constant: Const) -> Iterable[found.ToolCall]:
        """For each tool that is passed the constant, the first call that is."""
        return self._first_calls.get(constant, {}).values()

    @lazy
    def _first_calls(self) -> dict[Const, dict[Tool, found.ToolCall]]:
        index: dict[Const, dict[Tool, found.ToolCall]] = {}
        for call in self.reached_calls:
            for constant in filter(None, (each.value.constant for each in call.arguments)):
                index.setdefault(constant, {}).setdefault(call.tool, call)
        return index

    def producer_of(self, value: Snapshot) -> found.ToolCall | None:
        """The call whose result, or a part of it, the value is."""
        return self.graph.producer_of(value)

    @lazy
    def arguments(self) -> list[tuple[found.ToolCall, found.Argument]]:
        """Every argument that is checked against its parameter's schema."""
        return [(call, argument) for call in self.checked_calls for argument in call.arguments if argument.fit]

    @lazy
    def constant_arguments(self) -> list[tuple[found.ToolCall, found.Argument, Const]]:
        """Those of `arguments` that are reached and are one constant."""
        return [
            (call, each, value) for call, each in self.arguments if call.is_reached and (value := each.value.constant)
        ]

    @lazy
    def chained_arguments(self) -> list[tuple[found.ToolCall, found.Argument, found.ToolCall]]:
        """Those of `arguments` that are reached and are a result or a part of one, each with its producer."""
        producer_of = self.graph.producer_of
        return [
            (call, each, producer)
            for call, each in self.arguments
            if call.is_reached and (producer := producer_of(each.value))
        ]

    def clauses(self, side: str, keys: Collection[str]) -> list[tuple[found.ToolCall, Clause]]:
        """Each reached call with each of its tool's clauses of these kinds."""
        return [
            (call, clause)
            for call, clauses in self.calls_with_clauses
            if not clauses.keys.isdisjoint(keys)
            for clause in clauses.of(side, keys)
        ]

    @lazy
    def calls_with_clauses(self) -> list[tuple[found.ToolCall, Clauses]]:
        return [(call, clauses) for call in self.reached_calls if (clauses := self.registry.clauses(call.tool)).keys]

    @lazy
    def rendered_arguments(self) -> list[tuple[found.ToolCall, found.Argument, Snapshot]]:
        """Each record of a result that this step makes text of, with the argument that holds that text."""
        return [
            (call, argument, each.record)
            for call, argument in self.arguments
            if Rendering in map(type, argument.value.provenance.origins)
            for each in sorted(argument.value.provenance.of_kind(Rendering), key=lambda each: each.site.span)
            if call.is_reached
            and each not in self.analysis.picked_apart
            and each.site.source.step == call.site.source.step
        ]

    @lazy
    def literals(self) -> list[PassedLiteral]:
        return [literal for call in self.calls if call.is_reached for literal in passed_literals(call, self.evidence)]

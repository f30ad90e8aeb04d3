"""The facts about one candidate, arranged for rules."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from contractcheck.dataflow import facts as found
from contractcheck.dataflow.analysis import Analysis
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History
from contractcheck.grounding.literals import PassedLiteral, passed_literals
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry


class Facts:
    def __init__(
        self, analysis: Analysis, registry: Registry, host: Host, evidence: Evidence, history: History
    ) -> None:
        self.analysis, self.registry, self.host, self.evidence = analysis, registry, host, evidence
        self.history = history
        self.task = evidence.task.text if evidence.task else None
        self.refusal = analysis.refusal
        self.answers = [answer for answer in analysis.answers if answer.is_reached]
        by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for fact in analysis.facts:
            by_class[type(fact)].append(fact)
        self.calls: list[found.ToolCall] = by_class[found.ToolCall]
        self.field_reads: list[found.FieldRead] = by_class[found.FieldRead]
        self.constant_tests: list[found.ConstantTest] = by_class[found.ConstantTest]
        self.unbound_names: list[found.UnboundName] = by_class[found.UnboundName]
        self.replaced_tools: list[found.ReplacedTool] = by_class[found.ReplacedTool]
        self.coroutines: list[found.Coroutine] = by_class[found.Coroutine]
        self.needless_awaits: list[found.NeedlessAwait] = by_class[found.NeedlessAwait]
        self.imports: list[found.ModuleImport] = by_class[found.ModuleImport]
        self.gaps: list[found.Gap] = by_class[found.Gap]
        self._misuses: list[found.Misuse] = by_class[found.Misuse]

    def misuses(self, mistake: found.Mistake) -> list[found.Misuse]:
        """The misuses of one kind that the program has not excused. Each misuse has exactly one kind."""
        return [misuse for misuse in self._misuses if misuse.mistake is mistake and misuse.excuse is None]

    @property
    def uses_results(self) -> bool:
        """Whether the program looks into, or computes with, any tool's result."""
        return self.analysis.uses_results

    @property
    def is_incomplete(self) -> bool:
        """Whether a tool may be called, or be meant, somewhere that `calls` does not show."""
        return bool(self.refusal or self.gaps or self.unbound_names or self.replaced_tools)

    @cached_property
    def arguments(self) -> list[tuple[found.ToolCall, found.Argument]]:
        """Every argument that is held against its parameter's schema."""
        return [(call, argument) for call in self.calls for argument in call.arguments if argument.fit]

    @cached_property
    def literals(self) -> list[PassedLiteral]:
        return [literal for call in self.calls if call.is_reached for literal in passed_literals(call, self.evidence)]

"""Warns of what would be wrong if the unconfirmed learned shapes were true.

The report itself is made without those shapes, so they can neither create an error nor hide one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History, failure_in
from contractcheck.linter.engine import Assessment
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rule import Facts

NOTE = "this rests on a shape that was learned from earlier results, and is not confirmed"


class SecondOpinion:
    """Follows one session with an interpreter of its own, which catches up only when it is needed."""

    def __init__(self, in_steps: bool) -> None:
        self._in_steps = in_steps
        self._steps: list[tuple[str, str | None]] = []
        self._source: Registry | None = None

    def record(self, step: str, output: str | None) -> None:
        self._steps.append((step, output))

    def amended(self, first: Assessment, registry: Registry, judge: Callable[[Facts], Assessment]) -> Assessment:
        """`registry` has the tools of the first assessment, with the latest shapes."""
        called = (registry.get(tool.name) for tool in first.facts.tools_called)
        if first.facts.refusal or not any(tool and tool.learned for tool in called):
            return first
        return replace(first, report=_with_warnings(first.report, judge(self._facts(first.facts, registry)).report))

    def _facts(self, facts: Facts, source: Registry) -> Facts:
        if source is not self._source:
            self._source, self._registry, self._history = source, _trusting(source), History()
            self._interpreter = Interpreter(self._registry, facts.host, is_session=self._in_steps)
        for step, output in self._steps[len(self._history.steps) :]:
            failure = failure_in(output)
            self._history.add(step, output, failure, self._interpreter.commit(step, has_raised=failure is not None))
        analysis = self._interpreter.analyse(facts.analysis.source.text)
        # Only what refers to this interpreter's calls is its own. A repeated write is the first opinion's to find.
        history = replace(
            facts.history, calls=self._history.calls, by_invocation=self._history.by_invocation, completed={}
        )
        evidence = Evidence(self._registry, facts.task, history.observed)
        second = Facts(analysis, self._registry, facts.host, evidence, history)
        # Whoever was told no shape does well to ask `isinstance`; it is the one false test with no other side.
        second.constant_tests = [test for test in second.constant_tests if test.other or test.outcome]
        return second


@lru_cache(maxsize=8)
def _trusting(registry: Registry) -> Registry:
    """The registry as it would be with every learned shape confirmed."""
    return Registry(replace(tool, output=tool.learned, learned=None) if tool.learned else tool for tool in registry)


def _with_warnings(report: Report, second: Report) -> Report:
    known = {(finding.line, finding.column) for finding in report.findings}
    added = [
        replace(finding, severity="warning", notes=[*finding.notes, NOTE])
        for finding in second.findings
        if (finding.line, finding.column) not in known
    ]
    items = {item.id: item for item in report.items}
    for item in second.items:
        reasons = [f"line {finding.line}: {finding.message} ({NOTE})" for finding in added if finding.rule == item.id]
        own = items.get(item.id, replace(item, verdict="pass", reasons=[]))
        if reasons and own.verdict != "fail":
            items[item.id] = replace(own, verdict="undecided", decided_by=None, reasons=[*own.reasons, *reasons])
    findings = sorted([*report.findings, *added], key=lambda finding: (finding.line, finding.column))
    return replace(report, findings=findings, items=list(items.values()))

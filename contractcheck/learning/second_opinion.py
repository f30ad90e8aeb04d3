"""Warns of what would be wrong if the unconfirmed learned shapes were true.

The report itself is made without those shapes, so they can neither create an error nor hide one.
"""

from dataclasses import replace
from functools import lru_cache

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.provenance import Invocation
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.program.nodes import Module
from contractcheck.program.parsing import Refusal
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rule import Facts

NOTE = "this rests on a shape that was learned from earlier results, and is not confirmed"


class SecondOpinion:
    """Follows one session with an interpreter of its own, which catches up only when it is needed."""

    def __init__(self, in_steps: bool) -> None:
        self._in_steps = in_steps
        # None stands for a restart.
        self._steps: list[tuple[Module | Refusal | None, bool]] = []
        self._source: Registry | None = None

    def record(self, step: Analysis, has_raised: bool) -> None:
        self._steps.append((step.parsed, has_raised))

    def restart(self) -> None:
        self._steps.append((None, False))

    def __copy__(self) -> "SecondOpinion":
        other = SecondOpinion(self._in_steps)
        other._steps = list(self._steps)
        return other

    def facts(self, first: Facts, source: Registry) -> Facts | None:
        """The facts about the same step with the latest shapes, which `source` has; None if they play no part."""
        called = (source.get(tool.name) for tool in first.tools_called)
        if first.refusal or not any(tool and tool.learned for tool in called):
            return None
        if source is not self._source:
            self._source, self._registry, self._followed = source, _trusting(source), 0
            self._interpreter = Interpreter(self._registry, first.host, is_session=self._in_steps)
            self._calls: dict[Invocation, ToolCall] = {}
        for parsed, has_raised in self._steps[self._followed :]:
            if parsed is None:
                self._interpreter.restart()
                continue
            self._interpreter.commit(run := self._interpreter.run(parsed), has_raised)
            self._calls = self._calls | {call.invocation: call for call in run.analysis.calls}
        self._followed = len(self._steps)
        # Only what refers to this interpreter's calls is its own. A repeated write is the first opinion's to find.
        tools = tuple(filter(None, (self._registry.get(tool.name) for tool in first.history.tools)))
        history = replace(first.history, calls=self._calls, tools=tools, completed={})
        analysis = self._interpreter.run(first.analysis.parsed).analysis
        second = Facts(analysis, self._registry, first.host, first.task, history)
        # Whoever was told no shape does well to ask `isinstance`; it is the one false test with no other side.
        second.constant_tests = [test for test in second.constant_tests if test.other or test.outcome]
        return second


@lru_cache(maxsize=8)
def _trusting(registry: Registry) -> Registry:
    """The registry as it would be with every learned shape confirmed."""
    return Registry(replace(tool, output=tool.learned, learned=None) if tool.learned else tool for tool in registry)


def with_warnings(report: Report, second: Report) -> Report:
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

"""Warns of what would be wrong if the unconfirmed shapes, and a model's word on effects and paging, were true.

The report itself is made without those shapes, so they can neither create an error nor hide one.
"""

from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.provenance import Invocation
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.program.nodes import Module
from contractcheck.program.parsing import Refusal
from contractcheck.registry.clauses import Clause, Clauses, nested
from contractcheck.registry.contracts import read_contract
from contractcheck.registry.declarations import paging_faults
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.report import Finding, Report
from contractcheck.rule import Facts

_OF_TOOL = ("effect", "idempotent", "paging")
_RESTS_ON: WeakKeyDictionary[Tool, list[Clause]] = WeakKeyDictionary()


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
        if first.refusal or not any(tool and _presumed(tool) for tool in called):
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


def _presumed(tool: Tool) -> list[Clause]:
    """What would change the analysis itself. Rules read the other unconfirmed clauses for themselves."""
    shape = [tool.presumed_result] if tool.presumed_result and tool.presumed_output else []
    if not tool.contract.clauses:
        return shape
    guesses = (
        each for each in Clauses(tool.contract.all_clauses()).of("", _OF_TOOL) if each.basis.origin is Origin.MODEL
    )
    return shape + [each for each in guesses if each.key != "paging" or not any(paging_faults(tool, each.value))]


@lru_cache(maxsize=8)
def _trusting(registry: Registry) -> Registry:
    """The registry as it would be with all that confirmed."""
    return Registry(_trusted(tool) if _presumed(tool) else tool for tool in registry)


def _trusted(tool: Tool) -> Tool:
    contract = read_contract(nested(each for each in _presumed(tool) if each.key in _OF_TOOL), "")
    trusted = replace(tool, output=tool.presumed_output or tool.output, contract=tool.contract.amended(contract))
    _RESTS_ON[trusted] = _presumed(tool)
    return trusted


def _note(facts: Facts, finding: Finding) -> str:
    """What the finding rests on: something presumed of a call that its trace leads through, or else of any."""
    lines = {step.line for step in finding.trace}
    calls = sorted(facts.calls, key=lambda call: call.site.span.line not in lines)
    clauses = [
        each for tool in (*(call.tool for call in calls), *facts.tools_called) for each in _RESTS_ON.get(tool, ())
    ]
    clauses.sort(key=lambda each: (each.key == "returns") == (finding.category == "routing"))
    return (clauses[0].basis if clauses else Basis(Origin.LEARNED)).note


def with_warnings(report: Report, second: Report, facts: Facts) -> Report:
    known = {(finding.line, finding.column) for finding in report.findings}
    added = [
        replace(finding, severity="warning", notes=[*finding.notes, _note(facts, finding)])
        for finding in second.findings
        if (finding.line, finding.column) not in known
    ]
    items = {item.id: item for item in report.items}
    for item in second.items:
        reasons = [
            f"line {finding.line}: {finding.message} ({finding.notes[-1]})"
            for finding in added
            if finding.rule == item.id
        ]
        own = items.get(item.id, replace(item, verdict="pass", reasons=[]))
        if reasons and own.verdict != "fail":
            items[item.id] = replace(own, verdict="undecided", decided_by=None, reasons=[*own.reasons, *reasons])
    findings = sorted([*report.findings, *added], key=lambda finding: (finding.line, finding.column))
    return replace(report, findings=findings, items=list(items.values()))

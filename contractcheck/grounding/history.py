"""The steps of a session that have already run."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from contractcheck.dataflow.domain.provenance import Invocation
from contractcheck.dataflow.facts import Gap, ToolCall
from contractcheck.dataflow.interpreter import Analysis
from contractcheck.grounding.observed import Observed
from contractcheck.grounding.writes import identity_of, may_undo
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Tool

_EXCEPTION = re.compile(
    r"^(?:Traceback \(most recent call last\)"
    r"|(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Interrupt|Timeout)\b|Error:|Code execution failed)",
    re.MULTILINE,
)
_REFUSAL = re.compile(r"error|fail|denied|invalid|not found|\bfalse\b", re.IGNORECASE)
_LINE = re.compile(r"\bline (\d{1,6})\b")


@dataclass(frozen=True)
class StepFailure:
    # The line of the step that raised, if the output says.
    line: int | None


def failure_in(output: str | None) -> StepFailure | None:
    if output is None or not _EXCEPTION.search(output):
        return None
    # A traceback starts in the host's frames; the step's own has no path of a file.
    own = [line for line in output.splitlines() if not re.search(r'File "?[^<"]*\.py', line)]
    found = _LINE.search("\n".join(own))
    return StepFailure(int(found[1]) if found else None)


@dataclass
class History:
    steps: list[tuple[str, str | None]] = field(default_factory=list)
    observed: Observed = field(default_factory=Observed)
    # The latest call of each tool that may have run.
    calls: dict[Tool, ToolCall] = field(default_factory=dict)
    by_invocation: dict[Invocation, ToolCall] = field(default_factory=dict)
    # The writes that surely ran to their end and that no other write may have undone, by what they did.
    completed: dict[Hashable, ToolCall] = field(default_factory=dict)
    # Whether a step may have called tools that `calls` does not show.
    has_gaps: bool = False

    def add(self, code: str, output: str | None, failure: StepFailure | None, analysis: Analysis) -> None:
        self.steps.append((code, output))
        if output is not None:
            self.observed.add(output)
        elif analysis.emissions or analysis.program is None:
            self.observed.has_gaps = True
        self.has_gaps |= any(isinstance(fact, Gap) for fact in analysis.facts)
        for call in analysis.calls:
            self.calls[call.tool] = self.by_invocation[call.invocation] = call
            if call.tool.effect is not Effect.WRITE or not call.is_reached:
                continue
            if may_undo(call):
                self.completed.clear()
            line = call.site.span.end_line if call.site.source is analysis.source else None
            has_ended = failure is None or (line is not None and failure.line is not None and line < failure.line)
            was_refused = output is not None and failure is None and _REFUSAL.search(output)
            if has_ended and not was_refused and not call.control and not call.in_try and (key := identity_of(call)):
                self.completed[key] = call

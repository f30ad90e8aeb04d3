"""The steps of a session that have already run."""

import re
from dataclasses import dataclass, field

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.facts import ToolCall
from contractcheck.grounding.evidence import Text

_EXCEPTION = re.compile(
    r"^(?:Traceback \(most recent call last\)|(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Interrupt|Timeout)\b|Error:|Code execution failed)",
    re.MULTILINE,
)
_LINE = re.compile(r"\bline (\d{1,6})\b")


@dataclass(frozen=True)
class Failure:
    # The line of the step that raised, if the output says.
    line: int | None


def failure_in(output: str | None) -> Failure | None:
    if output is None or not _EXCEPTION.search(output):
        return None
    # A traceback starts in the host's frames; the step's own has no path of a file.
    own = [line for line in output.splitlines() if not re.search(r'File "?[^<"]*\.py', line)]
    found = _LINE.search("\n".join(own))
    return Failure(int(found[1]) if found else None)


@dataclass
class History:
    steps: list[tuple[str, str | None]] = field(default_factory=list)
    # What the steps printed; None for a step that may have printed something that was not recorded.
    observations: list[Text | None] = field(default_factory=list)
    # Every call that may have run, and those that surely ran to their end.
    calls: list[ToolCall] = field(default_factory=list)
    completed: list[ToolCall] = field(default_factory=list)

    def add(self, code: str, output: str | None, failure: Failure | None, analysis: Analysis) -> None:
        self.steps.append((code, output))
        if output is not None:
            self.observations.append(Text(output))
        elif analysis.emissions or analysis.program is None:
            self.observations.append(None)
        calls = [call for call in analysis.calls if call.is_reached]
        self.calls += calls
        for call in calls:
            is_own = call.site.source is analysis.source
            ended = failure is None or (failure.line is not None and is_own and call.site.span.end_line < failure.line)
            if ended and not call.control and not call.in_try:
                self.completed.append(call)

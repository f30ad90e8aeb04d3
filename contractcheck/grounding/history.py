"""The steps of a session that have already run."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.provenance import Invocation, Output
from contractcheck.dataflow.facts import Emission, Gap, ToolCall
from contractcheck.english.failure import EXCEPTION, REFUSAL
from contractcheck.english.text import Text
from contractcheck.grounding.observed import Observed
from contractcheck.grounding.printed import data_in, keys_in
from contractcheck.grounding.writes import identity_of, may_undo
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Tool

_LINE = re.compile(r"\bline (\d{1,6})\b")


@dataclass(frozen=True)
class StepFailure:
    # The line of the step that raised, if the output says.
    line: int | None


def failure_in(output: str | None) -> StepFailure | None:
    if output is None or not EXCEPTION.search(output):
        return None
    # A traceback starts in the host's frames; the step's own has no path of a file.
    own = [line for line in output.splitlines() if not re.search(r'File "?[^<"]*\.py', line)]
    found = _LINE.search("\n".join(own))
    return StepFailure(int(found[1]) if found else None)


def _keys_of_tools(data: str, code: str, emissions: tuple[Emission, ...]) -> set[str]:
    """The keys of a dict that the program put together say nothing about a tool's."""
    return keys_in(data, code) - {step for shown in emissions for path, _ in shown.value.parts() for step in path}


def _names_bound_by(analysis: Analysis) -> frozenset[str]:
    if analysis.program:
        return analysis.program.own_names
    return frozenset("*" if analysis.refusal and analysis.refusal.kind == "limit" else ())


@dataclass(frozen=True, eq=False)
class Shown:
    """What a step showed to the model. `text` is None if it was not recorded."""

    step: int
    text: Text | None
    emissions: tuple[Emission, ...]
    calls: tuple[ToolCall, ...]
    has_gaps: bool
    failure: StepFailure | None

    @property
    def has_raised(self) -> bool:
        return self.failure is not None

    @property
    def output(self) -> str:
        return self.text.text if self.text else ""

    def outputs_of(self, call: ToolCall) -> list[Output]:
        """The parts of the call's result that the step shows."""
        return [o for each in self.emissions for o in each.value.provenance.outputs if o.call is call.invocation]


@dataclass(frozen=True)
class History:
    """Never changed, so that an assessment stays as it was while its session goes on."""

    steps: tuple[tuple[str, str | None], ...] = ()
    observed: Observed = field(default_factory=Observed)
    # Each call that may have run, and their tools.
    calls: Mapping[Invocation, ToolCall] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    # The writes that surely ran to their end and that no other write may have undone, by what they did.
    completed: Mapping[Hashable, ToolCall] = field(default_factory=dict)
    # Whether a step may have called tools that `calls` does not show.
    has_gaps: bool = False
    # The globals that a step may have bound; `*` stands for any.
    own_names: frozenset[str] = frozenset()
    # Unlike `steps`, this outlasts a task.
    shown: tuple[Shown, ...] = ()

    def after(self, code: str, output: str | None, failure: StepFailure | None, analysis: Analysis) -> "History":
        has_gaps = any(isinstance(fact, Gap) for fact in analysis.facts)
        text = None if output is None else Text(output)
        return History(
            (*self.steps, (code, output)),
            self._observed_after(code, output, analysis),
            {**self.calls, **{call.invocation: call for call in analysis.calls}},
            tuple(dict.fromkeys([*self.tools, *(call.tool for call in analysis.calls)])),
            self._completed_after(output, failure, analysis),
            self.has_gaps or has_gaps,
            self.own_names | _names_bound_by(analysis),
            (
                *self.shown,
                Shown(analysis.source.step, text, analysis.emissions, tuple(analysis.calls), has_gaps, failure),
            ),
        )

    @property
    def shown_in_task(self) -> tuple[Shown, ...]:
        return self.shown[len(self.shown) - len(self.steps) :]

    def after_task(self, task: str | None) -> "History":
        """Values may still be taken from the finished task, and the next may ask for the same write again."""
        observed = self.observed.after(task, partial(keys_in, task, "")) if task else self.observed
        return replace(self, steps=(), completed={}, observed=observed)

    def _observed_after(self, code: str, output: str | None, analysis: Analysis) -> Observed:
        if output is None:
            return self.observed.after(None) if analysis.emissions or analysis.program is None else self.observed
        data = data_in(output, code)
        return self.observed.after(data, partial(_keys_of_tools, data, code, analysis.emissions))

    def _completed_after(
        self, output: str | None, failure: StepFailure | None, analysis: Analysis
    ) -> dict[Hashable, ToolCall]:
        completed = dict(self.completed)
        for call in analysis.calls:
            if call.is_reached and may_undo(call):
                completed.clear()
            if call.tool.effect is not Effect.WRITE or not call.is_reached:
                continue
            line = call.site.span.end_line if call.site.source is analysis.source else None
            has_ended = failure is None or (line is not None and failure.line is not None and line < failure.line)
            was_refused = output is not None and failure is None and REFUSAL.search(output)
            if has_ended and not was_refused and not call.control and not call.in_try and (key := identity_of(call)):
                completed[key] = call
        return completed

"""Runs a program over many generated outputs, and sets what breaks it beside the static findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from contractcheck.assessor import Assessor
from contractcheck.checker import Checker
from contractcheck.english.words import counted, names, shortened
from contractcheck.errors import InputError
from contractcheck.hosts.host import HostLike
from contractcheck.linter.engine import Assessment
from contractcheck.program.source import Span
from contractcheck.registry.effects import Effect
from contractcheck.registry.registry import Registry
from contractcheck.report import Finding, TraceStep
from contractcheck.testing.simulation.results import Break, Simulation
from contractcheck.testing.simulation.sandbox import Run, Sandbox
from contractcheck.testing.simulation.shrinking import causes, guessed_for, shrunk, size
from contractcheck.testing.simulation.trials import Harness, Trial

RUNS = 100
MOST_BREAKS = 10
MOST_MESSAGE = 300


def simulate(
    checker: Checker,
    code: str | Sequence[str],
    task: str | None = None,
    *,
    runs: int = RUNS,
    seed: int = 0,
    seconds: float = 2.0,
    megabytes: int = 128,
) -> Simulation:
    """Runs `code` in the sandbox, with the checker's registry and host. The limits are those of each run."""
    if runs < 1:
        raise InputError("simulate: `runs` must be at least 1")
    sandbox = Sandbox(seconds=seconds, megabytes=megabytes)
    assessor, last = Assessor.before_last_step(checker.options, code, task)
    assessment = assessor.assess(last)
    findings, refusal = assessment.report.findings, assessment.facts.refusal
    if refusal and refusal.kind == "limit":
        return Simulation(0, 0, not_simulated=["the program is past the checker's limits"], findings=findings)
    with sandbox:
        steps = [code] if isinstance(code, str) else code
        bench = Harness(sandbox, steps, checker.registry, checker.options.host, seed).suited()
        return _Search(bench, assessment).over(runs)


def simulation_tool(registry: Registry, *, host: HostLike = None) -> Callable[..., object]:
    """For `Checker(evidence_tools=[...])`: lets the grader ask for a dry run of the candidate."""
    checker = Checker(registry, host=host)

    def dry_run(*, program: str | Sequence[str]) -> object:
        """Runs the program against fake tools over many generated outputs, and says which outputs break it."""
        found = simulate(checker, program)
        breaks = [f"{each.summary} ({each.message})" for each in found.breaks]
        return {"verdict": found.verdict, "breaks": breaks, "not_simulated": found.not_simulated, "notes": found.notes}

    return dry_run


class _Search:
    def __init__(self, bench: Harness, assessment: Assessment) -> None:
        self._bench, self._findings = bench, assessment.report.findings
        self._parses = assessment.facts.refusal is None

    def over(self, runs: int) -> Simulation:
        trials = list(self._trials(runs))
        alike: dict[object, list[Trial]] = defaultdict(list)
        for trial in (trial for trial in trials if trial.run.outcome != "finished"):
            alike[trial.failure].append(trial)
        broken: list[list[Trial]] = []
        gaps: dict[int | None, str] = {}
        for group in sorted(alike.values(), key=lambda group: group[0].run.frames[-1:]):
            group.sort(key=size)
            if gap := self._gap(group[0]):
                line = group[0].run.line
                gaps.setdefault(line, f"line {line}: {gap}" if line else gap)
            else:
                broken.append(group)
        return Simulation(
            len(trials),
            sum(trial.run.outcome == "finished" for trial in trials),
            [self._break(group) for group in broken[:MOST_BREAKS]],
            list(gaps.values()),
            list(self._notes(trials, len(broken) - MOST_BREAKS)),
            self._findings,
            [each for each in self._findings if any(_confirms(group[0].run, each, self._parses) for group in broken)],
        )

    def _trials(self, runs: int) -> Iterator[Trial]:
        for number in range(runs):
            yield (trial := self._bench.drawn(number))
            # Without a tool's result every run is the same; and each run past a limit takes long.
            if not trial.outputs or (trial.run.outcome == "limit" and number > 0):
                return

    def _gap(self, trial: Trial) -> str | None:
        run = trial.run
        if run.outcome == "not-simulated" or (run.exception == "SyntaxError" and self._parses):
            cause = f"outside the sandbox's Python ({run.exception}: {run.message})" if run.exception else run.message
            return shortened(cause, MOST_MESSAGE)
        if run.outcome == "raised" and (guessed := guessed_for(self._bench, trial)):
            return f"it depends on a part of the result of {names(guessed, 'or')} that no schema describes"
        return None

    def _break(self, group: list[Trial]) -> Break:
        has_raised = group[0].run.outcome == "raised"
        trial = shrunk(self._bench, group[0]) if has_raised else group[0]
        run, calls = trial.run, trial.tools.calls
        return Break(
            run.exception if has_raised else None,
            shortened(run.message, MOST_MESSAGE),
            # Where time runs out differs from run to run.
            run.line if has_raised else None,
            len(group),
            calls,
            [calls[at] for at in causes(self._bench, trial)] if has_raised else [],
            [call for call, output in zip(calls, trial.outputs, strict=False) if output.tool.effect is Effect.WRITE],
        )

    def _notes(self, trials: list[Trial], left_out: int) -> Iterator[str]:
        caught = (
            trial.tools.refusals[0] for trial in trials if trial.run.outcome == "finished" and trial.tools.refusals
        )
        if refusal := next(caught, None):
            yield f"the program catches a call that is refused: {shortened(refusal, MOST_MESSAGE)}"
        if left_out > 0:
            yield f"it also breaks in {counted(left_out, 'further way')}"


def _confirms(run: Run, finding: Finding, parses: bool) -> bool:
    """Whether the exception comes from the very code that the finding points at, or leads to."""
    if run.outcome != "raised" or finding.severity != "error" or finding.category == "provenance":
        return False
    if not parses:
        return run.exception == "SyntaxError"
    steps: list[Finding | TraceStep] = [finding, *finding.trace[-1:]]
    places = [Span(each.line, each.column, each.end_line, each.end_column) for each in steps]
    return any(place[:2] < frame[2:] and frame[:2] < place[2:] for place in places for frame in run.frames[-1:])

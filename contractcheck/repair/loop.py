"""Fix, check, grade, repair and check again, within limits. The best candidate wins, not the last."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

from contractcheck.assessor import Assessor, Options
from contractcheck.checker import Checker, ModelLike
from contractcheck.errors import InputError
from contractcheck.grading.replies import ask
from contractcheck.linter.engine import Assessment
from contractcheck.models.model import Model, Request, Usage
from contractcheck.models.resolve import as_model
from contractcheck.repair.candidate import Candidate
from contractcheck.repair.drafts import Brief, read_draft
from contractcheck.repair.evasion import evasion_in
from contractcheck.repair.fixpoint import fix_step
from contractcheck.repair.results import Refinement, Round, Stop
from contractcheck.report import Report
from contractcheck.rubric.conflicts import conflicts_in
from contractcheck.rubric.language import Rubric, applied

DEFAULT_ROUNDS = 3
DEFAULT_PATIENCE = 2

_Objection = Callable[[Assessment], str | None]


@dataclass(frozen=True)
class _Limits:
    rounds: int
    patience: int
    threshold: float
    tokens: int | None
    static_only: bool
    candidates: int

    def are_met_by(self, report: Report) -> bool:
        if report.verdict != "undecided":
            return report.verdict == "pass"
        return (self.static_only and not report.findings) or (self.threshold < 1 and report.score >= self.threshold)


class _Stopped(Exception):
    def __init__(self, by: Stop, *reasons: str) -> None:
        self.by, self.reasons = by, list(reasons)


def refine(
    checker: Checker,
    task: str,
    *,
    model: ModelLike,
    code: str | None = None,
    max_rounds: int = DEFAULT_ROUNDS,
    patience: int = DEFAULT_PATIENCE,
    threshold: float = 1.0,
    token_budget: int | None = None,
    unsafe_fixes: bool = False,
    static_only: bool = False,
    candidates: int = 1,
    on_evaluation: Callable[[Round], object] | None = None,
) -> Refinement:
    """Repair `code`, or a first draft, with at most `max_rounds` repairs by `model`.

    The checker's own model, if it has one, writes the rubric and grades; otherwise `model` does that too.
    With `static_only` no rubric is written and nothing is graded: success is a program without findings.
    Each request is sampled up to `candidates` times, and the analysis picks the best reply.
    """
    if max_rounds < 0 or patience < 1 or not 0 <= threshold <= 1 or (token_budget is not None and token_budget < 1):
        raise InputError(
            "refine: the rounds must be 0 or more, patience and the budget 1 or more, the threshold 0 to 1"
        )
    if candidates < 1:
        raise InputError("refine: the number of candidates must be 1 or more")
    if not task:
        raise InputError("refine: there is no task")
    limits = _Limits(max_rounds, patience, threshold, token_budget, static_only, candidates)
    options = checker.options
    if code is None:  # The model is told that the tools are there, so it has nowhere to import them from.
        options = replace(options, host=options.host.with_globals_only())
    run = _Run(options, task, as_model(model), limits, unsafe_fixes, on_evaluation)
    try:
        run.to_its_end(code)
    except _Stopped as stopped:
        return run.result(stopped.by, stopped.reasons)
    return run.result("rounds", [f"{max_rounds} repairs were not enough"])


async def arefine(checker: Checker, task: str, *, model: ModelLike, **options: Any) -> Refinement:
    """As `refine`, without blocking the event loop. Async models run on that loop."""
    from contractcheck.models.bridges import off_loop

    def refined(loop: Any) -> Refinement:
        on_loop = copy(checker)
        on_loop.options = checker.options.on_loop(loop)
        return refine(on_loop, task, model=as_model(model, loop), **options)

    return await off_loop(refined)


class _Run:
    def __init__(
        self,
        options: Options,
        task: str,
        model: Model,
        limits: _Limits,
        unsafe_fixes: bool,
        on_evaluation: Callable[[Round], object] | None,
    ) -> None:
        # A repairing model must not satisfy the rubric with an ignore comment.
        self.options = replace(options, allow_ignore_comments=False)
        self.assessor = Assessor(self.options, task, in_steps=False)
        self.task, self.generator, self.grader = task, model, as_model(options.model or model)
        self.limits, self.unsafe_fixes, self.on_evaluation = limits, unsafe_fixes, on_evaluation
        self.rubric: Rubric | None = None
        self.rounds: list[Round] = []
        self.best: tuple[Round, Candidate] | None = None
        self.asked = Counter[tuple[str, ...]]()
        # Spent in all, and since the last round was recorded.
        self.usage = self.unrecorded = Usage()
        self.started = perf_counter()

    def to_its_end(self, code: str | None) -> None:
        self._settle_rubric(code)
        rubrics = [*self.options.rubrics.policies, self.rubric or Rubric()]
        required = Rubric({"all": [each.data for each in rubrics]}, applied(rubrics, ()))
        brief = Brief(self.options.registry, self.options.host, self.task, required)
        latest = self._consider(self._write(brief.draft(), evasion_in) if code is None else self._fixed(code))
        # The program to repair next, and the last one whose work a new one must keep.
        base, original = latest, None
        stalled, faults_seen = 0, set[frozenset[str]]()
        for attempts in range(1, self.limits.rounds + 1):
            if stalled >= self.limits.patience:
                raise _Stopped("patience", f"{stalled} repairs in a row brought no improvement")
            before, faults = self.best, latest.faults
            if not (latest.rejected or latest.assessment.facts.refusal):
                original = latest.assessment
            if faults in faults_seen or base.rejected:
                # It may get at the answer in another way than the model's own last draft did.
                objection = partial(evasion_in, original=original, may_drop_reads=code is None)
                base = latest = self._consider(
                    self._write(brief.draft(latest.told(with_lines=False), attempts), objection)
                )
            else:
                setback = "" if latest is base else f"\n- Your last repair was rejected, as {latest.rejected}."
                request = brief.repair(base.code, base.told() + setback)
                latest = self._consider(self._write(request, partial(evasion_in, original=original)))
                base = base if latest.rejected else latest
            faults_seen.add(faults)
            stalled = stalled + 1 if self.best is before else 0

    def _settle_rubric(self, code: str | None) -> None:
        answer = self.options.rubrics.for_task(self.task, None if self.limits.static_only else self.grader)
        self._spend(answer.usage)
        self.rubric = answer.value
        stop = _Stopped("model", f"no rubric was written: {answer.error}") if answer.value is None else None
        if answer.value and (conflicts := list(conflicts_in(self.options.rules_with(answer.value)))):
            stop = _Stopped("impossible", *(f"the rubric is impossible: {conflict}" for conflict in conflicts))
        if stop:
            if code is not None:
                self._evaluate(Candidate(self.assessor.assess(code, self.rubric), "caller"), may_grade=False)
            raise stop

    def _write(self, request: Request, objection: _Objection) -> Candidate:
        """The best of the samples. Sampling ends early at one that nothing could outrank."""
        self._check_budget()
        samples: list[Candidate] = []
        while len(samples) < self.limits.candidates and not self._is_out_of_tokens:
            answer = ask(self.generator, replace(request, sample=self.asked[request.turns]), read_draft)
            self.asked[request.turns] += 1
            self._spend(answer.usage)
            if isinstance(answer.value, str):
                samples.append(self._fixed(answer.value, objection))
                if samples[-1].is_flawless:
                    break
            elif samples:
                break
            elif answer.value is None:
                raise _Stopped("model", f"no program was written: {answer.error}")
            else:
                raise _Stopped("impossible", f"the model holds the rubric impossible: {answer.value.reason}")
        return min(samples, key=lambda each: each.demerits)

    def _fixed(self, code: str, objection: _Objection | None = None) -> Candidate:
        """Deterministic fixes come before any model is paid to read it. No objection is made to the caller's code."""

        def judged(assessment: Assessment) -> Candidate:
            assessment = self.options.judged_again(assessment, self.rubric)
            return (
                Candidate(assessment, "model", objection(assessment)) if objection else Candidate(assessment, "caller")
            )

        draft = self.assessor.assess(code)
        fixed, after = fix_step(self.assessor, draft, unsafe=self.unsafe_fixes)
        if not fixed.applied:
            return judged(draft)
        return replace(judged(after), written_by="fixes", fixes=tuple(fixed.applied), unfixed=judged(draft))

    def _consider(self, candidate: Candidate) -> Candidate:
        if candidate.unfixed:
            self._evaluate(candidate.unfixed, may_grade=False)
        latest = self._evaluate(candidate, may_grade=True)
        report = latest.assessment.report
        if report.grader_error:
            raise _Stopped("model", f"the grader gave no usable answer: {report.grader_error}")
        if self.limits.are_met_by(report) and not latest.rejected:
            raise _Stopped("success")
        if report.verdict == "undecided" and not (latest.rejected or self.limits.static_only):
            self._check_budget()
            # A model that is asked to fix what is not known to be wrong breaks working programs.
            raise _Stopped("undecided", "nothing has failed, so no repair is asked for")
        return latest

    def _evaluate(self, candidate: Candidate, may_grade: bool) -> Candidate:
        may_spend = not self.limits.static_only and not self._is_out_of_tokens
        if may_grade and may_spend and not candidate.rejected and not candidate.assessment.facts.refusal:
            report, usage = self.options.grade(candidate.assessment, self.grader)
            candidate = replace(candidate, assessment=replace(candidate.assessment, report=report))
            self._spend(usage)
        is_best = self.best is None or candidate.demerits < self.best[1].demerits
        latest = Round(
            candidate.code,
            candidate.assessment.report,
            candidate.written_by,
            self.unrecorded,
            round(perf_counter() - self.started, 4),
            list(candidate.fixes),
            candidate.rejected,
            is_best,
        )
        self.unrecorded, self.started = Usage(), perf_counter()
        if is_best:
            self.best = (latest, candidate)
        self.rounds.append(latest)
        if self.on_evaluation:
            self.on_evaluation(latest)
        return candidate

    def _spend(self, usage: Usage) -> None:
        self.usage, self.unrecorded = self.usage + usage, self.unrecorded + usage

    @property
    def _is_out_of_tokens(self) -> bool:
        return (
            self.limits.tokens is not None and self.usage.input_tokens + self.usage.output_tokens >= self.limits.tokens
        )

    def _check_budget(self) -> None:
        if self._is_out_of_tokens:
            raise _Stopped("tokens", f"the budget of {self.limits.tokens} tokens is spent")

    def result(self, stopped_by: Stop, reasons: list[str]) -> Refinement:
        best = self.rounds[-1] if stopped_by in ("success", "undecided") else self.best[0] if self.best else None
        review = [] if stopped_by == "success" else [*reasons, *_loose_ends(best)]
        return Refinement(
            stopped_by, best.code if best else "", best.report if best else None, self.rounds, self.usage, review
        )


def _loose_ends(best: Round | None) -> list[str]:
    if best is None:
        return []
    ends = [f"the best candidate is itself no solution: {best.rejected}"] if best.rejected else []
    ends += [f"line {finding.line}: {finding.message}" for finding in best.report.findings]
    return ends + [
        f"undecided: {item.text} ({'; '.join(item.reasons)})"
        for item in best.report.items
        if item.verdict == "undecided"
    ]

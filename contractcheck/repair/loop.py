"""Fix, check, grade, repair and check again, within limits. The best candidate wins, not the last."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

from contractcheck.assessor import Assessor, Options
from contractcheck.checker import Checker, ModelLike
from contractcheck.errors import InputError
from contractcheck.grading.replies import ask
from contractcheck.linter.engine import Assessment
from contractcheck.models.model import Model, Usage
from contractcheck.models.resolve import as_model
from contractcheck.repair.drafts import Impossible, draft_request, read_draft
from contractcheck.repair.evasion import evasion_in
from contractcheck.repair.fixpoint import Fix, fix_step
from contractcheck.repair.results import Author, Refinement, Round, Stop
from contractcheck.report import Report
from contractcheck.rubric.conflicts import conflicts_in
from contractcheck.rubric.language import Rubric, applied

DEFAULT_ROUNDS = 3
DEFAULT_PATIENCE = 2


@dataclass(frozen=True)
class _Limits:
    rounds: int
    patience: int
    threshold: float
    tokens: int | None
    static_only: bool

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
    on_evaluation: Callable[[Round], object] | None = None,
) -> Refinement:
    """Repair `code`, or a first draft, with at most `max_rounds` repairs by `model`.

    The checker's own model, if it has one, writes the rubric and grades; otherwise `model` does that too.
    With `static_only` no rubric is written and nothing is graded: success is a program without findings.
    """
    if max_rounds < 0 or patience < 1 or not 0 <= threshold <= 1 or (token_budget is not None and token_budget < 1):
        raise InputError(
            "refine: the rounds must be 0 or more, patience and the budget 1 or more, the threshold 0 to 1"
        )
    if not task:
        raise InputError("refine: there is no task")
    limits = _Limits(max_rounds, patience, threshold, token_budget, static_only)
    run = _Run(checker.options, task, as_model(model), limits, unsafe_fixes, on_evaluation)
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
        self.best: tuple[Round, Assessment] | None = None
        # Spent in all, and since the last round was recorded.
        self.usage = self.unbooked = Usage()
        self.started = perf_counter()

    def to_its_end(self, code: str | None) -> None:
        self._settle_rubric(code)
        self._consider(self._write() if code is None else code, "model" if code is None else "caller")
        stalled = 0
        for _ in range(self.limits.rounds):
            if stalled >= self.limits.patience:
                raise _Stopped("patience", f"{stalled} repairs in a row brought no improvement")
            before = self.best
            self._consider(self._write(), "model")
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
                self._evaluate(self.assessor.assess(code, self.rubric), "caller", may_grade=False)
            raise stop

    def _write(self) -> str:
        self._check_budget()
        best, latest = self.best[0] if self.best else None, self.rounds[-1] if self.rounds else None
        rubrics = [*self.options.rubrics.policies, self.rubric or Rubric()]
        required = Rubric({"all": [each.data for each in rubrics]}, applied(rubrics, ()))
        request = draft_request(self.options.registry, self.options.host, self.task, required, best, latest)
        answer = ask(self.generator, request, read_draft)
        self._spend(answer.usage)
        if isinstance(answer.value, Impossible):
            raise _Stopped("impossible", f"the model holds the rubric impossible: {answer.value.reason}")
        if answer.value is None:
            raise _Stopped("model", f"no program was written: {answer.error}")
        return answer.value

    def _consider(self, code: str, written_by: Author) -> None:
        """What a deterministic fix can mend is mended before any model is paid to read it."""
        draft = self.assessor.assess(code)
        fixed, mended = fix_step(self.assessor, draft, unsafe=self.unsafe_fixes)
        latest = self._evaluate(self.options.judged_again(draft, self.rubric), written_by, may_grade=not fixed.applied)
        if fixed.applied and not latest.rejected:
            latest = self._evaluate(
                self.options.judged_again(mended, self.rubric), "fixes", may_grade=True, fixes=fixed.applied
            )
        report = latest.report
        if report.grader_error:
            raise _Stopped("model", f"the grader gave no usable answer: {report.grader_error}")
        if self.limits.are_met_by(report) and not latest.rejected:
            raise _Stopped("success")
        if report.verdict == "undecided" and not (latest.rejected or self.limits.static_only):
            self._check_budget()
            # A model that is asked to mend what is not known to be wrong breaks working programs.
            raise _Stopped("undecided", "nothing has failed, so no repair is asked for")

    def _evaluate(
        self, assessment: Assessment, written_by: Author, may_grade: bool, fixes: Sequence[Fix] = ()
    ) -> Round:
        code, report = assessment.facts.analysis.source.as_given, assessment.report
        rejected = (
            evasion_in(assessment, self.best[1] if self.best and not self.best[0].rejected else None)
            if written_by == "model"
            else None
        )
        may_spend = not self.limits.static_only and not self._is_out_of_tokens
        if may_grade and may_spend and not rejected and not assessment.facts.refusal:
            report, usage = self.options.grade(assessment, self.grader)
            self._spend(usage)
        latest = Round(
            code, report, written_by, self.unbooked, round(perf_counter() - self.started, 4), list(fixes), rejected
        )
        self.unbooked, self.started = Usage(), perf_counter()
        graded = replace(assessment, report=report)
        if self.best is None or _merit(latest, graded) > _merit(*self.best):
            latest = replace(latest, is_best=True)
            self.best = (latest, graded)
        self.rounds.append(latest)
        if self.on_evaluation:
            self.on_evaluation(latest)
        return latest

    def _spend(self, usage: Usage) -> None:
        self.usage, self.unbooked = self.usage + usage, self.unbooked + usage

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


def _merit(candidate: Round, assessment: Assessment) -> tuple[bool, bool, int, float]:
    """A program that does not parse has only one finding, yet is worse than any that does."""
    errors = sum(finding.severity == "error" for finding in candidate.report.findings)
    return candidate.rejected is None, assessment.facts.refusal is None, -errors, candidate.report.score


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

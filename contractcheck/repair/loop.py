"""Check, repair and check again, up to a limit; the best candidate wins, not the last."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from contractcheck.checker import Checker, Session
from contractcheck.errors import InputError, ModelError
from contractcheck.grading.grader import grade
from contractcheck.models.anthropic_model import as_model
from contractcheck.models.model import Model, Usage
from contractcheck.repair.drafts import draft_request, program_in
from contractcheck.report import Report

DEFAULT_ROUNDS = 3

Status = Literal["satisfied", "max_iterations_reached", "grader_error"]


@dataclass(frozen=True)
class Round:
    code: str
    report: Report
    # What it took to write and to grade this candidate.
    usage: Usage
    # Why the candidate counts as no repair, whatever its report says.
    rejected: str | None = None


@dataclass(frozen=True)
class Refinement:
    status: Status
    # The best candidate; empty if the model never wrote one.
    code: str
    rounds: list[Round]
    usage: Usage
    # With `grader_error`: why the model gave no usable answer.
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        rounds = [
            {"code": r.code, "report": r.report.to_dict(), "usage": asdict(r.usage), "rejected": r.rejected}
            for r in self.rounds
        ]
        return {
            "status": self.status,
            "code": self.code,
            "rounds": rounds,
            "usage": asdict(self.usage),
            "error": self.error,
        }


def refine(
    checker: Checker,
    task: str,
    *,
    model: str | Model,
    code: str | None = None,
    max_rounds: int = DEFAULT_ROUNDS,
    on_evaluation: Callable[[Round], None] | None = None,
) -> Refinement:
    """Repair `code`, or a first draft, at most `max_rounds` times. `model` also grades, unless the checker has one."""
    if max_rounds < 0:
        raise InputError("`max_rounds` cannot be negative")
    run = _Run(checker, task, as_model(model))
    try:
        for _ in range(max_rounds + 1):
            latest = run.evaluate(code if code is not None and not run.rounds else run.write())
            if on_evaluation:
                on_evaluation(latest)
            if latest.report.grader_error:
                raise ModelError(latest.report.grader_error)
            if latest.report.verdict == "pass" and not latest.rejected:
                return run.ended("satisfied")
    except ModelError as error:
        return run.ended("grader_error", str(error))
    return run.ended("max_iterations_reached")


class _Run:
    def __init__(self, checker: Checker, task: str, model: Model) -> None:
        self.checker, self.task, self.model = checker, task, model
        self.rounds: list[Round] = []
        # Spent since the last round was recorded.
        self.unbooked = Usage()

    @property
    def best(self) -> Round | None:
        return max(self.rounds, key=_merit, default=None)

    def write(self) -> str:
        checker, best = self.checker, self.best
        request = draft_request(
            checker.registry, checker._host, self.task, checker._user_items, best.report if best else None
        )
        reply = self.model.complete(request)
        self.unbooked += reply.usage
        if reply.fault or not reply.text.strip():
            raise ModelError(reply.fault or "the reply is empty")
        return program_in(reply.text)

    def evaluate(self, code: str) -> Round:
        assessment = Session(self.checker, self.task, in_steps=False)._assess(code)
        report, usage, facts = assessment.report, self.unbooked, assessment.facts
        # With no call left there is no contract left to break.
        is_written = bool(usage.calls)
        rejected = (
            "it calls no tool"
            if is_written and len(self.checker.registry) and not facts.calls and report.verdict != "fail"
            else None
        )
        if not facts.refusal and not rejected:
            report, spent = grade(assessment, self.checker._model or self.model)
            usage += spent
        self.unbooked = Usage()
        self.rounds.append(Round(code, report, usage, rejected))
        return self.rounds[-1]

    def ended(self, status: Status, error: str | None = None) -> Refinement:
        usage = sum((each.usage for each in self.rounds), self.unbooked)
        return Refinement(status, self.best.code if self.best else "", self.rounds, usage, error)


def _merit(candidate: Round) -> tuple[bool, bool, bool, int, float]:
    """A program that does not parse has only one finding, yet is worse than any that does."""
    report = candidate.report
    errors = [finding for finding in report.findings if finding.severity == "error"]
    parses = all(finding.rule not in ("syntax-error", "program-too-large") for finding in errors)
    return candidate.rejected is None, parses, report.verdict == "pass", -len(errors), report.score

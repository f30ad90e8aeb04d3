"""The methods that are compared. Each starts from the same first draft.

A method yields the program that it would submit: once before it asks for another, and again after each round.
"""

from collections.abc import Callable, Iterator

from contractcheck.checker import Checker
from contractcheck.errors import ModelError
from contractcheck.evaluation import judges
from contractcheck.evaluation.bench import Bench
from contractcheck.evaluation.execution import Execution
from contractcheck.models.model import Model, Reply, Request, Usage
from contractcheck.models.prompts import fenced
from contractcheck.repair.loop import refine
from contractcheck.repair.results import Round

_MOST_OUTPUT_SHOWN = 2000

Method = Callable[[Bench, str], Iterator[str]]


def one_pass(bench: Bench, code: str) -> Iterator[str]:
    yield code


def self_refine(bench: Bench, code: str) -> Iterator[str]:
    yield code
    while bench.may_go_on and (feedback := judges.critique(bench, code)) and bench.may_go_on:
        yield (code := bench.rewrite(bench.brief.repair(code, feedback)) or code)


def self_debug(bench: Bench, code: str) -> Iterator[str]:
    """The model sees what the program printed and raised, but is not told whether the answer is right."""
    yield code
    while bench.may_go_on:
        run = bench.execute(code)
        execution = _described(run)
        feedback = "It did not run to its end." if run.error else judges.critique(bench, code, execution)
        if not feedback or not bench.may_go_on:
            return
        yield (code := bench.rewrite(bench.brief.repair(code, f"{execution}\n{feedback}")) or code)


def best_of_n(bench: Bench, code: str) -> Iterator[str]:
    """N is one more than the rounds, so that every method may write as many programs."""
    return _by_score(bench, code, bench.effort.max_rounds, lambda rubric, best: bench.rewrite(bench.brief.draft()))


def rubric_refine(bench: Bench, code: str) -> Iterator[str]:
    def repair(rubric: str, best: judges.Scored) -> str | None:
        return bench.rewrite(bench.brief.repair(best.code, f"{best.feedback}\nThe rubric:\n{rubric}"))

    return _by_score(bench, code, bench.effort.patience, repair)


def static_only(bench: Bench, code: str) -> Iterator[str]:
    return _refined(bench, Checker(bench.runner.registry, host=bench.runner.host), code, static_only=True)


def contractcheck(bench: Bench, code: str) -> Iterator[str]:
    checker = Checker(bench.runner.registry, host=bench.runner.host, rubric=bench.rubric, model=bench.judge)
    try:
        checker.rubric(bench.task)  # Written first, so that every later request to the judge is an escalation.
    except ModelError:
        return one_pass(bench, code)
    return _refined(bench, checker, code, static_only=not bench.grades)


METHODS: dict[str, Method] = {
    method.__name__.replace("_", "-"): method
    for method in (one_pass, self_refine, self_debug, best_of_n, rubric_refine, static_only, contractcheck)
}


def _by_score(
    bench: Bench, code: str, patience: int, write: Callable[[str, judges.Scored], str | None]
) -> Iterator[str]:
    yield code
    if not bench.may_go_on or not (rubric := judges.write_rubric(bench)):
        return
    best, stalled = judges.score(bench, rubric, code), 0
    while bench.may_go_on and best.score < judges.TOP_SCORE and stalled < patience:
        written = write(rubric, best)
        latest = judges.score(bench, rubric, written) if written else best
        best, stalled = (latest, 0) if latest.score > best.score else (best, stalled + 1)
        yield best.code


class _Drafted:
    """Gives the shared draft as its first reply, so that `refine` treats that as it does a draft of its own."""

    def __init__(self, draft: str, model: Model) -> None:
        self._replies, self._model = [Reply(fenced(draft), Usage())], model

    def complete(self, request: Request) -> Reply:
        return self._replies.pop() if self._replies else self._model.complete(request)


def _refined(bench: Bench, checker: Checker, code: str, static_only: bool) -> Iterator[str]:
    leaders: list[str] = []
    judged, written = bench.judge.usage, bench.writer.usage

    def follow(latest: Round) -> None:
        nonlocal judged, written
        bench.escalations += bench.judge.usage != judged
        judged, written = bench.judge.usage, bench.writer.usage
        if latest.written_by == "model":
            bench.rounds += bool(leaders)
            leaders.append(leaders[-1] if leaders else latest.code)
        if latest.is_best:
            leaders[-1] = latest.code

    result = refine(
        checker,
        bench.task,
        model=_Drafted(code, bench.writer),
        max_rounds=bench.effort.max_rounds,
        patience=bench.effort.patience,
        unsafe_fixes=bench.effort.unsafe_fixes,
        candidates=bench.effort.candidates,
        static_only=static_only,
        on_evaluation=follow,
    )
    bench.rounds += bench.writer.usage != written  # The last request may have brought no program.
    yield from [*leaders[:-1], result.code or code]


def _described(run: Execution) -> str:
    parts = {"It printed": run.output.strip(), "Its answer": run.answer, "It failed": run.error}
    shown = [f"{heading}:\n{text[-_MOST_OUTPUT_SHOWN:]}" for heading, text in parts.items() if text]
    return "\n".join(shown) or "It gave no answer."

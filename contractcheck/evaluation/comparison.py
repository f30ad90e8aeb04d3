"""Sums up a journal. The task is the unit of every mean and test, however many trials it had."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction
from operator import attrgetter
from typing import Any

from contractcheck.evaluation.experiment import BASELINE
from contractcheck.evaluation.journal import Attempt, Key
from contractcheck.evaluation.paired import holm, mean_and_error, sign_flip_test
from contractcheck.evaluation.suites import Task

OURS = "contractcheck"
COSTS = ("rounds", "escalations", "executions", "calls", "input_tokens", "output_tokens", "seconds")

Json = dict[str, Any]
# For each task, one method's attempts.
Trials = list[list[Attempt]]


def compare_methods(
    tasks: Sequence[Task], attempts: Mapping[Key, Attempt], methods: Sequence[str], trials: int, max_rounds: int
) -> Json:
    """A trial counts once every method has finished it, so all figures are about the same drafts."""
    finished = {
        task.id: [n for n in range(trials) if all((task.id, n, method) in attempts for method in methods)]
        for task in tasks
    }
    done = [task for task in tasks if finished[task.id]]

    def trials_of(chosen: Sequence[Task]) -> dict[str, Trials]:
        return {m: [[attempts[task.id, n, m] for n in finished[task.id]] for task in chosen] for m in methods}

    def summary(chosen: Sequence[Task]) -> Json | None:
        if not chosen:
            return None
        families = {
            name: [task for task in chosen if task.family == name] for name in sorted({t.family for t in chosen})
        }
        return {
            "tasks": len(chosen),
            "methods": {method: _method(each, max_rounds) for method, each in trials_of(chosen).items()},
            "comparisons": _comparisons(trials_of(chosen)),
            "by_family": {name: _family(trials_of(members)) for name, members in families.items()},
        }

    return {
        "counts": {"tasks": len(tasks), "tasks_done": len(done), "trials_done": sum(map(len, finished.values()))},
        "multi_step": summary([task for task in done if not task.is_single_step]),
        "single_step": summary([task for task in done if task.is_single_step]),
        "attempts": [asdict(attempts[task.id, n, m]) for task in done for n in finished[task.id] for m in methods],
    }


def _method(trials: Trials, max_rounds: int) -> Json:
    by_round = [mean_and_error(_success(trials, after)) for after in range(max_rounds + 1)]
    outcomes = Counter(attempt.outcomes[-1] for attempts in trials for attempt in attempts)
    return {
        "success": mean_and_error(_success(trials)),
        "first_pass_success": by_round[0],
        "success_by_round": by_round,
        "outcomes": {outcome: outcomes[outcome] for outcome in ("right", "wrong", "raises")},
        **{cost: mean_and_error(_means(trials, attrgetter(cost))) for cost in COSTS},
    }


def _family(by_method: dict[str, Trials]) -> Json:
    success = {method: mean_and_error(_success(trials)) for method, trials in by_method.items()}
    return {"tasks": len(by_method[BASELINE]), "success": success}


def _comparisons(by_method: dict[str, Trials]) -> list[Json]:
    """Each method against one pass, and ours against each other."""
    pairs = [(method, BASELINE) for method in by_method if method != BASELINE]
    pairs += [(OURS, method) for method in by_method if OURS in by_method and method not in (OURS, BASELINE)]
    differences = [
        [a - b for a, b in zip(_success(by_method[method]), _success(by_method[against]), strict=True)]
        for method, against in pairs
    ]
    p_values = list(map(sign_flip_test, differences))
    return [
        {
            "method": method,
            "against": against,
            "difference": mean_and_error(gains),
            "better": sum(gain > 0 for gain in gains),
            "worse": sum(gain < 0 for gain in gains),
            "p": p,
            "p_holm": adjusted,
        }
        for (method, against), gains, p, adjusted in zip(pairs, differences, p_values, holm(p_values), strict=True)
    ]


def _success(trials: Trials, after: int | None = None) -> list[Fraction]:
    """A method that stopped before round `after` keeps its last program."""
    return _means(trials, lambda attempt: attempt.outcomes[: None if after is None else after + 1][-1] == "right")


def _means(trials: Trials, measure: Callable[[Attempt], float]) -> list[Fraction]:
    return [Fraction(sum(map(measure, attempts))) / len(attempts) for attempts in trials]

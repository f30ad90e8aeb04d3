"""How well verdicts and scores agree with labels, with bootstrap intervals that resample whole tasks."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Tenths; finer at the top, where most scores lie; and a perfect score by itself.
EDGES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.925, 0.95, 0.975, 1.0)
CELLS = ("caught", "false_alarms", "missed", "passed")

Json = dict[str, Any]
Numbers = NDArray[np.float64]


def _ratio(part: Numbers, whole: Numbers) -> Numbers:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), np.nan)


def _kappa(caught: Numbers, false_alarms: Numbers, missed: Numbers, passed: Numbers) -> Numbers:
    """With only one label present there is no agreement to measure."""
    by_chance = (caught + false_alarms) * (false_alarms + passed) + (caught + missed) * (missed + passed)
    has_both = (caught + missed > 0) & (false_alarms + passed > 0)
    return _ratio(2 * (caught * passed - false_alarms * missed), by_chance * has_both)


_MEASURES: dict[str, Callable[[Numbers, Numbers, Numbers, Numbers], Numbers]] = {
    "precision": lambda caught, false_alarms, missed, passed: _ratio(caught, caught + false_alarms),
    "recall": lambda caught, false_alarms, missed, passed: _ratio(caught, caught + missed),
    "false_alarm_rate": lambda caught, false_alarms, missed, passed: _ratio(false_alarms, false_alarms + passed),
    "kappa": _kappa,
}


class Sample:
    """Labelled programs. Those of one task are close relatives, so they are drawn together."""

    def __init__(self, tasks: Sequence[Hashable], is_faulty: ArrayLike, resamples: int, seed: int) -> None:
        numbers = {task: number for number, task in enumerate(dict.fromkeys(tasks))}
        self.task_count = len(numbers)
        self.is_faulty = np.asarray(is_faulty, dtype=bool)
        self._task_of = np.array([numbers[task] for task in tasks])
        self._resamples, self._seed = resamples, seed

    def confusion(self, is_stopped: ArrayLike, among: ArrayLike = True) -> Json:
        stopped, faulty, counted = np.asarray(is_stopped, dtype=bool), self.is_faulty, np.asarray(among, dtype=bool)
        cells = (stopped & faulty, stopped & ~faulty, ~stopped & faulty, ~stopped & ~faulty)
        totals = [self._totals(cell & counted) for cell in cells]
        counts = {name: int(total[0]) for name, total in zip(CELLS, totals, strict=True)}
        return counts | {name: _estimate(measure(*totals)) for name, measure in _MEASURES.items()}

    def calibration(self, scores: ArrayLike) -> Json:
        """Reads a score as the chance that the program is correct. A bin holds its lower edge."""
        score, is_correct = np.asarray(scores, dtype=float), ~self.is_faulty
        bin_of = np.digitize(score, EDGES[1:])
        bins, gaps = [], []
        for number, (low, high) in enumerate(pairwise((*EDGES, 1.0))):
            if (inside := bin_of == number).any():
                count, correct, scored = (self._totals(inside * each) for each in (1, is_correct, score))
                gaps.append(abs(correct - scored))
                mean_score, share = round(float(scored[0] / count[0]), 4), _estimate(_ratio(correct, count))
                bins.append({"from": low, "to": high, "programs": int(count[0]), "score": mean_score, "correct": share})
        return {"ece": _estimate(np.sum(gaps, axis=0) / self._totals(np.ones(len(score)))), "bins": bins}

    def _totals(self, values: NDArray[Any]) -> Numbers:
        """The sum of `values` in the sample itself, and then in each resample."""
        return self._draws @ np.bincount(self._task_of, values.astype(float), self.task_count)

    @cached_property
    def _draws(self) -> Numbers:
        # Unlike `Generator`, `RandomState` gives the same stream in every version of numpy.
        random, tasks = np.random.RandomState(self._seed), self.task_count
        # One task has nothing to vary against; its resamples would claim certainty.
        draws = np.ones((1 + (self._resamples if tasks > 1 else 0), tasks))
        for draw in draws[1:]:
            draw[:] = np.bincount(random.randint(tasks, size=tasks), minlength=tasks)
        return draws


def _estimate(values: Numbers) -> Json:
    """The value with its 95% percentile interval, over the resamples in which it is defined."""
    resampled = values[1:][~np.isnan(values[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
    found = {"value": values[0], "low": low, "high": high}
    return {name: None if np.isnan(number) else round(float(number), 4) for name, number in found.items()}

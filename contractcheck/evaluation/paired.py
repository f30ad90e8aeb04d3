"""Means over tasks, and tests of two methods that were given the same tasks."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction


def mean_and_error(values: Sequence[float | Fraction]) -> dict[str, float | None]:
    error = statistics.stdev(map(float, values)) / math.sqrt(len(values)) if len(values) > 1 else None
    return {"mean": round(statistics.fmean(values), 4), "error": error and round(error, 4)}


def sign_flip_test(differences: Sequence[Fraction]) -> float:
    """The exact two-sided p-value, if each task's difference is as likely to have the other sign.

    With one trial a task, this is McNemar's exact test.
    """
    unit = math.lcm(*(difference.denominator for difference in differences))
    steps = [int(difference * unit) for difference in differences if difference]
    ways = Counter({0: 1})
    for step in steps:
        ways = Counter({total + step: n for total, n in ways.items()}) + Counter(
            {total - step: n for total, n in ways.items()}
        )
    observed = abs(sum(steps))
    return sum(count for total, count in ways.items() if abs(total) >= observed) / ways.total()


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted for the number of tests."""
    adjusted, floor = list(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[at]))
    return adjusted

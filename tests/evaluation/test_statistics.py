"""Each expected value is worked from a textbook's definition, or by listing all cases."""

import json
from fractions import Fraction
from itertools import product
from math import comb

import pytest

from contractcheck.evaluation.agreement import Sample
from contractcheck.evaluation.paired import holm, mean_and_error, sign_flip_test


def confusion(caught, false_alarms, missed, passed, resamples=0, seed=0):
    pairs = [(1, 1)] * caught + [(1, 0)] * false_alarms + [(0, 1)] * missed + [(0, 0)] * passed
    stopped, faulty = zip(*pairs, strict=True)
    return Sample(range(len(pairs)), faulty, resamples, seed).confusion(stopped)


def values(found):
    return [found[name]["value"] for name in ("precision", "recall", "false_alarm_rate", "kappa")]


def test_the_measures_of_a_confusion_matrix():
    # They agree on 35 of 50, and by chance would on 0.5 * 0.6 + 0.5 * 0.4: kappa is (0.7 - 0.5) / 0.5.
    found = confusion(20, 5, 10, 15)
    assert [found[cell] for cell in ("caught", "false_alarms", "missed", "passed")] == [20, 5, 10, 15]
    assert values(found) == [0.8, 0.6667, 0.25, 0.4]
    # (0.6 - 0.54) / (1 - 0.54)
    assert values(confusion(45, 15, 25, 15))[3] == 0.1304
    assert values(confusion(0, 4, 4, 0))[3] == -1


def test_what_is_not_defined_is_null():
    assert values(confusion(0, 0, 3, 2)) == [None, 0, 0, 0]
    assert values(confusion(0, 1, 0, 3)) == [0, None, 0.25, None]
    json.dumps(confusion(0, 0, 0, 3, resamples=20), allow_nan=False)


def test_calibration():
    scores, is_faulty = [0.3, 0.35, 0.9, 0.9, 1.0], [True, False, True, False, False]
    found = Sample(range(5), is_faulty, 0, 0).calibration(scores)
    rows = [(each["from"], each["programs"], each["score"], each["correct"]["value"]) for each in found["bins"]]
    assert rows == [(0.3, 2, 0.325, 0.5), (0.9, 2, 0.9, 0.5), (1, 1, 1, 1)]
    # 2/5 * |1/2 - 0.325| + 2/5 * |1/2 - 0.9| + 1/5 * 0
    assert found["ece"]["value"] == 0.23


def test_an_interval_of_independent_programs_is_the_binomial_one():
    # The 2.5% and 97.5% points of B(100, 0.5) are 40 and 60.
    recall = confusion(50, 0, 50, 0, resamples=4000)["recall"]
    assert (recall["low"], recall["high"]) == pytest.approx((0.4, 0.6), abs=0.011)


def test_the_programs_of_a_task_are_drawn_together():
    # Ten tasks of ten programs, five of them all caught: B(10, 0.5), whose points are 2 and 8.
    tasks = [number // 10 for number in range(100)]
    recall = Sample(tasks, [True] * 100, 4000, 0).confusion([task < 5 for task in tasks])["recall"]
    assert recall == {"value": 0.5, "low": 0.2, "high": 0.8}
    alone = Sample(["one"] * 2, [True] * 2, 4000, 0).confusion([True, False])["recall"]
    assert alone == {"value": 0.5, "low": None, "high": None}


def test_the_seed_decides_the_intervals():
    first, again, other = (confusion(20, 5, 10, 15, resamples=50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_the_standard_error():
    # The squares about the mean add up to 32: sqrt(32 / 7 / 8).
    assert mean_and_error([2, 4, 4, 4, 5, 5, 7, 9]) == {"mean": 5, "error": 0.7559}
    assert mean_and_error([Fraction(1, 2)]) == {"mean": 0.5, "error": None}


def test_one_trial_a_task_gives_mcnemars_exact_test():
    differences = list(map(Fraction, [1] * 8 + [-1] * 2 + [0] * 30))
    assert sign_flip_test(differences) == 2 * (comb(10, 0) + comb(10, 1) + comb(10, 2)) / 2**10
    assert sign_flip_test([Fraction(0)] * 5) == sign_flip_test([Fraction(1), Fraction(-1)]) == 1


def test_the_paired_test_against_every_choice_of_signs():
    differences = [Fraction(1, 2), Fraction(2, 3), Fraction(-1, 3), Fraction(1), Fraction(1, 2), Fraction(0)]
    sums = [sum(choice) for choice in product(*((each, -each) for each in differences))]
    assert sign_flip_test(differences) == sum(abs(each) >= sum(differences) for each in sums) / len(sums)


def test_holms_adjustment():
    # In order: 4 * 0.005, 3 * 0.01, 2 * 0.03, and 0.04 raised to the one before.
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]

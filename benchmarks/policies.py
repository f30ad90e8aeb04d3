"""How long a warm check takes under a policy of twenty items, as a multiple of the same check without one.

    python -m benchmarks.policies SUITE_FOLDER...

The policy is made for each registry from its own tools, with every kind of check, so that its items have work to do.
"""

import sys
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.speed import best_time
from contractcheck import Checker, Registry
from contractcheck.evaluation.suites import Case, read_cases


def policy_for(registry: Registry) -> dict[str, Any]:
    tools, takers = cycle(registry), cycle(tool for tool in registry if tool.parameters)
    checks: list[dict[str, Any]] = [
        {"never_calls": "delete_*"},
        {"calls": {"tool": "@write", "at_most": 5}},
        {"forbids": r"\bsubprocess\b"},
        {"argument": {"tool": "*", "parameter": "amount", "schema": {"maximum": 1000}}},
    ]
    for _ in range(4):
        source, tool = next(tools), next(takers)
        at = {"tool": tool.name, "parameter": tool.parameters[0].name}
        checks += [
            {"calls": {"tool": next(tools).name, "at_most": 3}},
            {"order": {"first": tool.name, "then": "@write", "same": at["parameter"]}},
            {"argument": {**at, "schema": {"maxLength": 200, "maximum": 10_000}}},
            {"argument": {**at, "never_from": source.name}},
        ]
    items = [{"id": f"item-{number}", "text": "It holds.", "check": each} for number, each in enumerate(checks)]
    return {"version": 2, "standing": True, "items": items}


def ratio_of(case: Case) -> float:
    given = case.candidate
    plain, held = (Checker(case.registry, host=given.host, rubric=each) for each in (None, policy_for(case.registry)))
    without, under = (
        [best_time(lambda: checker.check(given.code, given.task, observations=given.observations)) for _ in range(2)]  # noqa: B023
        for checker in (plain, held)
    )
    return min(under) / min(without)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or [str(Path(__file__).parent.parent / "fixtures" / "ferries")]):
        ratios = [ratio_of(case) for case in read_cases(path)]
        middle, high = median(ratios), quantiles(ratios, n=10)[-1]
        print(
            f"{path.name}: {len(ratios)} programs; ratio {middle:.2f} at the median, {high:.2f} at the 90th percentile"
        )

"""What a gated step costs, reviewed and recorded, as a multiple of a warm check of the same program.

    python -m benchmarks.gate [SUITE_FOLDER...]

Both take CPU time, in turn in this one run. A gate may put work off until its next review, so each is given several
steps in a row, and the cost of making it counts too.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from time import process_time

from contractcheck import Checker
from contractcheck.evaluation.suites import Case, read_cases
from contractcheck.integrations import Gate, Policy

REPEATS, STEPS = 3, 4
# What each step is said to have printed: about 1,500 characters.
PRINTED = str([{"id": f"A-{at}", "state": "open", "total": at * 1.5, "name": "a blue kettle"} for at in range(20)])
POLICY = Policy(max_refusals=STEPS)


def checked(checker: Checker, task: str | None, code: str) -> None:
    for _ in range(STEPS):
        checker.check(code, task).feedback()


def gated(checker: Checker, task: str | None, code: str) -> None:
    gate = Gate(checker, task, POLICY)
    for _ in range(STEPS):
        if gate.review(code) is None:
            gate.record(code, PRINTED)
    gate.review("")  # This catches up with the last step.


def seconds(action: Callable[[], None]) -> float:
    start = process_time()
    action()
    return process_time() - start


def ratio_of(case: Case) -> float | None:
    code, task = case.candidate.code, case.candidate.task
    checker = Checker(case.registry, host=case.candidate.host)
    if not isinstance(code, str) or Gate(checker, task).review(code) is not None:
        return None
    rounds = [[seconds(partial(way, checker, task, code)) for way in (gated, checked)] for _ in range(REPEATS)]
    ours, base = map(min, zip(*rounds, strict=True))
    return float(ours / base)


def measure(suite: Path, most: int = 60) -> str:
    cases = list(read_cases(suite))
    ratios = list(filter(None, map(ratio_of, cases[:: max(1, len(cases) // most)])))
    return (
        f"{suite.name}: {len(ratios)} programs that the gate lets run; a gated step costs {median(ratios):.2f} warm "
        f"checks at the median, {quantiles(ratios, n=10)[-1]:.2f} at the 90th percentile"
    )


if __name__ == "__main__":
    for path in sys.argv[1:] or [str(Path(__file__).parent.parent / "fixtures" / "ferries")]:
        print(measure(Path(path)))

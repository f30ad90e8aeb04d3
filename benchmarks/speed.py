"""How long a warm check with feedback takes, as a multiple of what libcst takes to parse the same program.

    python benchmarks/speed.py SUITE_FOLDER...

Both are timed in turn in this one run. What depends only on the task is kept between checks, so each program is also
timed with a task that the checker has never seen.
"""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import libcst

from contractcheck import Checker
from contractcheck.evaluation.suites import Case, read_cases

REPEATS = 3
_fresh = count()


def best_time(action: Callable[[], object]) -> float:
    def once() -> float:
        start = perf_counter()
        action()
        return perf_counter() - start

    return min(once() for _ in range(REPEATS))


def times_of(case: Case) -> tuple[float, float, float] | None:
    code, task = case.candidate.code, case.candidate.task or ""
    checker = Checker(case.registry, host=case.candidate.host)
    if not isinstance(code, str) or "syntax-error" in checker.check(code, task).feedback():
        return None

    def unseen() -> str:
        return task + f"{next(_fresh):b}".translate(str.maketrans("01", " \t"))

    return (
        best_time(lambda: libcst.parse_module(code)),
        best_time(lambda: checker.check(code, task).feedback()),
        best_time(lambda: checker.check(code, unseen()).feedback()),
    )


def measure(suite: Path) -> str:
    rows = [row for row in map(times_of, read_cases(suite)) if row]
    parse, check, _ = (median(column) * 1e3 for column in zip(*rows, strict=True))
    known, new = ([row[at] / row[0] for row in rows] for at in (1, 2))
    return (
        f"{suite.name}: {len(rows)} programs; median parse {parse:.2f} ms, check {check:.2f} ms; "
        f"ratio {median(known):.1f} at the median, {quantiles(known, n=10)[-1]:.1f} at the 90th percentile; "
        f"{median(new):.1f} with a new task each time"
    )


if __name__ == "__main__":
    for path in sys.argv[1:] or [str(Path(__file__).parent.parent / "fixtures" / "ferries")]:
        print(measure(Path(path)))

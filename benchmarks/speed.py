"""How long a warm check with feedback takes, as a multiple of what libcst takes to parse the same program.

    python benchmarks/speed.py SUITE_FOLDER...

Both are timed in turn in this one run, in processor time, with one checker for each registry that has been used before.
There are three figures. The first is the best of a few checks of one program. What depends only on the task is kept
between checks, so the second gives each check a task that was never seen: its text has other white space at the end,
and no cache normalises that. The third is each program's very first check against its very first parse, so that no
cache can have seen the program; it includes what is worked out once for a task or a schema.
"""

import sys
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from time import process_time
from typing import NamedTuple

import libcst

from contractcheck import Checker
from contractcheck.evaluation.suites import Case, read_cases
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry

REPEATS = 3
_fresh = count()


class Times(NamedTuple):
    parse: float
    check: float
    new_task: float
    first_parse: float
    first_check: float


def best_time(action: Callable[[], object], repeats: int = REPEATS) -> float:
    def once() -> float:
        start = process_time()
        action()
        return process_time() - start

    return min(once() for _ in range(repeats))


@cache
def warm_checker(registry: Registry, host: Host | None) -> Checker:
    """One that has read its tools' descriptions, and has seen no program of the suite."""
    checker = Checker(registry, host=host)
    checker.check("\n".join(f"{tool.python_name}()" for tool in registry), "Warm up.")
    return checker


def times_of(case: Case) -> Times | None:
    code, task = case.candidate.code, case.candidate.task or ""
    if not isinstance(code, str):
        return None
    checker = warm_checker(case.registry, case.candidate.host)

    def parse() -> object:
        return libcst.parse_module(code)

    def check() -> str:
        return checker.check(code, task).feedback()

    def check_with_new_task() -> str:
        return checker.check(code, task + f"{next(_fresh):b}".translate(str.maketrans("01", " \t"))).feedback()

    try:
        first_parse = best_time(parse, 1)
    except libcst.ParserSyntaxError:
        return None
    first_check = best_time(check, 1)
    if "syntax-error" in check():
        return None
    return Times(best_time(parse), best_time(check), best_time(check_with_new_task), first_parse, first_check)


def measure(suite: Path) -> str:
    rows = [row for row in map(times_of, read_cases(suite)) if row]
    parse, check, *_ = (median(column) * 1e3 for column in zip(*rows, strict=True))
    ratios = [row.check / row.parse for row in rows]
    return (
        f"{suite.name}: {len(rows)} programs; median parse {parse:.2f} ms, check {check:.2f} ms; "
        f"ratio {median(ratios):.1f} at the median, {quantiles(ratios, n=10)[-1]:.1f} at the 90th percentile; "
        f"{median(row.new_task / row.parse for row in rows):.1f} with a new task each time; "
        f"{median(row.first_check / row.first_parse for row in rows):.1f} for a program's first check"
    )


if __name__ == "__main__":
    for path in sys.argv[1:] or [str(Path(__file__).parent.parent / "fixtures" / "ferries")]:
        print(measure(Path(path)))

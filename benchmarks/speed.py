"""How long a warm check takes, as a multiple of what libcst takes to parse the same program.

    python benchmarks/speed.py [BATCH.jsonl ...]

Both are timed in turn in this one run, so the ratio holds on any machine.
"""

import json
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import Any

import libcst

from contractcheck import Checker, load_registry

REPEATS = 3
FIXTURES = Path(__file__).parent.parent / "fixtures"


def best_time(action: Callable[[], object]) -> float:
    def once() -> float:
        start = perf_counter()
        action()
        return perf_counter() - start

    return min(once() for _ in range(REPEATS))


def check_with_feedback(checker: Checker, record: dict[str, Any]) -> str:
    return checker.check(record["code"], record.get("task")).feedback()


def measure(batch: Path) -> str:
    registry = cache(load_registry)
    host_file = batch.with_name("host.json")
    usual_host = json.loads(host_file.read_text(encoding="utf-8")) if host_file.exists() else None
    parses, checks = [], []
    for record in map(json.loads, batch.read_text(encoding="utf-8").splitlines()):
        checker = Checker(registry(batch.parent / record["registry"]), host=record.get("host", usual_host))
        if isinstance(record["code"], str) and "syntax-error" not in check_with_feedback(checker, record):
            parses.append(best_time(partial(libcst.parse_module, record["code"])))
            checks.append(best_time(partial(check_with_feedback, checker, record)))
    ratios = [check / parse for check, parse in zip(checks, parses, strict=True)]
    return (
        f"{batch}: {len(checks)} programs; "
        f"median parse {median(parses) * 1e3:.2f} ms, check {median(checks) * 1e3:.2f} ms; "
        f"ratio {median(ratios):.1f} at the median, {quantiles(ratios, n=10)[-1]:.1f} at the 90th percentile"
    )


if __name__ == "__main__":
    for path in sys.argv[1:] or [str(FIXTURES / "sound_programs" / "programs.jsonl")]:
        print(measure(Path(path)))

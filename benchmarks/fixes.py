"""How many faulty programs the fixes make right, and whether they touch a correct one.

    python benchmarks/fixes.py SUITE_FOLDER [BATCH.jsonl ...]

The suite has `cases.jsonl`, `tasks.jsonl` with the expected values, `host.json` and a `tools.py` with `TOOLS`.
Its programs are fixed, unsafe fixes included, and then RUN, each in a subprocess: use a suite that you trust.
Of each further batch, the correct programs are fixed but not run. Exits 1 if any correct program is changed.
"""

import argparse
import ast
import json
import math
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck import Checker, load_registry
from contractcheck.repair.fixpoint import Fixed, fix

TIMEOUT_SECONDS = 10
RUNNER = "import sys; from tools import TOOLS; exec(sys.stdin.read(), {'__name__': '__main__', **TOOLS[sys.argv[1]]})"

Case = dict[str, Any]
registry_at = cache(load_registry)


def records(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def fixed(case: Case, folder: Path) -> Fixed:
    host_file = folder / "host.json"
    host = case.get("host") or (json.loads(host_file.read_text(encoding="utf-8")) if host_file.exists() else None)
    return fix(Checker(registry_at(folder / case["registry"]), host=host), case["code"], case.get("task"), unsafe=True)


def last_line(code: str, family: str, suite: Path) -> str | None:
    """None if the program raises, hangs or prints nothing."""
    command = [sys.executable, "-B", "-c", RUNNER, family]
    with suppress(subprocess.TimeoutExpired):
        ran = subprocess.run(command, input=code, cwd=suite, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        if ran.returncode == 0 and ran.stdout.strip():
            return ran.stdout.strip().splitlines()[-1]
    return None


def is_expected(line: str | None, expected: object) -> bool:
    if line is None or isinstance(expected, str):
        return line == expected
    try:
        return is_equal(ast.literal_eval(line.strip()), expected)
    except (ValueError, SyntaxError):
        return False


def is_equal(found: object, expected: object) -> bool:
    if isinstance(found, int | float) and isinstance(expected, int | float):
        return math.isclose(found, expected, rel_tol=1e-9)
    if isinstance(found, list) and isinstance(expected, list):
        return len(found) == len(expected) and all(map(is_equal, found, expected))
    return found == expected


def report_suite(suite: Path) -> int:
    """Prints the figures, and gives the number of correct programs that were changed."""
    expected = {(task["registry"], task["task"]): task["expected"] for task in records(suite / "tasks.jsonl")}

    def is_right(case: Case, code: str) -> bool:
        line = last_line(code, Path(case["registry"]).stem, suite)
        return is_expected(line, expected[case["registry"], case["task"]])

    cases = records(suite / "cases.jsonl")
    results = [fixed(case, suite) for case in cases]
    with ThreadPoolExecutor(4) as pool:
        rights = list(pool.map(is_right, cases, [result.code for result in results]))
    counts: Counter[tuple[str, str]] = Counter()
    for case, result, right in zip(cases, results, rights, strict=True):
        is_changed = result.code != case["code"]
        is_safe = is_changed and all(each.safe for each in result.applied)
        seen = {"all": True, "changed": is_changed, "right": right, "wrong": not right, "safe": is_safe and right}
        counts.update((case["label"], key) for key, holds in seen.items() if holds)
        if is_changed:
            changes = "; ".join(each.description for each in result.applied)
            print(f"  {case['id']} {'right' if right else 'WRONG'}: {changes}", file=sys.stderr)
    print(
        f"{suite.name}: {counts['faulty', 'all']} faulty, {counts['faulty', 'changed']} changed, "
        f"{counts['faulty', 'right']} now right ({counts['faulty', 'safe']} by safe fixes alone); "
        f"{counts['correct', 'all']} correct, {counts['correct', 'changed']} changed, "
        f"{counts['correct', 'wrong']} broken"
    )
    return counts["correct", "changed"] + counts["correct", "wrong"]


def report_batch(batch: Path) -> int:
    """A record without a label counts as correct. Steps of a REPL are left out: fixes take whole programs."""
    cases = [case for case in records(batch) if case.get("label", "correct") == "correct"]
    programs = [case for case in cases if isinstance(case["code"], str)]
    changed = [case["id"] for case in programs if fixed(case, batch.parent).code != case["code"]]
    print(f"{batch.parent.name}: {len(programs)} correct, {len(changed)} changed", *changed)
    return len(changed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("batches", type=Path, nargs="*")
    arguments = parser.parse_args()
    return int(report_suite(arguments.suite) + sum(map(report_batch, arguments.batches)) > 0)


if __name__ == "__main__":
    sys.exit(main())

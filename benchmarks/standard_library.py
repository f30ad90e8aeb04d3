"""Checks every file of Python's standard library, as code that nobody wrote with this checker in mind.

    python benchmarks/standard_library.py

Exits 1 on an internal error, or on a file that takes longer than a minute. Findings are counted, not judged: the
library's own tests do wrong things on purpose.
"""

import faulthandler
import sys
import sysconfig
import tokenize
import traceback
from collections import Counter
from pathlib import Path
from time import process_time

from contractcheck import Checker, load_registry

HANG_SECONDS = 60


def main() -> int:
    checker = Checker(load_registry(Path(__file__).parent.parent / "fixtures" / "registries" / "store.json"))
    root, counts, times = Path(sysconfig.get_path("stdlib")), Counter[str](), dict[Path, float]()
    for path in sorted(each for each in root.rglob("*.py") if "site-packages" not in each.parts):
        try:
            with tokenize.open(path) as file:
                code = file.read()
        except (SyntaxError, UnicodeError):
            counts["undecodable on purpose"] += 1
            continue
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        start = process_time()
        try:
            report = checker.check(code, "List the orders of customer C-7.")
            report.feedback()
            counts[report.verdict] += 1
        except Exception:
            counts["internal error"] += 1
            print(path, traceback.format_exc(), file=sys.stderr)
        times[path] = process_time() - start
    faulthandler.cancel_dump_traceback_later()
    slowest = max(times, key=times.__getitem__)
    print(f"{counts.total()} files: {dict(counts)}; {counts['internal error']} internal errors")
    print(f"{sum(times.values()):.0f} s of CPU; the slowest is {slowest.relative_to(root)}, {times[slowest]:.1f} s")
    return int(counts["internal error"] > 0)


if __name__ == "__main__":
    sys.exit(main())

"""CPU time and peak memory for programs at the limits and past them, each in a process capped at 2 GB.

    python benchmarks/limits.py [NAME ...]

Each is checked on a worker thread with a 128 KB stack. The last column is the time as a multiple of what libcst takes
to parse the ordinary 5,000-line program in this same run. Exits with 1 if a case crashes. Needs a POSIX system.
"""

import multiprocessing
import resource
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from time import process_time

import libcst

from contractcheck import Checker, load_registry

MEMORY_CAP = 2 << 30
CPU_CAP_SECONDS = 120
STORE = Path(__file__).parent.parent / "fixtures" / "registries" / "store.json"
BACKTRACKING = {
    "name": "probe",
    "inputSchema": {"type": "object", "properties": {"value": {"type": "string", "pattern": "^(a|aa)+$"}}},
}
ORDINARY = "".join(
    f"def status{n}(id):\n    order = get_order(id)\n    return order['status']\n\nprint(status{n}('A-{n}'))\n"
    for n in range(1000)
)
CASES = {
    "5,000 lines": ORDINARY,
    "5,000 lines in a reply": f"Here it is:\n```python\n{ORDINARY}```\n",
    "5,000 findings": "".join(f"print(get_order('A-{n}')['price'])\n" for n in range(5000)),
    "just under the token limit": "x = 1\n" * 49_000,
    "a list of 90,000": "x = [" + "1," * 90_000 + "]",
    "60 nested blocks": "".join(" " * level + "if input():\n" for level in range(60)) + " " * 60 + "pass",
    "too many characters": "x = 1\n" * 2_000_000,
    "too many tokens": "x=1\n" * 240_000,
    "too many blocks in a reply": "```python\nx=1\n```\n" * 50_000,
    "nested brackets": "x = " + "(" * 100_000 + ")" * 100_000,
    "a long chain": "x = " + " or ".join("a" * 100_000),
    "huge values": "print(9**9**9**9, 'a' * 10**12)\nfor i in range(10**12):\n    print(i)",
    "helpers that double": "".join(f"def f{n}():\n    return f{n + 1}(), f{n + 1}()\n" for n in range(40))
    + "def f40():\n    return 1\nf0()",
    "a pattern that backtracks": f"probe('{'a' * 80}!')",
}


def measure(name: str) -> tuple[str, float, int]:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))
    checker = Checker(load_registry(STORE, {"tools": [BACKTRACKING]}))
    checker.check("print(get_order('A-1')['price'])")
    threading.stack_size(128 * 1024)
    start = process_time()
    report = ThreadPoolExecutor(1).submit(checker.check, CASES[name]).result()
    is_refused = any(finding.rule == "program-too-large" for finding in report.findings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return "refused" if is_refused else report.verdict, process_time() - start, peak


def parse_time() -> float:
    start = process_time()
    libcst.parse_module(ORDINARY)
    return process_time() - start


def main() -> int:
    unit, crashes = min(parse_time() for _ in range(3)), 0
    for name in sys.argv[1:] or CASES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                outcome, seconds, megabytes = pool.submit(measure, name).result()
            except Exception as error:
                crashes += 1
                print(f"{name:28} CRASHED: {error!r}")
            else:
                print(f"{name:28} {outcome:10} {seconds:6.2f} s {megabytes:5} MB {seconds / unit:6.1f}x", flush=True)
    return 1 if crashes else 0


if __name__ == "__main__":
    sys.exit(main())

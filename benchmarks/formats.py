"""What each output format costs to write, against `jsonl`, and whether its memory grows with the batch."""

import os
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from contractcheck import Checker, Report, load_registry
from contractcheck.assessor import Assessor
from contractcheck.discovery import modules_by_name
from contractcheck.output.details import Detailed
from contractcheck.output.diagram import diagram_of
from contractcheck.repair.suggestions import suggestions

FIXTURES = Path(__file__).parent.parent / "fixtures"
SMALL, LARGE = 200, 1000


def write(format: ModuleType, report: Report, count: int) -> None:
    with Path(os.devnull).open("w") as out:
        format.write((replace(report, id=number) for number in range(count)), out)


def peak_bytes(format: ModuleType, report: Report, count: int) -> int:
    tracemalloc.start()
    write(format, report, count)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    checker = Checker(load_registry(FIXTURES / "registries" / "store.json"))
    assessor = Assessor(checker.options, None, in_steps=False)
    done = assessor.assess((FIXTURES / "demo" / "faulty.py").read_text())
    report = Detailed.of(done.report, graph=diagram_of(done.facts), fixes=tuple(suggestions(assessor, done)))
    seconds, peaks = {}, {}
    for name, format in modules_by_name("contractcheck.output.formats").items():
        write(format, report, 1)
        start = time.process_time()
        write(format, report, SMALL)
        seconds[name] = time.process_time() - start
        peaks[name] = [peak_bytes(format, report, count) // 1024 for count in (SMALL, LARGE)]
    print(f"{'format':<8}{'CPU / jsonl':>12}{f'KiB at {SMALL}':>14}{f'KiB at {LARGE}':>14}")
    for name, (small, large) in peaks.items():
        print(f"{name:<8}{seconds[name] / seconds['jsonl']:>12.1f}{small:>14}{large:>14}")


if __name__ == "__main__":
    main()

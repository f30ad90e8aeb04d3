"""Runs pyright, ty, mypy and Monty's check beside contractcheck, on the same labelled programs.

    python benchmarks/peers.py SUITE_FOLDER...

The type checkers get each registry as `registry stubs` writes it, and any error of theirs blocks. Sessions are left
out, since they have no notion of one. Each tool checks a whole suite in one process, started cold.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from textwrap import indent
from time import perf_counter

from contractcheck import Checker
from contractcheck.evaluation.suites import Case, read_cases
from contractcheck.registry.stubs import stubs_of

CONTRACT_FAULTS = ("call", "shape", "routing", "provenance")
ANSWER_STUB = "def final_answer(answer: object) -> None: ...\n"
# What may be `None` or unbound is no error for us either.
QUIET_PYRIGHT = dict.fromkeys(
    [f"reportOptional{use}" for use in ("Subscript", "MemberAccess", "Call", "Iterable", "Operand")]
    + ["reportPossiblyUnboundVariable", "reportTypedDictNotRequiredAccess", "reportMissingModuleSource"],
    "none",
)
MONTY = """
import json, sys, time
from pydantic_monty import Monty, MontyError
with Monty(request_timeout=30) as pool:
    for number, code, stubs in json.load(open("monty.json")):
        start = time.perf_counter()
        try:
            with pool.checkout(type_check=True, type_check_stubs=stubs + "def halt() -> None: ...") as session:
                session.feed_start("halt()\\n" + code)  # It pauses at the first call, so nothing runs.
        except MontyError:
            print(f"p{number}.py: error")
        print("seconds", time.perf_counter() - start)
"""
# A process's peak memory starts at its parent's, so each is started from a small one.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL).returncode
print("\\n", status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
OURS = (sys.executable, "-m", "contractcheck", "check", "--isolated", "--format", "jsonl")


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float


def run(command: Sequence[str], folder: Path) -> Run:
    ran = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *command], cwd=folder, capture_output=True, text=True)
    output, _, measures = ran.stdout.rstrip().rpartition("\n")
    status, seconds, peak = map(float, measures.split())
    if status not in (0, 1):
        raise SystemExit(f"{' '.join(command[:3])} failed:\n{output[-2000:]}{ran.stderr[-2000:]}")
    return Run(output.strip(), seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def as_module(code: str) -> str | None:
    """With `await` or `return` at the top, the code goes into a function. None if it does not parse."""
    for text in (code, f"async def program():\n{indent(code, '    ')}\n"):
        try:
            compile(text, "program", "exec", dont_inherit=True)
        except SyntaxError:
            continue
        return text
    return None


def lay_out(cases: list[Case], folder: Path) -> set[int]:
    """Writes every tool's input. Gives the programs that do not parse, which count as blocked by all."""
    stubs: dict[str, str] = {}
    unparsed, batch, for_monty = set(), [], []
    (folder / "programs").mkdir()
    for number, case in enumerate(cases):
        given, code = case.candidate, str(case.candidate.code)
        assert given.host and given.registry
        text = stubs_of(case.registry, given.host.async_tools) + ANSWER_STUB
        module = stubs.setdefault(text, f"tools_{len(stubs)}")
        (folder / "programs" / f"{module}.pyi").write_text(text, encoding="utf-8")
        if (source := as_module(code)) is None:
            unparsed.add(number)
        else:
            (folder / "programs" / f"p{number}.py").write_text(f"from {module} import *\n{source}", encoding="utf-8")
        host = {key: sorted(held) if isinstance(held, frozenset) else held for key, held in vars(given.host).items()}
        registry = [str(Path(path).resolve()) for path in given.registry]
        batch.append(json.dumps({"id": number, "code": code, "task": given.task, "registry": registry, "host": host}))
        for_monty.append((number, code, text))
    (folder / "batch.jsonl").write_text("\n".join(batch), encoding="utf-8")
    (folder / "one.jsonl").write_text(batch[min(set(range(len(cases))) - unparsed)], encoding="utf-8")
    (folder / "monty.json").write_text(json.dumps(for_monty), encoding="utf-8")
    (folder / "pyrightconfig.json").write_text(json.dumps(QUIET_PYRIGHT | {"extraPaths": ["programs"]}))
    return unparsed


def beside_python(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]))


def row(name: str, blocked: set[int], cases: list[Case], timed: Run) -> str:
    def share(belongs: Callable[[Case], bool]) -> str:
        group = [number in blocked for number, case in enumerate(cases) if belongs(case)]
        return f"{100 * sum(group) / len(group):.1f}" if group else "-"

    groups: list[Callable[[Case], bool]] = [
        lambda case: not case.is_faulty,
        lambda case: case.fault in CONTRACT_FAULTS,
        lambda case: case.fault in CONTRACT_FAULTS and case.outcome == "wrong",
    ]
    return f"| {name} | {' | '.join(map(share, groups))} | {timed.seconds:.1f} | {timed.megabytes:.0f} |"


def warm_median(cases: list[Case]) -> float:
    times = []
    for case in cases:
        checker, start = Checker(case.registry, host=case.candidate.host), perf_counter()
        checker.check(case.candidate.code, case.candidate.task).feedback()
        times.append(perf_counter() - start)
    return median(times)


def compare(suite: Path, folder: Path) -> None:
    cases = [case for case in read_cases(suite) if isinstance(case.candidate.code, str)]
    unparsed = lay_out(cases, folder)
    print(f"\n{suite.name}: {len(cases)} programs\n")
    print("| Checker | Correct, % | Contract faults, % | Silent ones, % | Seconds | Peak MB |\n|" + "---|" * 6)
    ours = run([*OURS, "batch.jsonl"], folder)
    reports = [json.loads(line) for line in ours.output.splitlines()]
    print(row("contractcheck, blocked", {each["id"] for each in reports if each["verdict"] == "fail"}, cases, ours))
    print(row("contractcheck, flagged", {each["id"] for each in reports if each["findings"]}, cases, ours))
    peers = {
        "pyright": ["--pythonpath", sys.executable, "programs"],
        "ty": ["check", "--output-format", "concise", "--extra-search-path", "programs", "programs"],
        "mypy": ["--check-untyped-defs", "--cache-dir", os.devnull, "programs"],
    }
    commands = {name: [path, *options] for name, options in peers.items() if (path := beside_python(name))}
    runs = {
        name: run(command, folder) for name, command in (commands | {"Monty": [sys.executable, "-c", MONTY]}).items()
    }
    for name, timed in runs.items():
        blocked = set(map(int, re.findall(r"\bp(\d+)\.py[\d: -]* error", timed.output)))
        print(row(name, blocked | unparsed, cases, timed))
    for name in peers.keys() - commands.keys():
        print(f"| {name} is not installed |")
    monty = median(map(ast.literal_eval, re.findall(r"seconds (\S+)", runs["Monty"].output)))
    warm = warm_median(cases)
    print(f"\nWarm, at the median: {warm * 1e3:.1f} ms, Monty {monty * 1e3:.1f} ms: {monty / warm:.1f} times as fast")
    if "pyright" in commands:
        one = f"programs/p{min(set(range(len(cases))) - unparsed)}.py"
        pair = [*OURS, "one.jsonl"], [*commands["pyright"][:-1], one]
        cold = [median(run(command, folder).seconds for _ in range(5)) for command in pair]
        print(f"Cold, one program: {cold[0]:.2f} s, pyright {cold[1]:.2f} s: {cold[1] / cold[0]:.1f} times as fast")


if __name__ == "__main__":
    os.environ["PYRIGHT_PYTHON_IGNORE_WARNINGS"] = "1"  # Otherwise its launcher asks the network for a newer version.
    for path in sys.argv[1:] or [str(Path(__file__).parent.parent / "fixtures" / "ferries")]:
        with TemporaryDirectory() as scratch:
            compare(Path(path), Path(scratch))

"""Checks generated programs, with execution as the oracle: false errors, crashes, and planted faults flagged.

    python benchmarks/generated.py [--programs 20000] [--first 0] [--registry FILE]... [--show WORD]

Each sound program is run on generated outputs and checked, and so is its twin with one planted fault. A program's
number is its seed, so `--first N --programs 1 --show ""` prints it again.
"""

import argparse
import ast
import inspect
import json
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import Any

from contractcheck import Checker, Finding, Registry, load_registry
from contractcheck.hosts.host import Host, profiles
from contractcheck.testing.choices import Choices
from contractcheck.testing.fakes import FakeTools, has_fakes
from contractcheck.testing.synthetic.tools import synthetic_tools
from contractcheck.testing.values.drafts import finished, output_draft
from contractcheck.testing.writing.plan import Plan
from contractcheck.testing.writing.programs import FaultyProgram, faulty_program

# A wrapper that copies a list can make a loop over it endless.
MOST_CALLS = 5000
PROGRAMS_A_REGISTRY = 10
# How often each run takes the simplest option: an empty list, a missing field, a null.
LEANINGS = (0.1, 0.4, 0.2, 0.7, 0.05, 0.3)
FAKED = [host for host in profiles().values() if has_fakes(host)]
HOSTS = [Host()] * len(FAKED) + FAKED


@dataclass(frozen=True)
class Execution:
    calls: list[tuple[str, dict[str, Any]]]
    # What it printed and answered.
    said: list[str]
    error: str | None
    results: list[Any] = field(default_factory=list, compare=False)


def execute(code: str | ast.Module, registry: Registry, host: Host, run: int, **names: object) -> Execution:
    """Runs a program of our own making in CPython. The same `run` gives each tool the same results in turn."""
    streams: dict[str, Choices] = {}

    def output(tool: Any) -> Any:
        if len(tools.calls) > MOST_CALLS:
            raise TimeoutError("the program does not end")
        if tool.name not in streams:
            streams[tool.name] = Choices.leaning(Random(f"{run} {tool.name}"), LEANINGS[run % len(LEANINGS)])
        return finished(output_draft(tool, streams[tool.name]))

    said: list[str] = []
    tools = FakeTools(registry, host, output)

    def say(*parts: object) -> None:
        said.append(" ".join(map(str, parts)))

    error = None
    try:
        outcome = eval(
            _compiled(code),
            {**tools, "print": say, host.answer_function or "final_answer": say, "_answer": say, **names},
        )
        if inspect.iscoroutine(outcome):
            with suppress(StopIteration):
                outcome.send(None)
    except Exception as raised:
        error = f"{type(raised).__name__}: {raised}"
    return Execution(
        [(call.tool, call.arguments) for call in tools.calls], said, error, [each.result for each in tools.calls]
    )


@lru_cache(maxsize=4)
def _compiled(code: str | ast.Module) -> Any:
    """A closing `return` or bare expression becomes an answer."""
    tree = ast.parse(code) if isinstance(code, str) else code
    last = tree.body[-1]
    if isinstance(last, ast.Return | ast.Expr) and last.value:
        answer = ast.Expr(ast.Call(ast.Name("_answer", ast.Load()), [last.value], []))
        tree.body[-1] = ast.fix_missing_locations(ast.copy_location(answer, last))
    return compile(tree, "<program>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def errors_in(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def cases(numbers: range, files: list[str]) -> Iterator[tuple[int, Plan, Checker, FaultyProgram]]:
    given, made = [load_registry(file) for file in files], None
    for number in numbers:
        group = number // PROGRAMS_A_REGISTRY
        if made is None or made[0] != group:
            choices = Choices.seeded(f"registry {group}")
            registry = given[group % len(given)] if given else load_registry(synthetic_tools(choices))
            host = choices.pick(HOSTS)
            made = group, Plan(registry, host), Checker(registry, host=host)
        yield number, made[1], made[2], faulty_program(made[1], Choices.seeded(number))


class Tally:
    def __init__(self, shown: str | None) -> None:
        self.totals, self.warnings = Counter[str](), Counter[str]()
        self.kinds: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._shown = shown

    def judge(self, number: int, plan: Plan, checker: Checker, program: FaultyProgram) -> None:
        def note(outcome: str, code: str, detail: object = "") -> None:
            if self._shown is not None and self._shown in outcome:
                print(f"--- {number} {outcome} (host {plan.host.name}): {detail}\n# {program.task}\n{code}")

        self.totals["programs"] += 1
        runs = [execute(program.sound_code, plan.registry, plan.host, number + run) for run in range(3)]
        if failure := next((run.error for run in runs if run.error), None):
            self.totals["unsound"] += 1
            return note("unsound", program.sound_code, failure)
        try:
            sound, faulty = (checker.check(code, program.task).findings for code in (program.sound_code, program.code))
        except Exception:
            self.totals["crashes"] += 1
            return note("crash", program.code, traceback.format_exc())
        self.totals["false errors"] += bool(errors_in(sound))
        self.totals["false warnings"] += len(sound) > len(errors_in(sound))
        self.warnings.update({finding.rule for finding in sound})
        for finding in sound:
            note(f"false {finding.severity} {finding.rule}", program.sound_code, f"{finding.line}: {finding.message}")
        before = {(finding.rule, finding.message) for finding in sound}
        new = [finding for finding in faulty if (finding.rule, finding.message) not in before]
        lines = {place.line for finding in new for place in (finding, *finding.trace)}  # type: ignore[attr-defined]
        marks = {
            "planted": True,
            "flagged": bool(new),
            "as error": bool(errors_in(new)),
            "at line": program.line in lines,
        }
        self.kinds[program.category, program.kind].update(mark for mark, holds in marks.items() if holds)
        note(f"{'flagged' if new else 'missed'} {program.kind}", program.code, f"line {program.line}")
        return None

    def table(self) -> Iterator[str]:
        columns = ("planted", "flagged", "as error", "at line")
        rows = {f"{category} {kind}": counts for (category, kind), counts in sorted(self.kinds.items())}
        for category in dict.fromkeys(category for category, _ in sorted(self.kinds)):
            rows[f"all {category}"] = sum((each for key, each in self.kinds.items() if key[0] == category), Counter())
        rows["all"] = sum(self.kinds.values(), Counter())
        yield f"{'fault':38}" + "".join(f"{column:>10}" for column in columns)
        for name, counts in rows.items():
            shares = "".join(f"{counts[column] / max(counts['planted'], 1):10.1%}" for column in columns[1:])
            yield f"{name:38}{counts['planted']:10}{shares}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first program")
    parser.add_argument("--registry", action="append", default=[], help="in place of synthetic registries")
    parser.add_argument("--show", metavar="WORD", help="print the cases whose outcome holds it: false, crash, missed")
    options = parser.parse_args()
    tally, start = Tally(options.show), time.process_time()
    for case in cases(range(options.first, options.first + options.programs), options.registry):
        tally.judge(*case)
    print("\n".join(tally.table()))
    for name in ("programs", "unsound", "crashes", "false errors", "false warnings"):
        print(f"{name}: {tally.totals[name]}")
    print(f"findings on sound programs: {json.dumps(tally.warnings)}\nCPU: {time.process_time() - start:.0f} s")
    return int(any(tally.totals[name] for name in ("unsound", "crashes", "false errors")))


if __name__ == "__main__":
    raise SystemExit(main())

"""How much of what declared output schemas catch is still caught with learned ones.

    python benchmarks/learning.py ../shared/suites/m3tooleval

The suite's stubs lose their return annotations. One correct program for every other task is run against the suite's
`tools.py`, its calls go to a JSON Lines log, and `contractcheck registry learn` reads that. Then the correct programs
and those with a shape fault are checked: with the declared, with no, with the learned and with the confirmed shapes.
"""

import ast
import io
import json
import runpy
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from contractcheck import Checker, load_registry
from contractcheck.cli import main

STAGES = ("declared", "stripped", "learned", "confirmed")

Case = dict[str, Any]


class Outcome(NamedTuple):
    """Ids of programs."""

    blocked: set[str]
    flagged: set[str]


def stripped(stubs: str) -> str:
    functions = [node for node in ast.parse(stubs).body if isinstance(node, ast.FunctionDef)]
    for function in functions:
        function.returns = None
    return "\n".join(map(ast.unparse, functions))


def recorded_calls(programs: list[str], tools: dict[str, Callable[..., Any]]) -> str:
    lines = []

    def recording(name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            result = tools[name](*arguments, **keywords)
            lines.append(json.dumps({"tool": name, "arguments": [*arguments, keywords], "result": result}) + "\n")
            return result

        return call

    for program in programs:
        with redirect_stdout(io.StringIO()):
            exec(program, {name: recording(name) for name in tools})
    return "".join(lines)


def confirm(overlay: Path) -> None:
    data = json.loads(overlay.read_text(encoding="utf-8"))
    for contract in data["tools"].values():
        contract["returns"]["confirmed"] = True
    overlay.write_text(json.dumps(data), encoding="utf-8")


def teachers(cases: list[Case]) -> list[Case]:
    first = {case["task"]: case for case in reversed(cases) if case["label"] == "correct"}
    return sorted(first.values(), key=lambda case: case["id"])[::2]


def measure(suite: Path, stages: Sequence[str] = STAGES, step: int = 1) -> tuple[list[Case], dict[str, Outcome]]:
    """Of the correct programs, every `step`-th is checked."""
    cases = [json.loads(line) for line in (suite / "cases.jsonl").read_text(encoding="utf-8").splitlines()]
    host = json.loads((suite / "host.json").read_text(encoding="utf-8"))
    tools = runpy.run_path(str(suite / "tools.py"))["TOOLS"]
    outcomes = {name: Outcome(set(), set()) for name in stages}

    def check(name: str, registry: Path, family: list[Case]) -> None:
        checker = Checker(load_registry(registry), host=host)
        for case in family if name in stages else ():
            report = checker.check(case["code"], case["task"])
            outcomes[name].blocked.update([case["id"]] * (report.verdict == "fail"))
            outcomes[name].flagged.update([case["id"]] * bool(report.findings))

    with TemporaryDirectory() as folder:
        for declared in sorted((suite / "registries").glob("*.pyi")):
            own = [case for case in cases if Path(case["registry"]).name == declared.name]
            family = [case for case in own if case["label"] == "correct"][::step]
            family += [case for case in own if case["fault"] == "shape"]
            registry, log = Path(folder, declared.name), Path(folder, "calls.jsonl")
            registry.write_text(stripped(declared.read_text(encoding="utf-8")), encoding="utf-8")
            log.write_text(recorded_calls([case["code"] for case in teachers(own)], tools[declared.stem]), "utf-8")
            check("declared", declared, family)
            check("stripped", registry, family)
            with redirect_stderr(io.StringIO()) as summary:
                if main(["registry", "learn", str(registry), str(log)]):
                    raise SystemExit(summary.getvalue())
            check("learned", registry, family)
            confirm(registry.with_suffix(".contracts.json"))
            check("confirmed", registry, family)
    return cases, outcomes


def table(cases: list[Case], outcomes: dict[str, Outcome]) -> str:
    correct = {case["id"] for case in cases if case["label"] == "correct"}
    faults = outcomes["declared"].flagged - correct
    needing = faults - outcomes["stripped"].flagged
    lines = [
        f"declared schemas flag {len(faults)} of {Counter(case['fault'] for case in cases)['shape']} shape faults, "
        f"{len(needing)} of which need an output schema; {len(correct)} programs are correct",
        "output schemas    faults flagged  of those in need  correct blocked  correct flagged",
    ]
    for name, (blocked, flagged) in outcomes.items():
        shares = [f"{len(flagged & some)} ({len(flagged & some) / len(some):.0%})" for some in (faults, needing)]
        lines.append(
            f"{name:<16}{shares[0]:>16}{shares[1]:>18}{len(blocked & correct):>17}{len(flagged & correct):>17}"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    print(table(*measure(Path(sys.argv[1]))))

"""How many of the shape faults that declared output types find are still found from descriptions alone.

    python -m benchmarks.descriptions ../shared/suites/m3tooleval [--misses]

The suite's stubs lose their return annotations, and nothing is learned. As a floor, the docstrings go too.
"""

import ast
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.learning import stripped
from contractcheck import Checker, load_registry


def bare(stubs: str) -> str:
    module = ast.parse(stripped(stubs))
    for function in module.body:
        function.body = [ast.Pass()]  # type: ignore[attr-defined]
    return ast.unparse(module)


def flagged(suite: Path, cases: list[dict[str, Any]]) -> dict[str, set[str]]:
    host = json.loads((suite / "host.json").read_text(encoding="utf-8"))
    found: dict[str, set[str]] = {}
    with TemporaryDirectory() as folder:
        for stage, rewrite in (("types", str), ("descriptions", stripped), ("neither", bare)):
            for declared in sorted((suite / "registries").glob("*.pyi")):
                registry = Path(folder, declared.name)
                registry.write_text(rewrite(declared.read_text(encoding="utf-8")), encoding="utf-8")
                checker = Checker(load_registry(registry), host=host)
                own = (case for case in cases if Path(case["registry"]).name == declared.name)
                found.setdefault(stage, set()).update(
                    c["id"] for c in own if checker.check(c["code"], c["task"]).findings
                )
    return found


def main(suite: Path, lists_misses: bool) -> None:
    cases = [json.loads(line) for line in (suite / "cases.jsonl").read_text(encoding="utf-8").splitlines()]
    correct = {case["id"] for case in cases if case["label"] == "correct"}
    found = flagged(suite, [case for case in cases if case["id"] in correct or case["fault"] == "shape"])
    faults = found["types"] - correct
    needing = faults - found["neither"]
    print(f"the types find {len(faults)} shape faults, {len(needing)} of which are not found without them")
    print(f"{'':<14}{'of all':>12}{'of those':>12}{f'of {len(correct)} correct':>18}")
    for stage, ids in found.items():
        shares = (f"{len(ids & some)} ({len(ids & some) / len(some):.0%})" for some in (faults, needing))
        print(f"{stage:<14}{next(shares):>12}{next(shares):>12}{len(ids & correct):>18}")
    for case in cases if lists_misses else ():
        if case["id"] in faults - found["descriptions"]:
            print(f"miss {case['id']} {case['why']}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), "--misses" in sys.argv[2:])

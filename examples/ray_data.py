"""Checks a `.jsonl` batch on a Ray cluster, giving the reports of `contractcheck check --isolated --format jsonl`.

    pip install "ray[data]"
    python examples/ray_data.py BATCH.jsonl [-r REGISTRY] [-o FOLDER]

Every node needs contractcheck, and must see the batch, and the files that its records name, at the same paths.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from contractcheck import Checker, Registry, Report, load_registry


class Check:
    """Each of Ray's tasks gets a pickled copy, so the registry is read only once, by the driver."""

    def __init__(self, registry: Registry | None, folder: Path) -> None:
        self.registry, self.folder = registry, folder
        self.checkers: dict[str, Checker] = {}

    def row(self, row: dict[str, str]) -> dict[str, str]:
        id = None
        try:
            record = json.loads(row["text"])
            id = record.get("id")
            checker = self.checker_for(record)
            report = checker.check(record["code"], record.get("task"), observations=record.get("observations") or ())
        except Exception as error:  # One bad record must not end the batch.
            report = Report(error=f"{type(error).__name__}: {error}")
        return {"verdict": report.verdict, "report": json.dumps(report.to_dict() | {"id": id})}

    def checker_for(self, record: dict[str, Any]) -> Checker:
        named, host, rubric = own = [record.get(key) for key in ("registry", "host", "rubric")]
        if (key := json.dumps(own)) not in self.checkers:
            paths = [self.folder / each for each in ([named] if isinstance(named, str) else named or ())]
            registry = load_registry(*paths) if paths else self.registry
            if registry is None:
                raise ValueError("no registry; give the record a `registry`, or name one with --registry")
            self.checkers[key] = Checker(registry, host=host, rubric=self.folder / rubric if rubric else None)
        return self.checkers[key]


def main() -> None:
    import ray

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("batch", type=Path)
    parser.add_argument("-r", "--registry", action="append", help="for records that name none; repeat to merge")
    parser.add_argument("-o", "--output", type=Path, help="have the workers write Parquet here, rather than print")
    options = parser.parse_args()
    batch, registry = options.batch.resolve(), load_registry(*options.registry) if options.registry else None

    ray.data.DataContext.get_current().execution_options.preserve_order = True
    reports = ray.data.read_text(str(batch)).map(Check(registry, batch.parent).row)
    if options.output:
        reports.write_parquet(str(options.output.resolve()))
    else:
        for row in reports.iter_rows():
            print(row["report"])


if __name__ == "__main__":
    main()

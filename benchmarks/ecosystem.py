"""What a change gains and loses: every verdict, finding and open item, program by program.

    python -m benchmarks.ecosystem [--against REVISION] [SUITE_FOLDER...]   compare the working tree with a commit
    python -m benchmarks.ecosystem --update                                 write the snapshot of `fixtures/`

The programs are those of `fixtures/`, and of the labelled suites in `../shared` when they are there. Both versions
are run as commands, so any two can be compared.
"""

import json
import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
SNAPSHOT = FIXTURES / "snapshot.txt"
FIXTURE_BATCHES = sorted([*FIXTURES.glob("*/cases.jsonl"), *FIXTURES.glob("*/programs.jsonl")])


def recorded(batches: Iterable[Path], source: Path = ROOT) -> list[str]:
    """A line for each thing that the checker in `source` says, led by the program and its label."""
    return [line for batch in batches for line in _recorded(batch, source)]


def _recorded(batch: Path, source: Path) -> Iterator[str]:
    host = batch.with_name("host.json")
    arguments = ["check", str(batch), "--isolated", "--format=jsonl", *([f"--host={host}"] if host.exists() else [])]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "contractcheck", *arguments],
        env=os.environ | {"PYTHONPATH": str(source)},
        capture_output=True,
        text=True,
        check=False,
    )
    cases = [json.loads(line) for line in batch.read_text(encoding="utf-8").split("\n") if line]
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    if len(reports) != len(cases):
        sys.exit(f"{batch}: {len(cases)} programs but {len(reports)} reports\n{done.stderr}")
    for case, report in zip(cases, reports, strict=True):
        program = f"{batch.parent.name}/{report['id']} ({case.get('label', 'correct')})"
        yield from (f"{program} {' '.join(said.split())}" for said in _statements(report))


def _statements(report: dict[str, Any]) -> Iterator[str]:
    yield f"verdict[{report['verdict']}] {report.get('error', '')}"
    for each in report["findings"]:
        yield f"{each['severity']}[{each['rule']}] {each['line']}:{each['column']} {each['message']}; {each['help']}"
    reported = {finding["rule"] for finding in report["findings"]}
    for item in report["items"]:
        if item["verdict"] == "undecided" and item["id"] not in reported:
            yield from (f"undecided[{item['id']}] {reason}" for reason in item["reasons"])


def differences(before: list[str], after: list[str]) -> list[str]:
    """What is lost (`-`) and gained (`+`), with each program's lines together."""
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    changes = [*(f"- {line}" for line in lost), *(f"+ {line}" for line in gained)]
    return sorted(changes, key=lambda change: change.split()[1])


def summary(changes: list[str]) -> Iterator[str]:
    counts = Counter((label, kind, sign) for sign, _, label, kind, *_ in map(str.split, changes))
    for label, kind in sorted({key[:2] for key in counts}):
        yield f"{counts[label, kind, '+']:5} gained {counts[label, kind, '-']:5} lost  {label:9} {kind}"


def _recorded_at(revision: str, batches: list[Path]) -> list[str]:
    with TemporaryDirectory() as folder:
        archive = Path(folder, "source.zip")
        subprocess.run(["git", "archive", f"--output={archive}", revision], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        return recorded(batches, Path(folder))


def main() -> None:
    parser = ArgumentParser(description="Show what a change gains and loses.")
    parser.add_argument("suites", nargs="*", type=Path, help="folders with a cases.jsonl, in place of the usual ones")
    parser.add_argument("--against", default="HEAD", metavar="REVISION")
    parser.add_argument("--update", action="store_true", help="write the snapshot, and show how it changed")
    options = parser.parse_args()
    if options.update:
        before, after = SNAPSHOT.read_text(encoding="utf-8").splitlines(), recorded(FIXTURE_BATCHES)
        SNAPSHOT.write_text("\n".join([*after, ""]), encoding="utf-8")
    else:
        shared = sorted(ROOT.parent.glob("shared/suites/*/cases.jsonl"))
        if not shared and not options.suites:
            print("the labelled suites are not in ../shared, so only fixtures/ is compared", file=sys.stderr)
        batches = [suite / "cases.jsonl" for suite in options.suites] or [*FIXTURE_BATCHES, *shared]
        before, after = _recorded_at(options.against, batches), recorded(batches)
    changes = differences(before, after)
    print(*changes, *summary(changes), f"{len(changes)} differences in {len(after):,} lines", sep="\n")


if __name__ == "__main__":
    main()

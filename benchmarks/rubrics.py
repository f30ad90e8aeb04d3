"""What model-written rubrics find with no further model call, on labelled suites.

    python benchmarks/rubrics.py prompts FOLDER SUITE...    write the product's prompt for each task
    python benchmarks/rubrics.py score FOLDER SUITE...      read FOLDER/HALF/KEY.json, a model's reply to each

A hash of the task puts it in one of two halves: `development`, for work on the prompt, and `held-out`, for reporting.
"""

import hashlib
import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck import Checker, load_registry
from contractcheck.assessor import Assessor
from contractcheck.grading.grader import grading_request
from contractcheck.grading.rubric_writer import read_written_rubric, rubric_request
from contractcheck.linter.engine import Assessment
from contractcheck.linter.rules import load_rules
from contractcheck.report import Item

CONTRACT_FAULTS = ("call", "shape", "routing", "provenance")
HALVES = ("development", "held-out")

registry_at = cache(load_registry)


def cases_of(suite: Path) -> list[dict[str, Any]]:
    """A suite is a folder with `cases.jsonl` and `host.json`, or a batch of correct programs."""
    batch, usual = suite, {"fault": None}
    if suite.is_dir():
        batch, usual = suite / "cases.jsonl", {"host": json.loads((suite / "host.json").read_text(encoding="utf-8"))}
    records = [usual | json.loads(line) for line in batch.read_text(encoding="utf-8").splitlines()]
    cases = [record for record in records if isinstance(record["code"], str)]
    for case in cases:
        key = hashlib.sha256(case["task"].encode()).hexdigest()[:8]
        case.update(registry=batch.parent / case["registry"], key=key, half=HALVES[int(key, 16) % 2])
    return cases


def write_prompts(folder: Path, suite: Path) -> None:
    for case in cases_of(suite):
        request = rubric_request(registry_at(case["registry"]), case["task"])
        (folder / case["half"]).mkdir(parents=True, exist_ok=True)
        parts = {"system": request.system, "context": request.context, "prompt": request.prompt}
        (folder / case["half"] / f"{case['key']}.prompt").write_text(json.dumps(parts), encoding="utf-8")


def assessed(folder: Path, case: dict[str, Any]) -> Assessment:
    registry = registry_at(case["registry"])
    reply = (folder / case["half"] / f"{case['key']}.json").read_text(encoding="utf-8")
    assessor = Assessor(Checker(registry, host=case["host"]).options, case["task"], in_steps=False)
    return assessor.assess(case["code"], written_rubric(registry, case["task"], reply))


written_rubric = cache(read_written_rubric)


def prompt_size(assessment: Assessment, items: list[Item]) -> int:
    request = grading_request(assessment, items)
    return len(request.system + request.context + request.prompt + json.dumps(request.schema)) if items else 0


def score(folder: Path, suite: Path, half: str) -> None:
    counts = Counter[str]()
    for case in (case for case in cases_of(suite) if (folder / half / f"{case['key']}.json").exists()):
        assessment = assessed(folder, case)
        report, fault = assessment.report, case["fault"]
        for group in ["correct"] if fault is None else [fault, "contract"] if fault in CONTRACT_FAULTS else []:
            counts[group] += 1
            counts[f"{group} hit"] += report.verdict == "fail" if fault is None else bool(report.findings)
        undecided = [item for item in report.items if item.verdict == "undecided"]
        own = [item for item in report.items if item.id not in BUILT_IN]
        counts.update({"items": len(report.items), "items hit": len(report.items) - len(undecided)})
        counts.update({"task's items": len(own), "task's items hit": sum(item.verdict != "undecided" for item in own)})
        counts["prompts"] += prompt_size(assessment, report.items)
        counts["prompts hit"] += 0 if report.verdict == "fail" else prompt_size(assessment, undecided)
    print(f"{suite.name}, {half}")
    rows = {"correct": "blocked", **dict.fromkeys(("contract", "routing", "provenance"), "flagged")}
    rows |= {"items": "decided statically", "task's items": "decided statically", "prompts": "characters sent"}
    for group, what in rows.items():
        hits, total = counts[f"{group} hit"], counts[group]
        if total:
            print(f"  {group:<13}{100 * hits / total:5.1f}% {what} ({hits} of {total})")


BUILT_IN = {rule.id for rule in load_rules()}

if __name__ == "__main__":
    action, folder, *suites = sys.argv[1:]
    for suite in map(Path, suites):
        if action == "prompts":
            write_prompts(Path(folder), suite)
        for half in HALVES if action == "score" else ():
            if any((Path(folder) / half).glob("*.json")):
                score(Path(folder), suite, half)

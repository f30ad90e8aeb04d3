"""What model-written rubrics find with no further model call, on labelled suites.

    python benchmarks/rubrics.py prompt SUITE... [--half HALF] [--part K/N]   print what a blind writer is shown
    python benchmarks/rubrics.py score SUITE... --replies FILE... [--half HALF] [--show]

A suite is a folder with `cases.jsonl`, or such a file. A hash of the task puts it in one of two halves: `development`,
for work on the prompt, and `held-out`, for reporting. A reply has a line for each task: its key and its rubric.
"""

import argparse
import hashlib
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck import Checker, load_registry
from contractcheck.assessor import Assessor
from contractcheck.grading.replies import UnusableReply
from contractcheck.grading.rubric_writer import read_written_rubric, rubric_request
from contractcheck.report import Report
from contractcheck.rubric.language import Rubric, is_plain

Case = dict[str, Any]
CONTRACT_FAULTS = ("call", "shape", "routing", "provenance")
HALVES = ("development", "held-out")
IN_BATCHES = (
    "There are several tasks, each under a key and below its tools. Write each rubric as if it were the only "
    "one. Reply with one line for each task: its key, a space, and its JSON object."
)

registry_at = cache(load_registry)


def cases_of(suite: Path, half: str) -> list[Case]:
    batch, host = suite / "cases.jsonl" if suite.is_dir() else suite, suite / "host.json"
    usual = {"host": json.loads(host.read_bytes()) if host.is_file() else None, "fault": None, "label": "correct"}
    records = [usual | json.loads(line) for line in batch.read_text(encoding="utf-8").splitlines()]
    cases = [record for record in records if isinstance(record["code"], str)]
    for case in cases:
        key = hashlib.sha256(case["task"].encode()).hexdigest()[:8]
        case.update(registry=batch.parent / case["registry"], key=key)
    return [case for case in cases if half in ("all", HALVES[int(case["key"], 16) % 2])]


def print_prompt(cases: list[Case], part: str) -> None:
    """The product's request for each task, with what they share said once."""
    number, parts = map(int, part.split("/"))
    tasks = sorted({case["key"]: case for case in cases}.values(), key=lambda case: (case["registry"], case["key"]))
    system = context = None
    for case in tasks[len(tasks) * (number - 1) // parts : len(tasks) * number // parts]:
        request = rubric_request(registry_at(case["registry"]), case["task"])
        if system is None:
            print(system := request.system, IN_BATCHES, sep="\n\n")
        if context != request.context:
            print("", context := request.context, sep="\n")
        print(f"\nKey: {case['key']}\n{request.prompt}")


def read_replies(files: list[Path]) -> dict[str, str]:
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    _, *pieces = re.split(r"^([0-9a-f]{8}):?\s+(?=\{)", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


@cache
def written_rubric(registry: Path, task: str, reply: str) -> Rubric | None:
    try:
        return read_written_rubric(registry_at(registry), task, reply)
    except UnusableReply:
        return None


def report_on(case: Case, rubric: Rubric | None) -> Report:
    options = Checker(registry_at(case["registry"]), host=case["host"]).options
    return Assessor(options, case["task"], in_steps=False).assess(case["code"], rubric).report


def score(cases: list[Case], replies: dict[str, str], show: bool) -> None:
    rubrics = {
        case["key"]: rubric
        for case in cases
        if case["key"] in replies and (rubric := written_rubric(case["registry"], case["task"], replies[case["key"]]))
    }
    items = [rule for rubric in rubrics.values() for rule in rubric.rules]
    tasks = len({case["key"] for case in cases})
    plain = sum(map(is_plain, items))
    print(f"  usable rubrics for {len(rubrics)} of {tasks} tasks; {plain} of {len(items)} items have no valid check")
    totals, with_rubric, without = Counter[str](), Counter[str](), Counter[str]()
    for case in (case for case in cases if case["key"] in rubrics):
        report = report_on(case, rubrics[case["key"]])
        measures = _measures(case, report)
        totals.update(list(measures))
        with_rubric.update(name for name, is_hit in measures.items() if is_hit)
        without.update(name for name, is_hit in _measures(case, report_on(case, None)).items() if is_hit)
        if show:
            _show(case, report)
    for name in sorted(totals):
        share, before = (100 * counts[name] / totals[name] for counts in (with_rubric, without))
        print(f"  {name:<28}{share:5.1f}% ({with_rubric[name]} of {totals[name]}); with no rubric {before:.1f}%")


def _measures(case: Case, report: Report) -> dict[str, bool]:
    if case["label"] == "correct":
        return {
            "correct blocked": report.verdict == "fail",
            "correct sent to the grader": report.verdict == "undecided",
        }
    kind = "contract faults" if case["fault"] in CONTRACT_FAULTS else "other faults" if case["fault"] else "faults"
    return {f"{kind} flagged": bool(report.findings), f"{kind} blocked": report.verdict == "fail"}


def _show(case: Case, report: Report) -> None:
    if case["label"] != "correct":
        if not report.findings and case["fault"] in (None, *CONTRACT_FAULTS):
            print(f"    missed {case['key']} {case['id']} ({report.verdict}): {case.get('why')}")
    elif report.verdict != "pass":
        reasons = [f"[{each.rule}] {each.message}" for each in report.findings if each.severity == "error"]
        reasons = reasons or [f"[{each.id}] {each.reasons[0]}" for each in report.items if each.verdict == "undecided"]
        print(f"    {report.verdict} {case['key']} {case['id']}: {' | '.join(reasons)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("prompt", "score"))
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--half", choices=(*HALVES, "all"), default="development")
    parser.add_argument("--part", default="1/1", help="K/N: the K-th of N equal batches of the tasks")
    parser.add_argument("--replies", nargs="+", type=Path, default=[])
    parser.add_argument(
        "--show", action="store_true", help="list the misses, and the correct programs that do not pass"
    )
    options = parser.parse_args()
    by_suite = {suite: cases_of(suite, options.half) for suite in options.suites}
    if options.action == "prompt":
        print_prompt([case for cases in by_suite.values() for case in cases], options.part)
        return
    for suite, cases in by_suite.items():
        print(f"{suite.name}, {options.half}")
        score(cases, read_replies(options.replies), options.show)


if __name__ == "__main__":
    main()

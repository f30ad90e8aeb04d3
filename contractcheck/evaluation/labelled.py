"""Compares the checker's reports with labels that came from running the programs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import get_args

from contractcheck.checker import Checker
from contractcheck.evaluation.agreement import EDGES, Json, Sample
from contractcheck.evaluation.suites import FAULTS, Case
from contractcheck.models.model import Model
from contractcheck.report import Category, Report

# `check --fail-on` error, warning and undecided.
_GATES: dict[str, Callable[[Report], bool]] = {
    "blocked": lambda report: any(finding.severity == "error" for finding in report.findings),
    "flagged": lambda report: bool(report.findings),
    "not_passed": lambda report: report.verdict != "pass" or bool(report.findings),
}


def check_cases(cases: Iterable[Case], model: Model | None) -> Iterator[Report]:
    """The checker is given what a batch would give it, and never a label."""
    checker_for = cache(partial(Checker, model=model))
    for case in cases:
        given = case.candidate
        checker = checker_for(case.registry, host=given.host, rubric=given.rubric)
        yield checker.check(given.code, given.task, observations=given.observations)


def evaluate_programs(cases: Sequence[Case], reports: Sequence[Report], resamples: int, seed: int) -> Json:
    sample = Sample([case.group for case in cases], [case.is_faulty for case in cases], resamples, seed)

    def gates(judged: Sequence[Report], among: Sequence[bool] | bool = True) -> Json:
        return {name: sample.confusion(list(map(_GATES[name], judged)), among) for name in ("blocked", "flagged")}

    def by_fault(belongs: list[bool]) -> Json:
        return gates(reports, [is_in or not case.is_faulty for is_in, case in zip(belongs, cases, strict=True)])

    def without(category: str) -> Json:
        ablated = [_restricted(report, lambda each, _: each != category) for report in reports]
        return gates(ablated) | {"ece": sample.calibration([report.score for report in ablated])["ece"]}

    def only(name: str, is_rule: bool) -> Json:
        return gates([_restricted(r, lambda category, rule: (rule if is_rule else category) == name) for r in reports])

    categories = [c for c in get_args(Category) if any(i.category == c for report in reports for i in report.items)]
    rules = sorted({finding.rule for report in reports for finding in report.findings})
    return {
        "counts": {
            "programs": len(cases),
            "tasks": sample.task_count,
            "faulty": sum(case.is_faulty for case in cases),
            "never_run": sum(case.outcome is None for case in cases),
            "grader_errors": sum(report.grader_error is not None for report in reports),
        },
        "overall": {name: sample.confusion(list(map(gate, reports))) for name, gate in _GATES.items()},
        "by_fault": {name: by_fault(belongs) for name, belongs in _kinds_of_fault(cases).items() if any(belongs)},
        "by_category": {category: only(category, is_rule=False) for category in categories},
        "by_rule": {rule: only(rule, is_rule=True) for rule in rules},
        "calibration": sample.calibration([report.score for report in reports]),
        "thresholds": [
            {"threshold": threshold, **sample.confusion([report.score < threshold for report in reports])}
            for threshold in EDGES[1:]
        ],
        "ablation": {category: without(category) for category in categories},
        "programs": list(map(_program, cases, reports)),
    }


def _kinds_of_fault(cases: Sequence[Case]) -> dict[str, list[bool]]:
    is_contract = [case.fault not in (None, "logic") for case in cases]
    return {
        "contract": is_contract,
        "silent": [is_in and case.outcome == "wrong" for is_in, case in zip(is_contract, cases, strict=True)],
        **{fault: [case.fault == fault for case in cases] for fault in FAULTS},
    }


def _restricted(report: Report, keeps: Callable[[str, str], bool]) -> Report:
    """The report as it would be with only some of the rubric. `keeps` is given a category and a rule."""
    return replace(
        report,
        findings=[finding for finding in report.findings if keeps(finding.category, finding.rule)],
        items=[item for item in report.items if keeps(item.category, item.id)],
    )


def _program(case: Case, report: Report) -> Json:
    return {
        "id": case.candidate.id,
        "label": "faulty" if case.is_faulty else "correct",
        "fault": case.fault,
        "verdict": report.verdict,
        "score": report.score,
        "findings": [
            {"rule": each.rule, "severity": each.severity, "line": each.line, "message": each.message}
            for each in report.findings
        ],
    }

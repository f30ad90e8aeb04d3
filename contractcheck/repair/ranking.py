"""Puts programs for one task in order of merit, by analysis alone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from contractcheck.assessor import Assessor
from contractcheck.checker import Checker
from contractcheck.dataflow.facts import ResultUse
from contractcheck.errors import InputError
from contractcheck.linter.engine import Assessment
from contractcheck.linter.rules import load_rules
from contractcheck.registry.effects import Effect
from contractcheck.report import Finding, Report
from contractcheck.rule import Facts


class Work(IntEnum):
    """The less a program does, the fewer findings it has, so this counts before they do."""

    SEEN = 0
    # It may call tools, but not where the analysis can see it.
    HIDDEN = 1
    DOES_NOT_PARSE = 2
    NOTHING = 3


class Demerits(NamedTuple):
    """In order of weight. The least is the best."""

    work: Work
    fails: bool
    contract_errors: int
    errors: int
    warnings: int
    shortfall: float


@dataclass(frozen=True)
class Ranked:
    # Its position among the given programs, from 0.
    position: int
    code: str
    report: Report
    does_nothing: bool


def rank(checker: Checker, programs: Iterable[str], task: str | None = None) -> list[Ranked]:
    """The best first; equals keep their order. No model is asked, and no ignore comment counts."""
    given = list(programs) if isinstance(programs, Iterable) and not isinstance(programs, str) else None
    if given is None or not all(isinstance(code, str) for code in given):
        raise InputError("rank: `programs` must be a list of texts")
    assessor = Assessor(replace(checker.options, allow_ignore_comments=False), task, in_steps=False)
    judged = [(demerits(done := assessor.assess(code)), at, done.report) for at, code in enumerate(given)]
    return [Ranked(at, given[at], report, marks.work is Work.NOTHING) for marks, at, report in sorted(judged)]


def demerits(assessment: Assessment) -> Demerits:
    report = assessment.report
    errors = [finding for finding in report.findings if finding.severity == "error"]
    return Demerits(
        work_of(assessment.facts),
        report.verdict == "fail",
        sum(not is_of_rubric(finding) for finding in errors),
        len(errors),
        len(report.findings) - len(errors),
        1 - report.score,
    )


def work_of(facts: Facts) -> Work:
    if facts.refusal:
        return Work.DOES_NOT_PARSE
    if not facts.reached_calls:
        return Work.HIDDEN if facts.is_incomplete or not len(facts.registry) else Work.NOTHING
    may_write = any(call.tool.effect is not Effect.READ for call in facts.reached_calls)
    return Work.SEEN if may_write or may_show_results(facts) else Work.HIDDEN if facts.is_incomplete else Work.NOTHING


def shows_results(facts: Facts) -> bool:
    return any(each.value.provenance.outputs or each.control for each in facts.analysis.emissions if each.is_reached)


def may_show_results(facts: Facts) -> bool:
    """A use that fails hides where its value would have gone."""
    uses = (fact for fact in facts.analysis.facts if isinstance(fact, ResultUse))
    return shows_results(facts) or any(use.raises or use.taint for use in uses)


def is_of_rubric(finding: Finding) -> bool:
    return finding.decided_by == "model" or all(finding.rule != rule.id for rule in load_rules())

"""Takes one candidate to its result. It prints nothing, so it can run in any process."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from contractcheck.checker import Checker
from contractcheck.cli import options as flags
from contractcheck.english.words import counted
from contractcheck.errors import InputError
from contractcheck.linter.waivers import Waivers
from contractcheck.models.model import Model
from contractcheck.output.details import Detailed, Need
from contractcheck.project.baseline import Comparison
from contractcheck.project.details import with_details, with_notebook_details
from contractcheck.project.fixing import diff_of, fixes_for, write_back
from contractcheck.project.inputs import Candidate, report_on
from contractcheck.project.setups import Setup, Setups
from contractcheck.report import Finding, Report

_CODE = re.compile(r"(?:\A|[\r\n])[^\S\r\n]*+[^\s#]")


@dataclass
class JobResult:
    report: Detailed = field(default_factory=Detailed)
    # For standard error.
    messages: list[str] = field(default_factory=list)
    # For standard output: a diff, or the fixed program.
    output: bytes | str = ""
    # The settings that would have let the program's own header or ignore comments count.
    passed_over: set[str] = field(default_factory=set)
    # Whether the program is empty, or all comments.
    is_blank: bool = False
    comparison: Comparison | None = None
    # The candidate as it stands after any fixes, if a model has yet to see it.
    ungraded: Candidate | None = None


class Job:
    def __init__(self, options: Namespace, setups: Setups, needs: frozenset[Need]) -> None:
        self._options, self._setups, self._needs = options, setups, needs
        self._task = flags.task_of(options)

    def check(self, candidate: Candidate | Report) -> JobResult:
        """All but what a model does. A candidate that could not be read comes as its report."""
        if isinstance(candidate, Report):
            return JobResult(Detailed.of(candidate))
        return _guarded(candidate, partial(self._check, candidate))

    def grading(self, result: JobResult, model: Model) -> Callable[[], JobResult]:
        """The rest of the work, for any thread. The checker is found here, so that threads share its rubrics."""
        if (candidate := result.ungraded) is None:
            return lambda: result
        try:
            setup = self._setups.for_candidate(candidate, self._task)
        except InputError as error:
            return partial(failure, candidate, str(error))

        def graded() -> JobResult:
            report = self._judge(candidate, setup, setup.checker._with_model(model), JobResult())
            return replace(result, report=report, ungraded=None)

        return partial(_guarded, candidate, graded)

    def _check(self, candidate: Candidate) -> JobResult:
        setup = self._setups.for_candidate(candidate, self._task)
        result = JobResult(passed_over={"allow-headers"} if setup.passes_over_header else set())
        result.is_blank = not _CODE.search(candidate.code if isinstance(candidate.code, str) else candidate.code[-1])
        if self._options.fix or self._options.diff:
            candidate = self._fixed(candidate, setup, result)
        result.report = self._judge(candidate, setup, setup.checker, result)
        if self._options.model and setup.checker._has_work_for_model(result.report, setup.task):
            result.ungraded = candidate
        return result

    def _judge(self, candidate: Candidate, setup: Setup, checker: Checker, result: JobResult) -> Detailed:
        if setup.baseline:
            result.comparison = Comparison(setup.baseline, candidate, setup.rules_off, self._options.update_baseline)

        def review(report: Report, waivers: Waivers) -> Iterable[Finding]:
            if waivers.comments and not waivers.allow_comments:
                result.passed_over.add("allow-ignore-comments")
            elif waivers.comments:
                remarks = waivers.remarks(checker._rule_ids, setup.rules_off)
                result.messages += [f"{candidate.place}: {remark}" for remark in remarks]
            return result.comparison.accepted_in(report) if result.comparison else ()

        report = report_on(candidate, checker._reviewed_by(review), setup.task)
        if candidate.is_notebook:
            report = with_notebook_details(report, self._needs, checker, setup.task)
        else:
            report = with_details(report, self._needs, checker, candidate.code, setup.task, candidate.observations)
        return Detailed.of(report, path=candidate.path, record_line=candidate.record_line)

    def _fixed(self, candidate: Candidate, setup: Setup, result: JobResult) -> Candidate:
        """Apply or show the fixes. Returns the program as it now stands, which is what the gate judges."""
        fixed = fixes_for(candidate, setup.checker, setup.task, unsafe=self._options.unsafe_fixes)
        name, path = candidate.place, Path(candidate.path) if candidate.path else None
        if self._options.diff:
            result.output = diff_of(path, str(candidate.code), fixed.code)
        elif path:
            write_back(path, fixed.code)
        else:
            result.output = fixed.code
        done = "would fix" if self._options.diff else "fixed"
        for each in fixed.applied:
            safety = "safe" if each.safe else "unsafe"
            result.messages.append(f"{name}:{each.line}: {done} ({safety}): {each.description}")
        if fixed.withheld:
            more = counted(len(fixed.withheld), "more finding")
            result.messages.append(f"{name}: {more} can be fixed with --unsafe-fixes")
        return candidate if self._options.diff else replace(candidate, code=fixed.code)


def failure(candidate: Candidate | Report, cause: str) -> JobResult:
    if isinstance(candidate, Report):
        return JobResult(Detailed.of(candidate))
    error = f"{candidate.place}: {cause}"
    return JobResult(Detailed(candidate.id, error=error, path=candidate.path, record_line=candidate.record_line))


def _guarded(candidate: Candidate, work: Callable[[], JobResult]) -> JobResult:
    try:
        return work()
    except InputError as error:
        return failure(candidate, str(error))
    except Exception as error:  # A bug, ours or a rule's, must keep the gate shut, and must not end the batch.
        where = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
        return failure(candidate, f"internal error{where}: {type(error).__name__}: {error}")

"""Takes one candidate to its result. It prints nothing, so it can run in any process."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from contractcheck.assessor import Assessor, Options
from contractcheck.english.words import counted
from contractcheck.errors import InputError
from contractcheck.files import encoding_of
from contractcheck.linter.engine import Assessment, HelperFinding
from contractcheck.models.model import Model
from contractcheck.output.details import Detailed, Need, Suggestion
from contractcheck.output.diagram import diagram_of
from contractcheck.project.baseline import Comparison
from contractcheck.project.candidate import Candidate
from contractcheck.project.helper_findings import own_part
from contractcheck.project.setups import Setup, Setups
from contractcheck.project.siblings import find_module
from contractcheck.report import Report

if TYPE_CHECKING:
    from contractcheck.repair.fixpoint import Fixed

_CODE = re.compile(r"(?:\A|[\r\n])[^\S\r\n]*+[^\s#]")


@dataclass(frozen=True)
class JobOptions:
    task: str | None = None
    fix: bool = False
    diff: bool = False
    unsafe_fixes: bool = False
    update_baseline: bool = False
    has_model: bool = False
    needs: frozenset[Need] = frozenset()


@dataclass
class JobResult:
    report: Detailed = field(default_factory=Detailed)
    # For standard error.
    messages: list[str] = field(default_factory=list)
    # For standard output: a diff, or the fixed program.
    output: bytes | str = ""
    # The settings that would have let the program's own header or ignore comments count.
    disabled: set[str] = field(default_factory=set)
    # Whether the program is empty, or all comments.
    is_blank: bool = False
    comparison: Comparison | None = None
    in_helpers: tuple[HelperFinding, ...] = ()
    # If a model has yet to see it: the candidate as it stands after any fixes, and its assessments.
    ungraded: Candidate | None = None
    assessments: list[Assessment] = field(default_factory=list)

    def __getstate__(self) -> dict[str, object]:
        """An assessment is too large to send from a worker, so the process that grades makes it again."""
        return vars(self) | {"assessments": []}


@dataclass(frozen=True)
class Job:
    options: JobOptions
    setups: Setups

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
            setup = self.setups.for_candidate(candidate, self.options.task)
        except InputError as error:
            return partial(failure, candidate, str(error))

        def graded() -> JobResult:
            static = result.assessments or self._waived(candidate, setup, _assessed(candidate, setup), JobResult())
            steps = list(map(replace(setup.checker.options, model=model).graded, static))
            return replace(result, report=self._report(candidate, setup, steps), ungraded=None, assessments=[])

        return partial(_guarded, candidate, graded)

    def _check(self, candidate: Candidate) -> JobResult:
        setup = self.setups.for_candidate(candidate, self.options.task)
        result = JobResult(disabled={"allow-headers"} if setup.ignores_header else set())
        result.is_blank = not _CODE.search(candidate.code if isinstance(candidate.code, str) else candidate.code[-1])
        assess = self._notebook if candidate.is_notebook else self._program
        candidate, steps, fixes = assess(candidate, setup, result)
        steps = self._waived(candidate, setup, steps, result)
        result.report = replace(self._report(candidate, setup, steps), fixes=fixes)
        result.in_helpers = steps[0].in_helpers
        if self.options.has_model and _has_work_for_model(setup.checker.options, steps):
            result.ungraded, result.assessments = candidate, steps
        return result

    def _program(
        self, candidate: Candidate, setup: Setup, result: JobResult
    ) -> tuple[Candidate, list[Assessment], tuple[Suggestion, ...]]:
        assessor, last = _assessor(candidate, setup)
        assessment = assessor.assess(last)
        if self.options.fix or self.options.diff:
            from contractcheck.repair.fixpoint import fix_step

            fixed, rechecked = fix_step(assessor, assessment, unsafe=self.options.unsafe_fixes)
            candidate = self._applied(fixed, candidate, result)
            assessment = assessment if self.options.diff else rechecked
        if "fixes" not in self.options.needs:
            return candidate, [assessment], ()
        from contractcheck.repair.suggestions import suggestions

        return candidate, [assessment], tuple(suggestions(assessor, assessment))

    def _notebook(
        self, candidate: Candidate, setup: Setup, result: JobResult
    ) -> tuple[Candidate, list[Assessment], tuple[Suggestion, ...]]:
        if self.options.fix or self.options.diff:
            from contractcheck.project.notebook.checking import fix_notebook

            fixed = fix_notebook(str(candidate.code), setup.checker.options, setup.task, self.options.unsafe_fixes)
            candidate = self._applied(fixed, candidate, result)
        return candidate, _assessed(candidate, setup), ()

    def _applied(self, fixed: "Fixed", candidate: Candidate, result: JobResult) -> Candidate:
        """Apply or show the fixes. Returns the program as it now stands, which is what the gate judges."""
        from contractcheck.project.fixing import diff_of, write_back

        name, path = candidate.place, Path(candidate.path) if candidate.path else None
        if self.options.diff:
            result.output = diff_of(path, str(candidate.code), fixed.code)
        elif path:
            write_back(path, fixed.code)
        else:
            declared = encoding_of(fixed.code.encode(errors="backslashreplace"), is_python=True)
            result.output = fixed.code.encode(declared, errors="backslashreplace")
        done = "would fix" if self.options.diff else "fixed"
        for each in fixed.applied:
            safety = "safe" if each.safe else "unsafe"
            result.messages.append(f"{name}:{each.line}: {done} ({safety}): {each.description}")
        if fixed.withheld:
            more = counted(len(fixed.withheld), "more finding")
            result.messages.append(f"{name}: {more} can be fixed with --unsafe-fixes")
        return candidate if self.options.diff else replace(candidate, code=fixed.code)

    def _waived(
        self, candidate: Candidate, setup: Setup, steps: list[Assessment], result: JobResult
    ) -> list[Assessment]:
        """The assessments less what the baseline accepts, with remarks on the ignore comments."""
        options = setup.checker.options
        for waivers in (step.waivers for step in steps if step.waivers.comments):
            if waivers.allow_comments:
                remarks = waivers.remarks({rule.id for rule in options.rules_with(None)}, setup.rules_off)
                result.messages += [f"{candidate.place}: {remark}" for remark in remarks]
            else:
                result.disabled.add("allow-ignore-comments")
        if setup.baseline is None:
            return steps
        result.comparison = Comparison(setup.baseline, candidate, setup.rules_off, self.options.update_baseline)
        for step in steps:
            step.waivers.accept(result.comparison.accepted_in(step, options.rules))
        return [options.judged_again(step) if step.waivers else step for step in steps]

    def _report(self, candidate: Candidate, setup: Setup, steps: list[Assessment]) -> Detailed:
        report, facts, needs = own_part(steps[0]), steps[0].facts, self.options.needs
        if candidate.is_notebook:
            from contractcheck.project.notebook.cells import code_cells
            from contractcheck.project.notebook.reports import joined
            from contractcheck.project.notebook.view import as_cells

            report = joined(code_cells(str(candidate.code)), [step.report for step in steps])
            if "cells" in needs:
                # The page draws the cells as one program.
                report, python = as_cells(report)
                facts = Assessor(setup.checker.options, setup.task, in_steps=False).assess(python).facts
        graph = diagram_of(facts) if "graph" in needs and not facts.refusal else None
        plan = replace(steps[0], facts=facts).plan if "plan" in needs and not facts.refusal else None
        place = {"id": candidate.id, "path": candidate.path, "record_line": candidate.record_line}
        return Detailed.of(report, task=setup.task, graph=graph, plan=plan, **place)


def _assessed(candidate: Candidate, setup: Setup) -> list[Assessment]:
    if candidate.is_notebook:
        from contractcheck.project.notebook.cells import code_cells
        from contractcheck.project.notebook.checking import assess_cells

        return list(assess_cells(code_cells(str(candidate.code)), setup.checker.options, setup.task))
    assessor, last = _assessor(candidate, setup)
    return [assessor.assess(last)]


def _assessor(candidate: Candidate, setup: Setup) -> tuple[Assessor, str]:
    options = setup.checker.options
    if candidate.path and not candidate.record_line:
        options = replace(options, find_module=partial(find_module, candidate.path))
    return Assessor.before_last_step(options, candidate.code, setup.task, candidate.observations)


def _has_work_for_model(options: Options, steps: list[Assessment]) -> bool:
    return all(step.report.verdict != "fail" for step in steps) and any(map(options.has_work_for_model, steps))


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
    except Exception as error:  # A bug, ours or a rule's, must fail the check, and must not end the batch.
        where = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
        return failure(candidate, f"internal error{where}: {type(error).__name__}: {error}")

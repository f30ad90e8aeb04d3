"""The way through: a step is parsed and analysed once, and all that follows takes its `Assessment`."""

import copy
import gc
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

from contractcheck.dataflow.interpreter import Interpretation, Interpreter, ModuleFinder
from contractcheck.errors import InputError
from contractcheck.grading.evidence import EvidenceTool
from contractcheck.grading.task_rubrics import TaskRubrics, without_rubric
from contractcheck.grounding.history import History, failure_in
from contractcheck.hosts.host import Host
from contractcheck.lazy import lazy
from contractcheck.learning.learner import Learner
from contractcheck.learning.second_opinion import SecondOpinion, with_warnings
from contractcheck.linter.engine import Assessment, run_rules
from contractcheck.linter.strictness import closed, reopened
from contractcheck.linter.waivers import Waivers
from contractcheck.models.model import AsyncModel, Model, Usage
from contractcheck.models.resolve import as_model
from contractcheck.program.parsing import parse
from contractcheck.program.source import Source
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rubric.language import Rubric, applied, is_plain
from contractcheck.rule import Facts, Rule

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

Code = str | Sequence[str]
Observations = Sequence[str | None]
# An agent may have several steps checked before one of them runs.
MAX_PENDING_STEPS = 8


@dataclass(frozen=True)
class Options:
    """What programs are checked against, and by whom."""

    registry: Registry
    host: Host
    rules: tuple[Rule, ...]
    rubrics: TaskRubrics
    model: Model | AsyncModel | None
    evidence_tools: tuple[EvidenceTool, ...]
    allow_ignore_comments: bool
    # For a program in a file: the files beside it.
    find_module: ModuleFinder | None = None
    # The ids of the items that a guard enforces while the program runs, so that they need not be strict.
    guarded: frozenset[str] = frozenset()

    def on_loop(self, loop: "AbstractEventLoop") -> "Options":
        """With an async model bound to this event loop."""
        return replace(self, model=as_model(self.model, loop)) if self.model else self

    def rules_with(self, rubric: Rubric | None) -> tuple[Rule, ...]:
        """The rules, the policies' items, and those of the given rubrics or else of `rubric`."""
        if rubric is None or self.rubrics.given:
            return self._rules_in_force
        return self._applied([*self.rubrics.policies, rubric])

    @lazy
    def _rules_in_force(self) -> tuple[Rule, ...]:
        return self._applied([*self.rubrics.policies, *self.rubrics.given])

    def _applied(self, rubrics: Sequence[Rubric]) -> tuple[Rule, ...]:
        rules = applied(rubrics, self.rules)
        return tuple(replace(rule, strict=False) if rule.id in self.guarded else rule for rule in rules)

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def judged(self, facts: Facts, learned: Facts | None, waivers: Waivers, rubric: Rubric | None = None) -> Assessment:
        """`learned` is the same step as it would be if the learned shapes were true."""
        rules = self.rules_with(rubric)
        first = run_rules(facts, rules, waivers, has_rubric=len(rules) > len(self.rules))
        if learned is None:
            return first
        second = run_rules(learned, self.rules, waivers)
        return replace(first, report=with_warnings(first.report, second.report, learned), learned_facts=learned)

    def judged_again(self, assessment: Assessment, rubric: Rubric | None = None) -> Assessment:
        """With another rubric, or after its waivers have accepted findings."""
        return self.judged(assessment.facts, assessment.learned_facts, assessment.waivers, rubric)

    def has_work_for_model(self, static: Assessment) -> bool:
        """No model is paid to read a program that the analysis has already refused."""
        verdict = self._for_grader(static).report.verdict
        return verdict == "undecided" or (verdict == "pass" and bool(static.facts.task) and not self.rubrics.given)

    def graded(self, assessment: Assessment) -> Assessment:
        """With the model's rubric for the task, and its verdicts on what is left undecided."""
        if self.model is None or not self.has_work_for_model(assessment):
            return assessment
        model, task = as_model(self.model), assessment.facts.task
        if task and not self.rubrics.given:
            written = self.rubrics.for_task(task, model)
            if written.value is None:
                return replace(assessment, report=without_rubric(assessment.report, str(written.error)))
            assessment = self.judged_again(assessment, written.value)
        if self._for_grader(assessment).report.verdict == "fail":
            return assessment
        return replace(assessment, report=self.grade(assessment, model)[0])

    def grade(self, assessment: Assessment, model: Model) -> tuple[Report, Usage]:
        from contractcheck.grading.grader import grade

        report, usage = grade(self._for_grader(assessment), model, self.evidence_tools)
        return closed(report, assessment.report), usage

    def _for_grader(self, assessment: Assessment) -> Assessment:
        """A strict item in plain language stands as failed until a grader passes it."""
        ids = {rule.id for rule in self._rules_in_force if rule.strict and is_plain(rule)}
        return replace(assessment, report=reopened(assessment.report, ids)) if ids else assessment


class Assessor:
    """Assesses one program, or the steps of one REPL, by analysis alone."""

    def __init__(self, options: Options, task: str | None, *, in_steps: bool, verbatim: bool = False) -> None:
        self.options, self._task, self._verbatim = options, task or options.rubrics.task, verbatim
        self._interpreter = Interpreter(options.registry, options.host, in_steps, options.find_module)
        self._history, self._step_number = History(), 1
        self._learner, self._second_opinion = Learner(options.registry), SecondOpinion(in_steps)
        self._pending: dict[str, Interpretation] = {}

    @classmethod
    def before_last_step(
        cls, options: Options, code: Code, task: str | None, observations: Observations = ()
    ) -> tuple["Assessor", str]:
        """An assessor that has recorded all of `code` but its last step, and that step."""
        if isinstance(code, str):
            return cls(options, task, in_steps=False), code
        if not isinstance(code, Sequence) or not code or not all(isinstance(step, str) for step in code):
            raise InputError("`code` must be text, or a list of one or more steps")
        assessor = cls(options, task, in_steps=True)
        for number, step in enumerate(code[:-1]):
            assessor.record(step, observations[number] if number < len(observations) else None)
        return assessor, code[-1]

    def assess(self, step: str, rubric: Rubric | None = None) -> Assessment:
        options = self.options
        with collector_paused():
            analysis = self._interpreted(step).analysis
            facts = Facts(analysis, options.registry, options.host, self._task, self._history, self._interpreter.watch)
            learned = self._second_opinion.facts(facts, self._learner.registry)
            return options.judged(facts, learned, Waivers(analysis.source, options.allow_ignore_comments), rubric)

    def record(self, step: str, output: str | None = None) -> None:
        run, failure = self._interpreted(step), failure_in(output)
        self._interpreter.commit(run, has_raised=failure is not None)
        self._history = self._history.after(step, output, failure, run.analysis)
        self._second_opinion.record(run.analysis, has_raised=failure is not None)
        self._step_number += 1
        self._pending.clear()

    def learn(self, tool: str, result: object) -> None:
        self._learner.add(tool, result)

    def begin(self, task: str | None) -> None:
        self._history = self._history.after_task(self._task)
        self._task = task or self.options.rubrics.task

    def restart(self) -> None:
        self._interpreter.restart()
        self._second_opinion.restart()
        self._history = replace(self._history, own_names=frozenset())
        self._pending.clear()

    def __copy__(self) -> "Assessor":
        """Its steps are its own from here on; what is learned from results is shared."""
        other = object.__new__(Assessor)
        parts = {name: copy.copy(getattr(self, name)) for name in ("_interpreter", "_second_opinion")}
        vars(other).update(vars(self), **parts, _pending={})
        return other

    def _interpreted(self, step: str) -> Interpretation:
        if step not in self._pending:
            if len(self._pending) == MAX_PENDING_STEPS:
                del self._pending[next(iter(self._pending))]
            self._pending[step] = self._interpreter.run(parse(Source(step, self._step_number), self._verbatim))
        return self._pending[step]


class collector_paused:
    """Nearly all that a check builds lives until its end, so looking for cycles meanwhile only rereads it."""

    def __enter__(self) -> None:
        self._was_on = gc.isenabled()
        if self._was_on:  # Only the thread that turns it off turns it on, so it is never left off.
            gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_on:
            gc.enable()

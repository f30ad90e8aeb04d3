"""The entry points: a checker for whole programs, and sessions for programs that come in steps."""

import copy
import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.errors import InputError, ModelError
from contractcheck.grading.evidence import EvidenceTool, check_evidence_tools
from contractcheck.grading.grader import grade
from contractcheck.grading.rubric_writer import derived_rubric
from contractcheck.grading.task_rubrics import TaskRubrics, without_rubric
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History, failure_in
from contractcheck.hosts.host import HostLike, load_host
from contractcheck.learning.learner import Learner
from contractcheck.learning.second_opinion import SecondOpinion
from contractcheck.linter.engine import Assessment, assess
from contractcheck.linter.rules import joined, load_rules
from contractcheck.linter.selection import Selection, selected
from contractcheck.linter.waivers import Waivers
from contractcheck.models.model import AsyncModel, Model
from contractcheck.models.resolve import as_model, named_model
from contractcheck.registry.registry import Registry
from contractcheck.report import Finding, Report, Severity
from contractcheck.rubric.graph import call_graph
from contractcheck.rubric.language import Rubric, RubricLike, load_rubric
from contractcheck.rule import Facts, Rule

if TYPE_CHECKING:
    import asyncio

    from networkx import MultiDiGraph

Code = str | Sequence[str]
Observations = Sequence[str | None]
ModelLike = str | Model | AsyncModel
# Sees each program's first static report, and gives the findings that are not to count.
Review = Callable[[Report, Waivers], Iterable[Finding]]


class Checker:
    """Checks programs against one registry. It never runs them, and sends nothing anywhere unless given a `model`.

    `select`, `ignore` and the keys of `severity` are rule ids, categories or `all`; the most specific one wins.
    Threads may share a checker. It can be pickled if its model, evidence tools and extra rules can.
    """

    def __init__(
        self,
        registry: Registry,
        *,
        host: HostLike = None,
        rubric: RubricLike = None,
        model: ModelLike | None = None,
        evidence_tools: Sequence[EvidenceTool] = (),
        extra_rules: Iterable[Rule] = (),
        select: Collection[str] | None = None,
        ignore: Collection[str] = (),
        severity: Mapping[str, Severity] | None = None,
        allow_ignore_comments: bool = False,
    ) -> None:
        if not isinstance(registry, Registry):
            raise InputError("Checker: expected a registry from `load_registry`")
        check_evidence_tools(evidence_tools)
        self.registry = registry
        self._host = load_host(host)
        self._rubrics = TaskRubrics(registry, load_rubric(rubric, registry) if rubric is not None else None)
        self._given_model = named_model(model) if isinstance(model, str) else model
        self._model = as_model(self._given_model) if self._given_model else None
        self._evidence_tools = tuple(evidence_tools)
        rules = joined(load_rules(), extra_rules, "extra_rules")
        selection = Selection(select, ignore=ignore, severity=severity or {})
        selection.validate(rules)
        if rubric is None and not any(selection.turns_on(rule, was_on=True) for rule in rules):
            raise InputError("no rule is selected and there is no rubric, so nothing would be checked")
        self._rules = tuple(selected(rules, selection))
        self._allow_ignore_comments = allow_ignore_comments
        self._review: Review | None = None

    def check(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> Report:
        """`code` is a program, or a REPL's steps, of which all but the last have run and printed `observations`."""
        session, last = self._replay(code, task, observations)
        return session.check(last)

    async def acheck(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> Report:
        """As `check`, without blocking the event loop. An async model runs on that loop."""
        from contractcheck.models.bridges import off_loop

        return await off_loop(lambda loop: self._on_loop(loop).check(code, task, observations=observations))

    def graph(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> "MultiDiGraph[str]":
        """The graph of tool calls. Raises `InputError` for a program that does not parse."""
        session, last = self._replay(code, task, observations)
        facts = session._facts(last)
        if facts.refusal:
            raise InputError(f"line {facts.refusal.site.span.line}: {facts.refusal.message}")
        return call_graph(facts)

    def rubric(self, task: str | None = None) -> dict[str, Any]:
        """The rubric in use, as data to save: the one given, else the model's for the task, else the contract items."""
        if self._model and not task and not self._rubrics.given:
            raise InputError("a model needs a task to write a rubric for")
        answer = self._rubrics.for_task(task, self._model)
        if answer.value is None:
            raise ModelError(answer.error)
        in_use = {rule.id for rule in self._rules}
        rules = [rule for rule in load_rules() if rule.id in in_use]
        return copy.deepcopy(dict(answer.value.data)) or derived_rubric(rules, task)

    def session(self, task: str | None = None) -> "Session":
        """For an agent's loop: a step is read as its host will run it, and its ignore comments never count."""
        return Session(self._without_ignore_comments(), task, verbatim=True)

    @property
    def _rule_ids(self) -> set[str]:
        return {rule.id for rule in (*self._rules, *(self._rubrics.given or Rubric()).rules)}

    def _has_work_for_model(self, static: Report, task: str | None) -> bool:
        """No model is paid to read a program that the analysis has already refused."""
        needs_rubric = bool(task) and not self._rubrics.given
        return static.verdict == "undecided" or (static.verdict == "pass" and needs_rubric)

    def _with_model(self, model: Model) -> "Checker":
        return self._twin(_model=model, _given_model=model)

    def _without_ignore_comments(self) -> "Checker":
        return self._twin(_allow_ignore_comments=False)

    def _reviewed_by(self, review: Review) -> "Checker":
        return self._twin(_review=review)

    def _on_loop(self, loop: "asyncio.AbstractEventLoop") -> "Checker":
        return self._twin(_model=as_model(self._given_model, loop) if self._given_model else None)

    def _twin(self, **changes: object) -> "Checker":
        twin = copy.copy(self)
        vars(twin).update(changes)
        return twin

    def _replay(self, code: Code, task: str | None, observations: Observations) -> tuple["Session", str]:
        if isinstance(code, str):
            return Session(self, task, in_steps=False), code
        if not isinstance(code, Sequence) or not code or not all(isinstance(step, str) for step in code):
            raise InputError("`code` must be text, or a list of one or more steps")
        session = Session(self, task)
        for number, step in enumerate(code[:-1]):
            session.record(step, observations[number] if number < len(observations) else None)
        return session, code[-1]


class Session:
    """The steps of one REPL: `check` each before it runs, and `record` it once it has."""

    def __init__(self, checker: Checker, task: str | None, in_steps: bool = True, verbatim: bool = False) -> None:
        self._checker, self._task = checker, task or checker._rubrics.task
        self._interpreter = Interpreter(checker.registry, checker._host, is_session=in_steps, verbatim=verbatim)
        self._history = History()
        self._learner, self._second_opinion = Learner(checker.registry), SecondOpinion(in_steps)

    def check(self, step: str) -> Report:
        """Checking leaves the session as it was, so a rejected step defines nothing."""
        checker, assessment = self._checker, self._assess(step)
        facts, waivers = assessment.facts, assessment.waivers
        if checker._review and (accepted := list(checker._review(assessment.report, waivers))):
            waivers.accept(accepted)
            assessment = self._judge(facts, None, waivers)
        model = checker._model
        if model is None or not checker._has_work_for_model(assessment.report, self._task):
            return assessment.report
        if self._task and not checker._rubrics.given:
            written = checker._rubrics.for_task(self._task, model)
            if written.value is None:
                return without_rubric(assessment.report, str(written.error))
            assessment = self._judge(facts, written.value, waivers)
        is_blocked = assessment.report.verdict == "fail"
        return assessment.report if is_blocked else grade(assessment, model, checker._evidence_tools)[0]

    def record(self, step: str, output: str | None = None) -> None:
        """`output` is what the step printed, with the exception if it raised; None if that is not known."""
        failure = failure_in(output)
        self._history.add(step, output, failure, self._interpreter.commit(step, has_raised=failure is not None))
        self._second_opinion.record(step, output)

    def learn(self, tool: str, result: object) -> None:
        """Take the shape of what a tool returned into account in later steps. Learned shapes give only warnings."""
        self._learner.add(tool, result)

    def begin(self, task: str | None) -> None:
        """Go on to another task in the same REPL. Variables stay, and values may still be taken from earlier tasks."""
        if self._task:
            self._history.observed.add(self._task)
        self._history.completed.clear()  # The new task may ask for the same write again.
        self._history.steps.clear()
        self._task = task or self._checker._rubrics.task

    def _assess(self, step: str, rubric: Rubric | None = None) -> Assessment:
        with _collector_paused():
            facts = self._facts(step)
            return self._judge(facts, rubric, Waivers(facts.analysis.source, self._checker._allow_ignore_comments))

    def _judge(self, facts: Facts, rubric: Rubric | None, waivers: Waivers) -> Assessment:
        rules = self._checker._rules
        first = assess(facts, rules, rubric or self._checker._rubrics.given or Rubric(), waivers)
        return self._second_opinion.amended(
            first, self._learner.registry, lambda other: assess(other, rules, Rubric(), waivers)
        )

    def _facts(self, step: str) -> Facts:
        checker = self._checker
        evidence = Evidence(checker.registry, self._task, self._history.observed)
        return Facts(self._interpreter.analyse(step), checker.registry, checker._host, evidence, self._history)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Nearly all that a check builds lives until its end, so looking for cycles meanwhile only rereads it."""
    if was_on := gc.isenabled():  # Only the thread that turns it off turns it on, so it is never left off.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

"""The entry points: a checker for whole programs, and sessions for programs that come in steps."""

import copy
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from contractcheck.dataflow.analysis import Interpreter
from contractcheck.errors import InputError, ModelError
from contractcheck.grading.evidence import EvidenceTool, check_evidence_tools
from contractcheck.grading.grader import grade
from contractcheck.grading.rubric_writer import derived_rubric
from contractcheck.grading.task_rubrics import TaskRubrics, without_rubric
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History, failure_in
from contractcheck.hosts.host import HostLike, load_host
from contractcheck.models.model import AsyncModel, Model
from contractcheck.models.resolve import as_model, named_model
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rubric.engine import Assessment, assess
from contractcheck.rubric.graph import call_graph
from contractcheck.rubric.language import Rubric, RubricLike, load_rubric
from contractcheck.rubric.rules import load_rules
from contractcheck.rule import Facts, Rule

if TYPE_CHECKING:
    import asyncio

    from networkx import MultiDiGraph

Code = str | Sequence[str]
Observations = Sequence[str | None]
ModelLike = str | Model | AsyncModel


class Checker:
    """Checks programs against one registry. It never runs them, and sends nothing anywhere unless given a `model`."""

    def __init__(
        self,
        registry: Registry,
        *,
        host: HostLike = None,
        rubric: RubricLike = None,
        model: ModelLike | None = None,
        evidence_tools: Sequence[EvidenceTool] = (),
        extra_rules: Iterable[Rule] = (),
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
        self._rules = (*load_rules(), *extra_rules)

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
        return copy.deepcopy(dict(answer.value.data)) or derived_rubric(load_rules(), task)

    def session(self, task: str | None = None) -> "Session":
        return Session(self, task)

    def _on_loop(self, loop: "asyncio.AbstractEventLoop") -> "Checker":
        twin = copy.copy(self)
        twin._model = as_model(self._given_model, loop) if self._given_model else None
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

    def __init__(self, checker: Checker, task: str | None, in_steps: bool = True) -> None:
        self._checker, self._task = checker, task or checker._rubrics.task
        self._interpreter = Interpreter(checker.registry, checker._host, is_session=in_steps)
        self._history = History()

    def check(self, step: str) -> Report:
        """Checking leaves the session as it was, so a rejected step defines nothing."""
        checker, assessment = self._checker, self._assess(step)
        if checker._model is None or assessment.report.verdict == "fail":
            return assessment.report
        model = checker._model
        if self._task and not checker._rubrics.given:
            written = checker._rubrics.for_task(self._task, model)
            if written.value is None:
                return without_rubric(assessment.report, str(written.error))
            assessment = assess(assessment.facts, checker._rules, written.value)
        is_blocked = assessment.report.verdict == "fail"
        return assessment.report if is_blocked else grade(assessment, model, checker._evidence_tools)[0]

    def record(self, step: str, output: str | None = None) -> None:
        """`output` is what the step printed, with the exception if it raised; None if that is not known."""
        failure = failure_in(output)
        self._history.add(step, output, failure, self._interpreter.commit(step, has_raised=failure is not None))

    def _assess(self, step: str, rubric: Rubric | None = None) -> Assessment:
        return assess(self._facts(step), self._checker._rules, rubric or self._checker._rubrics.given or Rubric())

    def _facts(self, step: str) -> Facts:
        checker = self._checker
        evidence = Evidence(checker.registry, self._task, self._history.observed)
        return Facts(self._interpreter.analyse(step), checker.registry, checker._host, evidence, self._history)

"""The entry points: a checker for whole programs, and sessions for programs that come in steps."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from contractcheck.dataflow.analysis import Interpreter
from contractcheck.errors import InputError
from contractcheck.grading.grader import grade
from contractcheck.grounding.evidence import Evidence
from contractcheck.grounding.history import History, failure_in
from contractcheck.hosts.host import HostLike, load_host
from contractcheck.models.anthropic_model import as_model
from contractcheck.models.model import Model
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rubric.engine import Assessment, assess
from contractcheck.rubric.graph import call_graph
from contractcheck.rubric.markdown import RubricLike, load_rubric
from contractcheck.rubric.rules import load_rules
from contractcheck.rule import Facts, Rule

if TYPE_CHECKING:
    from networkx import MultiDiGraph

Code = str | Sequence[str]


class Checker:
    """Checks programs against one registry. It never runs them, and sends nothing anywhere unless given a `model`."""

    def __init__(
        self,
        registry: Registry,
        *,
        host: HostLike = None,
        rubric: RubricLike = None,
        model: str | Model | None = None,
        extra_rules: Iterable[Rule] = (),
    ) -> None:
        if not isinstance(registry, Registry):
            raise InputError("Checker: expected a registry from `load_registry`")
        self.registry = registry
        self._host = load_host(host)
        self._user_items = load_rubric(rubric)
        self._model = as_model(model) if model else None
        self._rules = (*load_rules(), *extra_rules)

    def check(self, code: Code, task: str | None = None, *, observations: Sequence[str | None] = ()) -> Report:
        """`code` is a program, or a REPL's steps, of which all but the last have run and printed `observations`."""
        session, last = self._replay(code, task, observations)
        return session.check(last)

    def graph(
        self, code: Code, task: str | None = None, *, observations: Sequence[str | None] = ()
    ) -> "MultiDiGraph[str]":
        """The graph of tool calls. Raises `InputError` for a program that does not parse."""
        session, last = self._replay(code, task, observations)
        facts = session._facts(last)
        if facts.refusal:
            raise InputError(f"line {facts.refusal.site.span.line}: {facts.refusal.message}")
        return call_graph(facts)

    def session(self, task: str | None = None) -> "Session":
        return Session(self, task)

    def _replay(self, code: Code, task: str | None, observations: Sequence[str | None]) -> tuple["Session", str]:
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
        self._checker, self._task = checker, task
        self._interpreter = Interpreter(checker.registry, checker._host, is_session=in_steps)
        self._history = History()

    def check(self, step: str) -> Report:
        """Checking leaves the session as it was, so a rejected step defines nothing."""
        assessment, model = self._assess(step), self._checker._model
        return grade(assessment, model)[0] if model and assessment.report.verdict != "fail" else assessment.report

    def record(self, step: str, output: str | None = None) -> None:
        """`output` is what the step printed, with the exception if it raised; None if that is not known."""
        failure = failure_in(output)
        self._history.add(step, output, failure, self._interpreter.commit(step, has_raised=failure is not None))

    def _assess(self, step: str) -> Assessment:
        return assess(self._facts(step), self._checker._rules, self._checker._user_items)

    def _facts(self, step: str) -> Facts:
        checker = self._checker
        evidence = Evidence(checker.registry, self._task, self._history.observed)
        return Facts(self._interpreter.analyse(step), checker.registry, checker._host, evidence, self._history)

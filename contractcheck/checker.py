"""The entry points: a checker for whole programs, and sessions for programs that come in steps."""

import copy
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from contractcheck.assessor import Assessor, Code, Observations, Options, collector_paused
from contractcheck.errors import InputError, ModelError
from contractcheck.grading.evidence import EvidenceTool, check_evidence_tools
from contractcheck.grading.task_rubrics import TaskRubrics
from contractcheck.hosts.host import HostLike, load_host
from contractcheck.linter.engine import Assessment
from contractcheck.linter.rules import joined, load_rules
from contractcheck.linter.selection import Selection, selected
from contractcheck.models.model import AsyncModel, Model
from contractcheck.models.resolve import as_model, named_model
from contractcheck.output.vertices import exported
from contractcheck.registry.registry import Registry
from contractcheck.report import Report, Severity
from contractcheck.rubric.language import RubricLike, load_rubrics
from contractcheck.rule import Rule

if TYPE_CHECKING:
    from networkx import MultiDiGraph

ModelLike = str | Model | AsyncModel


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
        conventions = load_host(host)
        rubrics = TaskRubrics(registry, load_rubrics(rubric, registry))
        model = named_model(model) if isinstance(model, str) else model
        if model:
            as_model(model)  # Refuses what is no model.
        rules = joined(load_rules(), extra_rules, "extra_rules")
        selection = Selection(select, ignore=ignore, severity=severity or {})
        selection.validate(rules)
        if rubric is None and not any(selection.turns_on(rule, was_on=True) for rule in rules):
            raise InputError("no rule is selected and there is no rubric, so nothing would be checked")
        rules = tuple(selected(rules, selection))
        self.registry = registry
        self.options = Options(
            registry, conventions, rules, rubrics, model, tuple(evidence_tools), allow_ignore_comments
        )

    def assess(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> Assessment:
        """`code` is a program, or a REPL's steps, of which all but the last have run and printed `observations`."""
        return self.options.graded(self._assess_statically(code, task, observations))

    def check(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> Report:
        """The report of `assess`."""
        # Once the assessment is dropped, the collector has little left to read. A model's answer takes too long.
        with nullcontext() if self.options.model else collector_paused():
            return self.assess(code, task, observations=observations).report

    async def acheck(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> Report:
        """As `check`, without blocking the event loop. An async model runs on that loop."""
        from contractcheck.models.bridges import off_loop

        def checked(loop: Any) -> Report:
            return self.options.on_loop(loop).graded(self._assess_statically(code, task, observations)).report

        return await off_loop(checked)

    def graph(self, code: Code, task: str | None = None, *, observations: Observations = ()) -> "MultiDiGraph[str]":
        """The graph of tool calls. Raises `InputError` for a program that does not parse."""
        facts = self._assess_statically(code, task, observations).facts
        if facts.refusal:
            raise InputError(f"line {facts.refusal.site.span.line}: {facts.refusal.message}")
        return exported(facts)

    def rubric(self, task: str | None = None) -> dict[str, Any]:
        """The task's rubric, as data to save: as given, else the model's, else the contract items. It has no policy."""
        from contractcheck.grading.rubric_writer import derived_rubric

        rubrics, model = self.options.rubrics, self.options.model
        if model and not task and not rubrics.given:
            raise InputError("a model needs a task to write a rubric for")
        answer = rubrics.for_task(task, as_model(model) if model else None)
        if answer.value is None:
            raise ModelError(answer.error)
        in_use = {rule.id for rule in self.options.rules}
        rules = [rule for rule in load_rules() if rule.id in in_use]
        return copy.deepcopy(dict(answer.value.data)) or derived_rubric(rules, task)

    def session(self, task: str | None = None) -> "Session":
        """For an agent's loop: a step is read as its host will run it, and its ignore comments never count."""
        options = replace(self.options, allow_ignore_comments=False)
        return Session(Assessor(options, task, in_steps=True, verbatim=True))

    def _assess_statically(self, code: Code, task: str | None, observations: Observations) -> Assessment:
        assessor, last = Assessor.before_last_step(self.options, code, task, observations)
        return assessor.assess(last)


class Session:
    """The steps of one REPL: `check` each before it runs, and `record` it once it has."""

    def __init__(self, assessor: Assessor) -> None:
        self._assessor = assessor

    def assess(self, step: str) -> Assessment:
        """This leaves the session as it was, so a rejected step defines nothing."""
        return self._assessor.options.graded(self._assessor.assess(step))

    def check(self, step: str) -> Report:
        """The report of `assess`."""
        return self.assess(step).report

    def record(self, step: str, output: str | None = None) -> None:
        """`output` is what the step printed, with the exception if it raised; None if that is not known."""
        self._assessor.record(step, output)

    def learn(self, tool: str, result: object) -> None:
        """Take the shape of what a tool returned into account in later steps. Learned shapes give only warnings."""
        self._assessor.learn(tool, result)

    def begin(self, task: str | None) -> None:
        """Go on to another task in the same REPL. Variables stay, and values may still be taken from earlier tasks."""
        self._assessor.begin(task)

    def restart(self) -> None:
        """The REPL has lost its variables. The calls that it made, and what it printed, still count."""
        self._assessor.restart()

    def leave_to_guard(self, items: frozenset[str]) -> None:
        """These items are enforced while a step runs, so they need not be strict before it."""
        if items != self._assessor.options.guarded:
            self._assessor.options = replace(self._assessor.options, guarded=items)

    def __copy__(self) -> "Session":
        return Session(copy.copy(self._assessor))

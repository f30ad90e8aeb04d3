"""What a task is checked against: the policies, and the rubrics given or one that a model writes once for that task."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from contractcheck.grading.replies import Answer
from contractcheck.models.model import Model, Usage
from contractcheck.registry.registry import Registry
from contractcheck.report import Item, Report
from contractcheck.rubric.language import Rubric, applied, compile_rubric, merged

MOST_TASKS_KEPT = 1024

# Compiled checks are closures, so rubrics travel between processes as data.
_State = tuple[Registry, Any, dict[str, Any]]


class TaskRubrics:
    def __init__(self, registry: Registry, rubrics: Sequence[Rubric]) -> None:
        self._registry = registry
        self.policies = [rubric for rubric in rubrics if rubric.is_standing]
        self.given = [rubric for rubric in rubrics if not rubric.is_standing]
        self._written: dict[str, Rubric] = {}
        self._lock = Lock()
        self._writing: WeakValueDictionary[str, Lock] = WeakValueDictionary()

    def __getstate__(self) -> _State:
        written = {task: rubric.data for task, rubric in self._written.copy().items()}
        return self._registry, [rubric.data for rubric in (*self.policies, *self.given)], written

    def __setstate__(self, state: _State) -> None:
        registry, given, written = state
        TaskRubrics.__init__(self, registry, [compile_rubric(data, registry) for data in given])
        self._written = {task: compile_rubric(data, registry) for task, data in written.items()}

    @property
    def task(self) -> str | None:
        """The task that the given rubric was written for."""
        return next((rubric.task for rubric in self.given if rubric.task), None)

    def for_task(self, task: str | None, model: Model | None) -> Answer[Rubric]:
        if self.given or not task or model is None:
            return Answer(Usage(), Rubric(merged(self.given), applied(self.given, ())))
        with self._lock:
            writing = self._writing.setdefault(task, Lock())
        with writing:  # Threads with the same task wait for one rubric, rather than each pay for its own.
            if written := self._written.get(task):
                return Answer(Usage(), written)
            from contractcheck.grading.rubric_writer import write_rubric

            answer = write_rubric(self._registry, task, model)
            if answer.value:
                self._keep(task, answer.value)
            return answer

    def _keep(self, task: str, rubric: Rubric) -> None:
        with self._lock:
            if len(self._written) >= MOST_TASKS_KEPT:
                del self._written[next(iter(self._written))]
            self._written[task] = rubric


def without_rubric(report: Report, error: str) -> Report:
    """The static report, kept from being a pass by an item for the rubric that could not be had."""
    item = Item("task-rubric", "The program does what the task asks.", "routing", "undecided", None, [error])
    return replace(report, items=[*report.items, item], grader_error=f"no rubric was written: {error}")

"""Which rubric a task is checked against: the one that was given, or one that a model writes once for that task."""

from dataclasses import replace

from contractcheck.grading.replies import Answer
from contractcheck.grading.rubric_writer import write_rubric
from contractcheck.models.model import Model, Usage
from contractcheck.registry.registry import Registry
from contractcheck.report import Item, Report
from contractcheck.rubric.language import Rubric

MOST_TASKS_KEPT = 1024


class TaskRubrics:
    def __init__(self, registry: Registry, given: Rubric | None) -> None:
        self._registry, self.given = registry, given
        self._written: dict[str, Rubric] = {}

    @property
    def task(self) -> str | None:
        """The task that the given rubric was written for."""
        return self.given.task if self.given else None

    def for_task(self, task: str | None, model: Model | None) -> Answer[Rubric]:
        if self.given or not task or model is None:
            return Answer(Usage(), self.given or Rubric())
        if written := self._written.get(task):
            return Answer(Usage(), written)
        answer = write_rubric(self._registry, task, model)
        if answer.value:
            if len(self._written) >= MOST_TASKS_KEPT:
                self._written.pop(next(iter(self._written)), None)
            self._written[task] = answer.value
        return answer


def without_rubric(report: Report, error: str) -> Report:
    """The static report, kept from being a pass by an item for the rubric that could not be had."""
    item = Item("task-rubric", "The program does what the task asks.", "routing", "undecided", None, [error])
    return replace(report, items=[*report.items, item], grader_error=f"no rubric was written: {error}")

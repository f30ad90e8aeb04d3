"""Everything that the program's author could have copied a value from."""

from enum import StrEnum
from functools import lru_cache

from contractcheck.english.numbers import numbers_in
from contractcheck.english.text import Text, has_token, is_word_character
from contractcheck.grounding.observed import Observed
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter

# Candidates come many to a task, and steps many to a session.
_task_text = lru_cache(maxsize=64)(Text)


class Ground(StrEnum):
    TASK = "the task"
    OBSERVATION = "an earlier step's output"
    REGISTRY = "the registry"
    # There is no task to look in, or an earlier step's output was not recorded.
    UNSEEN = "text that was not given"
    NOWHERE = "nowhere"


class Evidence:
    def __init__(self, registry: Registry, task: str | None, observed: Observed) -> None:
        self._registry = registry
        self.task = _task_text(task) if task and task.strip() else None
        self._observed = observed

    def source_of(self, value: object, parameter: Parameter | None = None, exactly: bool = False) -> Ground:
        """Where a literal may have been taken from. With `exactly`, a number must be stated and not worked out."""
        if self.task and self.task.supports(value, exactly):
            return Ground.TASK
        if self._observed.supports(value, exactly):
            return Ground.OBSERVATION
        if self._is_declared(value, parameter):
            return Ground.REGISTRY
        return Ground.UNSEEN if self.task is None or self._observed.has_gaps else Ground.NOWHERE

    def was_observed(self, key: str) -> bool:
        """Whether an earlier step printed `key` as the key of a dict."""
        return self._observed.has_key(key)

    def _is_declared(self, value: object, parameter: Parameter | None) -> bool:
        if parameter:
            schema = parameter.schema
            listed = [
                each
                for keyword in ("enum", "examples")
                for values in schema.values_of(keyword)
                if isinstance(values, list)
                for each in values
            ]
            single = [
                each
                for keyword in ("const", "default", "example", "minimum", "maximum")
                for each in schema.values_of(keyword)
            ]
            if value in listed or value in single:
                return True
            if isinstance(value, int | float):
                return abs(value) in numbers_in(schema.description)
        return isinstance(value, str) and has_token(self._registry.text, value.casefold(), is_word_character)

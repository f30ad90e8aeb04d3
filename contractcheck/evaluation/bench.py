"""What a method works with: the task, the models and a way to run a program. Never the expected answer."""

from dataclasses import dataclass, replace
from typing import Any

from contractcheck.errors import ModelError
from contractcheck.evaluation.execution import Execution, Runner
from contractcheck.grading.replies import ask
from contractcheck.models.model import Model, Reply, Request, Usage
from contractcheck.repair.drafts import Brief, read_draft

# Added to the task instead, this would change what the analysis reads there.
_BARE_ANSWER = "The program's answer is compared exactly, so it must stand alone, with no words around it."


class Unreachable(Exception):
    """A model gave no reply at all. Unlike `ModelError`, no method absorbs it: an outage is not a failed task."""


@dataclass(frozen=True)
class Effort:
    """What each method may spend on one trial."""

    max_rounds: int
    patience: int
    # The draft's calls count too.
    max_calls: int | None = None
    candidates: int = 1
    unsafe_fixes: bool = False


@dataclass
class Budget:
    calls_left: float


class Meter:
    """A model that counts what it spends, and is told how answers are compared."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self._model, self.budget, self.usage = model, budget, Usage()

    def complete(self, request: Request) -> Reply:
        if self.budget.calls_left <= 0:
            raise ModelError("the budget of calls is spent")
        try:
            reply = self._model.complete(replace(request, system=f"{request.system} {_BARE_ANSWER}"))
        except ModelError as error:
            raise Unreachable(str(error)) from error
        self.usage += reply.usage
        self.budget.calls_left -= reply.usage.calls
        return reply


@dataclass
class Bench:
    task: str
    runner: Runner
    writer: Meter
    judge: Meter
    effort: Effort
    # The task's saved rubric, and whether a model grades what its checks leave undecided.
    rubric: Any = None
    grades: bool = True
    # Programs that the model was asked for; that it was asked to judge; that were run before the last.
    rounds: int = 0
    escalations: int = 0
    executions: int = 0

    @property
    def brief(self) -> Brief:
        """The words that `refine` uses, so that methods differ only in their feedback."""
        return Brief(self.runner.registry, self.runner.host, self.task)

    @property
    def may_go_on(self) -> bool:
        return self.rounds < self.effort.max_rounds and self.writer.budget.calls_left > 0

    def write(self, request: Request) -> str | None:
        written = ask(self.writer, request, read_draft).value
        return written if isinstance(written, str) else None

    def rewrite(self, request: Request) -> str | None:
        self.rounds += 1
        return self.write(request)

    def execute(self, code: str) -> Execution:
        self.executions += 1
        return self.runner.run(code)

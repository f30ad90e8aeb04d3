"""What a method works with: the task, the models and a way to run a program. Never the expected answer."""

from dataclasses import dataclass, replace

from contractcheck.errors import ModelError
from contractcheck.evaluation.execution import Execution, Runner
from contractcheck.grading.replies import ask
from contractcheck.models.model import Model, Reply, Request, Usage
from contractcheck.models.prompts import sections
from contractcheck.repair.drafts import WRITE_NOW, draft_request, read_draft
from contractcheck.rubric.language import Rubric

# Added to the task instead, this would change what the analysis reads there.
_BARE_ANSWER = "The program's answer is compared exactly, so it must stand alone, with no words around it."


class Unreachable(Exception):
    """A model gave no reply at all. Unlike `ModelError`, no method absorbs it: an outage is not a failed task."""


class Meter:
    """A model that counts what it spends, and is told how answers are compared."""

    def __init__(self, model: Model) -> None:
        self._model, self.usage = model, Usage()

    def complete(self, request: Request) -> Reply:
        try:
            reply = self._model.complete(replace(request, system=f"{request.system} {_BARE_ANSWER}"))
        except ModelError as error:
            raise Unreachable(str(error)) from error
        self.usage += reply.usage
        return reply


@dataclass
class Bench:
    task: str
    runner: Runner
    writer: Meter
    judge: Meter
    max_rounds: int
    patience: int
    # Programs that the model was asked for; that it was asked to judge; that were run before the last.
    rounds: int = 0
    escalations: int = 0
    executions: int = 0

    def write(self, **parts: str | None) -> str | None:
        """A program, asked for in the words that `refine` uses, so that methods differ only in their feedback."""
        request = draft_request(self.runner.registry, self.runner.host, self.task, Rubric(), None, None)
        prompt = f"{sections(task=self.task, **parts)}\n\n{WRITE_NOW}"
        written = ask(self.writer, replace(request, prompt=prompt), read_draft).value
        return written if isinstance(written, str) else None

    def rewrite(self, **parts: str | None) -> str | None:
        self.rounds += 1
        return self.write(**parts)

    def execute(self, code: str) -> Execution:
        self.executions += 1
        return self.runner.run(code)

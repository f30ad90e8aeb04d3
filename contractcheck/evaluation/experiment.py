"""Gives each task to each method, runs what they submit, and records the results in the journal."""

import hashlib
import json
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from time import perf_counter
from typing import Any

from contractcheck import __version__
from contractcheck.evaluation.bench import Bench, Budget, Effort, Meter
from contractcheck.evaluation.execution import Execution, Limits, Runner, is_expected
from contractcheck.evaluation.journal import Attempt, Journal
from contractcheck.evaluation.methods import METHODS
from contractcheck.evaluation.suites import Task, TaskSuite
from contractcheck.files import read_text
from contractcheck.models.model import Model, Usage

BASELINE = "one-pass"


@dataclass(frozen=True)
class Experiment:
    suite: TaskSuite
    model: Model
    grader: Model
    effort: Effort
    limits: Limits
    # By task, as data. With them a model grades only if `grades` says so.
    rubrics: Mapping[str, Any] | None = None
    grades: bool = True

    def settings(self) -> dict[str, Any]:
        """All that an attempt depends on. Methods and trials can be added to a run; these cannot change."""
        tasks = self.suite.tasks
        return {
            "contractcheck": __version__,
            "model": _identity(self.model),
            "grader": _identity(self.grader),
            "max_rounds": self.effort.max_rounds,
            "patience": self.effort.patience,
            # None unless they are used, as in the journals that began before they existed.
            "max_calls": self.effort.max_calls,
            "candidates": self.effort.candidates if self.effort.candidates > 1 else None,
            "unsafe_fixes": self.effort.unsafe_fixes or None,
            "rubrics": self.rubrics and _digest([self.rubrics, self.grades]),
            "limits": asdict(self.limits),
            "tasks": _digest([[each.id, each.text, each.expected, each.family, asdict(each.host)] for each in tasks]),
            "registries": _digest(
                [[tool.as_json() for tool in each] for each in dict.fromkeys(t.registry for t in tasks)]
            ),
            "tools": _digest(read_text(self.suite.tools)),
        }

    def verify_tools(self) -> None:
        for runner in dict.fromkeys(map(self._runner, self.suite.tasks)):
            runner.verify()

    def attempt(self, journal: Journal, task: Task, trial: int, methods: Sequence[str]) -> None:
        """Makes the attempts that the journal lacks. Raises `Unreachable`."""
        run = cache(self._runner(task).run)
        for method in (BASELINE, *methods):
            if (task.id, trial, method) in journal.attempts:
                continue
            draft = journal.attempts.get((task.id, trial, BASELINE))
            started = perf_counter()
            bench = self._bench(task, draft.calls if draft else 0)
            code = draft.programs[0] if draft else bench.write(bench.brief.draft()) or ""
            programs = list(METHODS[method](bench, code))
            seconds = perf_counter() - started + (draft.seconds if draft else 0)
            drafting = Usage(draft.calls, draft.input_tokens, draft.output_tokens) if draft else Usage()
            journal.add(
                Attempt(
                    task.id,
                    trial,
                    method,
                    programs,
                    [_outcome(run(program), task.expected) for program in programs],
                    run(programs[-1]).answer,
                    run(programs[-1]).error,
                    bench.rounds,
                    bench.escalations,
                    bench.executions,
                    **asdict(drafting + bench.writer.usage + bench.judge.usage),
                    seconds=round(seconds, 3),
                )
            )

    def _bench(self, task: Task, calls_spent: int) -> Bench:
        budget, rubric = Budget((self.effort.max_calls or math.inf) - calls_spent), (self.rubrics or {}).get(task.id)
        writer, judge = Meter(self.model, budget), Meter(self.grader, budget)
        return Bench(task.text, self._runner(task), writer, judge, self.effort, rubric, self.grades)

    def _runner(self, task: Task) -> Runner:
        return Runner(self.suite.tools, task.family, task.registry, task.host, self.limits)


def interleaved(tasks: Sequence[Task], seed: int) -> list[Task]:
    """Each family is shuffled and spread evenly, so that a run that stops early is still a fair sample."""
    families, shuffle = defaultdict(list), random.Random(seed).shuffle
    for task in tasks:
        families[task.family, task.is_single_step].append(task)
    for members in families.values():
        shuffle(members)
    placed = [((at + 0.5) / len(members), task) for members in families.values() for at, task in enumerate(members)]
    return [task for _, task in sorted(placed, key=lambda each: each[0])]


def _outcome(run: Execution, expected: object) -> str:
    return (
        "raises" if run.error else "right" if run.answer is not None and is_expected(run.answer, expected) else "wrong"
    )


def _identity(model: Model) -> str:
    return str(getattr(model, "identity", type(model).__qualname__))


def _digest(data: object) -> str:
    text = json.dumps(data, default=lambda other: sorted(other) if isinstance(other, frozenset) else str(other))
    return hashlib.sha256(text.encode()).hexdigest()[:16]

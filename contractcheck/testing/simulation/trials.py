"""One run of a program against fake tools, with outputs that are drawn or given."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.testing.choices import SIMPLEST, Choices
from contractcheck.testing.fakes import FakeTools, is_unwrapped
from contractcheck.testing.simulation.sandbox import Run, Sandbox
from contractcheck.testing.values.drafts import Guess, finished, may_be_text, output_draft

# How often each run takes the simplest option: an empty list, a missing field, a null.
LEANINGS = (1.0, 0.0, 0.3, 0.1, 0.5, 0.05, 0.2)
# After so many calls of one tool, its results stop being full, so that a loop over pages ends.
CALLS_BEFORE_THINNING = 3
RUNS_PER_CONVENTION = 8
MOST_SOUGHT = 20
# Text that the program looks for. Unless results sometimes hold it, the code behind the test is never run.
_SOUGHT = re.compile(r"""(?:[=!]=\s*|with\(|(?=["'][^"'\n]{1,80}["']\s+(?:not\s+)?in\b))(["'])([^"'\\\n]{1,80})\1""")


class FakeOutput(NamedTuple):
    tool: Tool
    draft: Any


@dataclass(frozen=True)
class Trial:
    run: Run
    tools: FakeTools
    outputs: list[FakeOutput]

    @property
    def failure(self) -> object:
        """Equal for trials that end in the same way at the same place."""
        return self.run.outcome, self.run.exception, *self.run.frames[-1:]


@dataclass(frozen=True)
class Harness:
    sandbox: Sandbox
    steps: Sequence[str]
    registry: Registry
    host: Host
    seed: int
    # Tools that are taken to be async, though neither the registry nor the host says.
    awaited: frozenset[Tool] = frozenset()
    # Whether a result that may be handed over as text is.
    gives_text: bool = False

    @cached_property
    def sought(self) -> list[str]:
        return list(dict.fromkeys(text for step in self.steps for _, text in _SOUGHT.findall(step)))[:MOST_SOUGHT]

    def drawn(self, number: int) -> Trial:
        random, calls = Random(f"{self.seed} {number}"), Counter[Tool]()
        # The very first run has the simplest outputs of all; they need no second one.
        share = LEANINGS[number and 1 + (number - 1) % (len(LEANINGS) - 1)]

        def draft(tool: Tool) -> Any:
            calls[tool] += 1
            choices = Choices.leaning(random, share if calls[tool] <= CALLS_BEFORE_THINNING else 0.5)
            return output_draft(tool, choices, random.sample(self.sought, len(self.sought)))

        return self._trial(draft)

    def replayed(self, outputs: Sequence[FakeOutput], guess: Guess | None = None) -> Trial:
        """Each tool gives its own of `outputs` in turn, and then its simplest."""
        queues: dict[Tool, deque[Any]] = defaultdict(deque)
        for tool, draft in outputs:
            queues[tool].append(draft)
        return self._trial(lambda tool: queues[tool].popleft() if queues[tool] else output_draft(tool, SIMPLEST), guess)

    def _trial(self, draft: Callable[[Tool], Any], guess: Guess | None = None) -> Trial:
        outputs: list[FakeOutput] = []

        def output(tool: Tool) -> Any:
            outputs.append(FakeOutput(tool, draft(tool)))
            value = finished(outputs[-1].draft, guess)
            return json.dumps(value) if self.gives_text and may_be_text(tool) else value

        tools = FakeTools(self.registry, self.host, output, self.awaited)
        return Trial(self.sandbox.run(self.steps, tools, self.host), tools, outputs)

    def suited(self) -> "Harness":
        """What the host leaves open is settled in the way that lets the program get furthest."""
        options = [replace(self, host=host, awaited=awaited) for host in self._hosts() for awaited in self._awaited()]
        if self._is_written("loads") and any(may_be_text(t) for t in self.registry if self._names(t)):
            options += [replace(each, gives_text=True) for each in options]
        return max(options, key=Harness._progress) if len(options) > 1 else options[0]

    def _progress(self) -> tuple[int, int, int]:
        trials = []
        for number in range(1, RUNS_PER_CONVENTION + 1):
            trials.append(self.drawn(number))
            if trials[-1].run.outcome == "limit":
                break
        ended = sum(trial.run.outcome == "finished" for trial in trials)
        return ended, sum(len(trial.outputs) for trial in trials), sum(trial.run.line or 0 for trial in trials)

    def _is_written(self, pattern: str) -> bool:
        return any(re.search(pattern, step) for step in self.steps)

    def _names(self, tool: Tool) -> str | None:
        """A pattern for the tool's name, if the program has it."""
        pattern = r"\b" + re.escape(tool.python_name).replace(r"\.", "[._]") + r"\b"
        return pattern if self._is_written(pattern) else None

    def _named(self) -> dict[Tool, str]:
        """The tools that the program names and no Python signature describes, each with a pattern for its name."""
        return {tool: pattern for tool in self.registry if tool.is_async is None and (pattern := self._names(tool))}

    def _hosts(self) -> list[Host]:
        if self.host.results:
            return [self.host]
        named, unwrapping = self._named(), replace(self.host, results="unwrapped")
        hosts = [self.host, unwrapping] if any(is_unwrapped(tool, unwrapping) for tool in named) else [self.host]
        by_dict = any(self._is_written(rf"{pattern}\(\s*\{{") for pattern in named.values())
        return hosts + [replace(self.host, results="text")] * by_dict

    def _awaited(self) -> list[frozenset[Tool]]:
        if self.host.async_tools is not None or not self._is_written(r"\bawait\b|\basyncio\b"):
            return [frozenset()]
        named = self._named()
        directly = frozenset(tool for tool, pattern in named.items() if self._is_written(rf"\bawait\s+{pattern}"))
        return list(dict.fromkeys([directly, frozenset(named)]))

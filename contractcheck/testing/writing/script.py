"""A program and its task as they are being written: lines, open blocks, names and helpers."""

import builtins
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from contractcheck.english.words import words_of
from contractcheck.testing.choices import Choices
from contractcheck.testing.fakes import is_async
from contractcheck.testing.values.arms import Arm
from contractcheck.testing.writing.literals import is_name
from contractcheck.testing.writing.plan import Plan
from contractcheck.testing.writing.spots import Slip, Spots

INDENT = "    "
_RESERVED = frozenset([*dir(builtins), "json", "asyncio", "final_answer", "match", "case"])


@dataclass(frozen=True)
class Ref:
    """An expression, and all that it may be."""

    code: str
    arms: tuple[Arm, ...]
    noun: str
    # The record that it was read from, while that is still in reach.
    holder: "Ref | None" = None
    # Whether evaluating it calls a tool, so that it must be written exactly once.
    acts: bool = False


@dataclass(frozen=True)
class _Block:
    # What goes back to the block's start or out of it, skipping the rest.
    leave: str | None
    # The lines that follow it, such as an `else`.
    after: Sequence[str]
    lines: list[str]
    depth: int


class Script:
    """Written a paragraph at a time. The blocks that a paragraph opens stay open until it ends."""

    def __init__(self, plan: Plan, choices: Choices) -> None:
        self.plan, self.choices, self.host = plan, choices, plan.host
        self.is_async = any(is_async(tool, self.host) for tool in plan.tools)
        self.spots = Spots()
        self.task: list[str] = []
        # The `for` and `if` clauses so far, while a comprehension is being written.
        self.clauses: list[str] = []
        self._helpers: list[list[str]] = []
        self._body: list[str] = []
        self._lines, self._depth, self._paragraph_start = self._body, 0, 0
        self._blocks: list[_Block] = []
        self._lasting: set[str] = set()
        self._passing: set[str] = set()

    @property
    def text(self) -> str:
        return "\n\n".join("\n".join(lines) for lines in (*self._helpers, self._body))

    @property
    def indent(self) -> str:
        return INDENT * self._depth

    @property
    def is_at_top(self) -> bool:
        return not self._blocks and not self.clauses

    @property
    def is_in_helper(self) -> bool:
        return any(block.leave == "return" for block in self._blocks)

    @property
    def leave(self) -> str | None:
        return next((block.leave for block in reversed(self._blocks) if block.leave), None)

    def mark(self, sound: str, *slips: Slip) -> str:
        return self.spots.mark(sound, slips) if slips else sound

    def say(self, sentence: str) -> None:
        if sentence not in self.task:
            self.task.append(sentence)

    def write(self, *lines: str) -> None:
        self._lines += (self.indent + line for line in lines)

    def open(self, *headers: str, leave: str | None = None, after: Sequence[str] = ()) -> None:
        self._blocks.append(_Block(leave, after, self._lines, self._depth))
        for header in headers:
            self.write(header)
            self._depth += 1

    def close_all(self) -> None:
        while self._blocks:
            block = self._blocks.pop()
            self._lines, self._depth = block.lines, block.depth
            self.write(*block.after)
        self._paragraph_start = len(self._body)

    def end_paragraph(self) -> None:
        """The names bound inside its blocks become free again, as a model would reuse them."""
        self.close_all()
        self._passing.clear()

    @contextmanager
    def before_paragraph(self) -> Iterator[None]:
        kept = self._lines, self._depth, self._blocks, self.clauses
        self._lines, self._depth, self._blocks, self.clauses = [], 0, [], []
        yield
        self._body[self._paragraph_start : self._paragraph_start] = self._lines
        self._paragraph_start += len(self._lines)
        self._lines, self._depth, self._blocks, self.clauses = kept

    def name(self, noun: str, *, passing: bool = False) -> str:
        base = re.sub(r"[^a-z0-9_]", "", "_".join(words_of(noun)[-3:]))
        base = base if is_name(base) and base not in _RESERVED else f"the_{base}".rstrip("_")
        taken, registry = self._lasting | self._passing, self.plan.registry
        spellings = (base if number == 1 else f"{base}_{number}" for number in range(1, 10_000))
        name = next(
            each
            for each in spellings
            if each not in taken
            and not (registry.get(each) or registry.is_namespace(each) or each in self.host.predefined)
        )
        (self._lasting if self.is_at_top and not passing else self._passing).add(name)
        return name

    def declare(self, noun: str, code: str) -> str:
        """A variable that is set before the paragraph, and outlives it."""
        with self.before_paragraph():
            self.write(f"{(name := self.name(noun))} = {code}")
        return name

    def bind(self, ref: Ref) -> Ref:
        if self.clauses or is_name(self.spots.render(ref.code)):
            return ref
        self.write(f"{(name := self.name(ref.noun))} = {ref.code}")
        return replace(ref, code=name, acts=False)

    def helper(self, noun: str, parameters: str, *body: str, is_async: bool = False) -> str:
        with self.before_paragraph():
            name = self.name(noun)
        self._helpers.append([f"{'async ' * is_async}def {name}({parameters}):", *(INDENT + line for line in body)])
        return name

    def continue_in_helper(self, ref: Ref) -> Ref:
        """The rest of the paragraph becomes the body of a function, which is called here."""
        parameter = self.name(ref.noun, passing=True)
        name = self.helper(f"handle_{ref.noun}", parameter, is_async=self.is_async)
        self.write(f"{'await ' * self.is_async}{name}({ref.code})")
        self.open(leave="return")
        self._lines, self._depth = self._helpers[-1], 1
        return replace(ref, code=parameter, holder=None, acts=False)

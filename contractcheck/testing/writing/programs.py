"""A sound program for a registry, or the same with one fault planted."""

import re
from dataclasses import dataclass
from textwrap import indent

from contractcheck.testing.choices import Choices
from contractcheck.testing.writing.chains import Chains
from contractcheck.testing.writing.plan import Plan
from contractcheck.testing.writing.script import Script
from contractcheck.testing.writing.spots import HERE, Category, Slip


@dataclass(frozen=True, repr=False)
class Program:
    code: str
    task: str

    def __repr__(self) -> str:
        return f"<Program for the task {self.task!r}:\n{indent(self.code, '    ')}>"


@dataclass(frozen=True, repr=False)
class FaultyProgram(Program):
    category: Category
    # The first line that differs from `sound_code`; for something left out, where it should have been.
    line: int
    # A name for the mistake, such as `misnamed-argument`.
    kind: str
    sound_code: str

    def __repr__(self) -> str:
        fault = f"{self.category} fault `{self.kind}` on line {self.line}"
        return f"<Program with the {fault}, for the task {self.task!r}:\n{indent(self.code, '    ')}>"


def sound_program(plan: Plan, choices: Choices) -> Program:
    script = _written(plan, choices)
    return Program(_code(script), " ".join(script.task))


def faulty_program(plan: Plan, choices: Choices) -> FaultyProgram:
    """Each category that the program has room for is as likely as another, and so is each kind within it."""
    script = _written(plan, choices)
    sound, task = _code(script), " ".join(script.task)
    slips = [
        (spot, slip)
        for spot, slip in script.spots.slips_in(script.text)
        if slip.unless_mentioned is None or not _mentions(f"{sound} {task}", slip.unless_mentioned)
    ]
    category = choices.pick(sorted({slip.category for _, slip in slips}))
    kind = choices.pick(sorted({slip.kind for _, slip in slips if slip.category == category}))
    marked = _code(
        script, choices.pick([each for each in slips if (each[1].category, each[1].kind) == (category, kind)])
    )
    return FaultyProgram(
        marked.replace(HERE, ""), task, category, marked.partition(HERE)[0].count("\n") + 1, kind, sound
    )


def _written(plan: Plan, choices: Choices) -> Script:
    script = Script(plan, choices)
    Chains(script).write()
    return script


def _code(script: Script, planted: tuple[int, Slip] | None = None) -> str:
    # A line that holds nothing but a place for a slip is no line of the sound program.
    lines = [(line, script.spots.render(line, planted)) for line in script.text.split("\n")]
    code = "".join(f"{rendered}\n" for line, rendered in lines if rendered or not line)
    return f"import json\n\n{code}" if re.search(r"\bjson\.(?:loads|dumps)\(", code) else code


def _mentions(text: str, word: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE) is not None

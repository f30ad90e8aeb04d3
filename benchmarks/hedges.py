"""Wraps generated programs in random stacks of idioms and hedges, and checks the verdicts against execution.

    python -m benchmarks.hedges [--programs 5000] [--first 0] [--show]

A program that raises on every run through its planted contract fault must never pass. One that does on every run what
the sound program does must never be blocked. A program's number is its seed.
"""

import argparse
import ast
import copy
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.generated import LEANINGS, Execution, cases, errors_in, execute
from benchmarks.idioms import GUESSES, PREAMBLE, READS, STATEMENTS, VALUES
from contractcheck.testing.choices import Choices

MOST_WRAPPERS = 4
_SIMPLE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr)


class Trial(NamedTuple):
    number: int
    code: str
    # "right", "raises", or "unclear" where the runs differ, or go wrong without raising.
    outcome: str
    verdict: str
    feedback: str

    @property
    def is_wrongly_judged(self) -> bool:
        return (self.outcome, self.verdict) in (("right", "blocked"), ("raises", "pass"))


def wrapped(code: str, choices: Choices) -> str:
    tree = ast.parse(code)
    for _ in range(1 + choices.below(MOST_WRAPPERS)):
        choices.pick([_wrap_value, _wrap_read, _hedge_read, _hedge_read, _wrap_statement])(tree, choices)
    text = ast.unparse(ast.fix_missing_locations(tree))
    used = [definition for name, definition in PREAMBLE.items() if name in text]
    return "\n".join([*used, text])


def _wrap_value(tree: ast.Module, choices: Choices) -> None:
    bound = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    found = [node for node in _loads(tree) if isinstance(node, ast.Subscript) or getattr(node, "id", None) in bound]
    if found:
        node = choices.pick(found)
        _replace(tree, node, _filled(choices.pick(VALUES), VALUE=node))


def _wrap_read(tree: ast.Module, choices: Choices, templates: list[str] = READS) -> None:
    found = [
        node
        for node in _loads(tree)
        if isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str)
        # The record is written more than once, so evaluating it must do nothing.
        if not any(isinstance(part, ast.Call | ast.Await) for part in ast.walk(node.value))
    ]
    if found:
        node = choices.pick(found)
        guess, other = (ast.Constant(each) for each in ("payload", "contents"))
        _replace(
            tree, node, _filled(choices.pick(templates), RECORD=node.value, KEY=node.slice, GUESS=guess, OTHER=other)
        )


def _hedge_read(tree: ast.Module, choices: Choices) -> None:
    _wrap_read(tree, choices, GUESSES)


def _wrap_statement(tree: ast.Module, choices: Choices) -> None:
    """Not the last, which may be the answer."""
    if found := [node for node in ast.walk(tree) if isinstance(node, _SIMPLE_STATEMENTS) and node is not tree.body[-1]]:
        node, template = choices.pick(found), ast.parse(choices.pick(STATEMENTS))
        slot = next(each for each in ast.walk(template) if isinstance(each, ast.Expr) and ast.unparse(each) == "BODY")
        _replace(template, slot, copy.copy(node))
        _replace(tree, node, template.body[0])


def _loads(tree: ast.Module) -> Iterator[ast.AST]:
    """Before Python 3.12, an f-string cannot hold every expression."""
    in_text = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    return (each for each in ast.walk(tree) if isinstance(getattr(each, "ctx", None), ast.Load) and each not in in_text)


def _filled(template: str, **parts: ast.AST) -> ast.AST:
    tree = ast.parse(template, mode="eval")
    for slot in [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in parts]:
        _replace(tree, slot, copy.deepcopy(parts[slot.id]))
    return tree.body


def _replace(tree: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for parent in ast.walk(tree):
        for name, value in ast.iter_fields(parent):
            if value is old:
                return setattr(parent, name, new)
            if isinstance(value, list) and old in value:
                value[value.index(old)] = new
                return None
    return None


def trials(numbers: range) -> Iterator[Trial]:
    for number, plan, checker, program in cases(numbers, []):

        def runs(code: str) -> list[Execution]:
            return [execute(code, plan.registry, plan.host, run) for run in range(len(LEANINGS))]  # noqa: B023

        expected = runs(program.sound_code)
        twins = [program.sound_code, *([program.code] if program.category in ("call", "shape") else [])]
        # A sandbox refuses the wrappers' imports, or their syntax.
        for twin in twins if plan.host.imports is None and plan.host.builtins is None else ():
            seen = runs(code := wrapped(twin, Choices.seeded(f"wrappers {number}")))
            is_right = twin is program.sound_code and seen == expected
            always_raises = twin is program.code and all(run.error for run in (*seen, *runs(twin)))
            report = checker.check(code, program.task)
            verdict = "blocked" if errors_in(report.findings) else report.verdict
            outcome = "right" if is_right else "raises" if always_raises else "unclear"
            yield Trial(number, code, outcome, verdict, report.feedback() or str(seen[0].error))


def main() -> None:
    parser = argparse.ArgumentParser(description="Hold verdicts on wrapped programs to what execution shows.")
    parser.add_argument("--programs", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each program that is wrongly judged")
    options, counts = parser.parse_args(), Counter[tuple[str, str]]()
    warnings.simplefilter("ignore")
    for trial in trials(range(options.first, options.first + options.programs)):
        counts[trial.outcome, trial.verdict] += 1
        if options.show and trial.is_wrongly_judged:
            print(f"--- {trial.number}: {trial.outcome}, yet {trial.verdict}\n{trial.code}\n{trial.feedback}")
    for outcome in ("right", "raises"):
        print(
            outcome, ", ".join(f"{counts[outcome, each]} {each}" for each in ("pass", "undecided", "blocked")), sep=": "
        )


if __name__ == "__main__":
    main()

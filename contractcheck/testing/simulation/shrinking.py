"""Makes the outputs that break a program as small as their schemas allow, and finds which of them matter."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from contractcheck.shapes.shape import Slot
from contractcheck.testing.choices import SIMPLEST, Choices
from contractcheck.testing.simulation.trials import FakeOutput, Harness, Trial
from contractcheck.testing.values.arms import fault_in
from contractcheck.testing.values.drafts import GUESSES, Guess, JsonText, finished, output_draft, schema_of
from contractcheck.testing.values.objects import Instance

MOST_TRIALS = 400
ALTERNATIVES = 16


def size(trial: Trial) -> float:
    return sum(_size(output.draft) for output in trial.outputs)


def _size(draft: Any) -> float:
    match draft:
        case JsonText():
            return _size(draft.value)
        case Instance():
            return _size(vars(draft))
        case dict() | list() | tuple() | set():
            return 2 + sum(map(_size, draft.values() if isinstance(draft, dict) else draft))
        case str():
            # Empty text looks like a cause, so it stays only where it is one.
            return 2 if draft else 2.5
        case int() | float():
            return 2 + min(abs(draft), 2) / 10 + (draft < 0) / 10
    return 1


def shrunk(bench: Harness, trial: Trial) -> Trial:
    left = MOST_TRIALS
    while left > 0:
        for outputs in islice(_smaller_runs(trial.outputs), left):
            left -= 1
            attempt = bench.replayed(outputs)
            if attempt.run.outcome == "limit":
                left -= MOST_TRIALS // 4
            if left < 0 or (attempt.failure == trial.failure and size(attempt) < size(trial)):
                trial = trial if left < 0 else attempt
                break
        else:
            break
    return trial


def _smaller_runs(outputs: list[FakeOutput]) -> Iterator[list[FakeOutput]]:
    for at in range(len(outputs)):
        yield outputs[:at] + outputs[at + 1 :]
    for at, (tool, draft) in enumerate(outputs):
        for other in _allowed(draft, schema_of(tool), output_draft(tool, SIMPLEST)):
            yield [*outputs[:at], FakeOutput(tool, other), *outputs[at + 1 :]]


def _allowed(draft: Any, slot: Slot | None, *first: Any) -> Iterator[Any]:
    yield from (each for each in first if _size(each) < _size(draft))
    yield from (each for each in _smaller(draft) if slot and fault_in(finished(each), slot) is None)


def _smaller(draft: Any) -> Iterator[Any]:
    if draft is None or isinstance(draft, Guess):
        return
    yield None
    match draft:
        case JsonText():
            yield from (JsonText(each, draft.slot, draft.write) for each in _allowed(draft.value, draft.slot))
        case Instance():
            yield from (type(draft)(**each) for each in _smaller(vars(draft)) if each)
        case dict():
            yield from ({key: part for key, part in draft.items() if key != dropped} for dropped in draft)
            yield from (draft | {key: each} for key, part in draft.items() for each in _smaller(part))
        case list() | tuple():
            cls, parts = type(draft), list(draft)
            yield from (cls(parts[:at] + parts[at + 1 :]) for at in range(len(parts)))
            for at, part in enumerate(parts):
                yield from (cls([*parts[:at], each, *parts[at + 1 :]]) for each in _smaller(part))
        case bool():
            yield from [False] * draft
        case int() | float():
            yield from (each for each in (0, 1) if _size(each) < _size(draft))
        case "":
            yield "alpha"


def causes(bench: Harness, trial: Trial) -> list[int]:
    """The calls for which some other result takes the program past its failure."""

    def gets_past(at: int, number: int) -> bool:
        tool = trial.outputs[at].tool
        other = FakeOutput(tool, output_draft(tool, Choices.seeded(number) if number else SIMPLEST, bench.sought))
        run = bench.replayed([*trial.outputs[:at], other, *trial.outputs[at + 1 :]]).run
        return run.outcome == "finished" or run.frames[-1:] > trial.run.frames[-1:]

    recent = range(len(trial.outputs))[-MOST_TRIALS // ALTERNATIVES :]
    return [at for at in recent if any(gets_past(at, number) for number in range(ALTERNATIVES))]


def guessed_for(bench: Harness, trial: Trial) -> list[str]:
    """The tools whose results had to be guessed, if the failure depends on those guesses."""
    guessed = list(dict.fromkeys(tool.name for tool, draft in trial.outputs if _holds_guess(draft)))
    others = (bench.replayed(trial.outputs, Guess(value)) for value in GUESSES[:4] if guessed)
    is_same = all((each.failure, each.run.message) == (trial.failure, trial.run.message) for each in others)
    return [] if is_same else guessed


def _holds_guess(draft: Any) -> bool:
    if isinstance(draft, Instance):
        draft = vars(draft)
    if isinstance(draft, dict | list | tuple):
        return any(map(_holds_guess, draft.values() if isinstance(draft, dict) else draft))
    return isinstance(draft, Guess) or (isinstance(draft, JsonText) and _holds_guess(draft.value))

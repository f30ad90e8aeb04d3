"""Writes the way along a route, from a tool's result to one of its scalars."""

from collections.abc import Sequence
from dataclasses import replace

from contractcheck.testing.values.arms import Arm, arms_of
from contractcheck.testing.writing.fields import field, parsed, position
from contractcheck.testing.writing.literals import literal, singular
from contractcheck.testing.writing.narrowing import narrowed
from contractcheck.testing.writing.routes import Hop, Move
from contractcheck.testing.writing.rows import element, gathered, mapping_value
from contractcheck.testing.writing.script import Ref, Script
from contractcheck.testing.writing.spots import Slip

_WRAPPERS = ("results", "data", "items")


def walked(script: Script, ref: Ref, steps: Sequence[Hop], leaf: Arm) -> Ref:
    for at, step in enumerate(steps):
        ref = narrowed(script, ref, step.arm)
        ref = _detoured(script, _stepped(script, ref, step, steps[at + 1] if at + 1 < len(steps) else None))
    return narrowed(script, ref, leaf)


def _stepped(script: Script, ref: Ref, step: Hop, following: Hop | None) -> Ref:
    if step.move is Move.FIELD:
        return field(script, ref, step, following)
    if step.move is Move.POSITION:
        return position(script, ref, step)
    if step.move is Move.PARSE:
        return parsed(script, ref, arms_of(step.slot))
    row = Ref("", arms_of(step.slot), singular(ref.noun))
    if step.move is Move.VALUE:
        return mapping_value(script, ref, row)
    slips = (Slip("shape", "invented-envelope", f"{ref.code}[{literal(key)}]") for key in _WRAPPERS)
    ref = replace(ref, code=script.mark(ref.code, *slips))
    return element(script, ref, row)


def _detoured(script: Script, ref: Ref) -> Ref:
    """Now and then a value takes a longer way, which changes nothing about it."""
    form = script.choices.below(24)
    if form in (18, 19) and not script.is_at_top:
        return gathered(script, ref)
    if script.clauses or form < 20:
        return ref
    if form in (20, 21) and not script.is_in_helper:
        return script.continue_in_helper(ref)
    if form == 22:
        state = script.bind(Ref(f'{{"current": {ref.code}, "seen": True}}', (), "state"))
        return replace(ref, code=f'{state.code}["current"]', acts=False)
    pair = script.bind(Ref(f"({ref.code}, 1)", (), "pair"))
    return replace(ref, code=f"{pair.code}[0]", acts=False)

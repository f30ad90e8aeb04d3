"""Guards as a model writes them: a block, an early exit, a `match`, or a clause of a comprehension."""

from dataclasses import replace

from contractcheck.testing.values.arms import Arm
from contractcheck.testing.writing.guards import Guard, guards
from contractcheck.testing.writing.script import INDENT, Ref, Script


def only_if(script: Script, guard: Guard) -> None:
    """The rest of the paragraph runs only where the guard holds."""
    if script.clauses:
        script.clauses.append(f"if {guard.holds}")
        return
    form = script.choices.below(6)
    if form in (1, 2) and script.leave:
        script.write(f"if {guard.fails}:", INDENT + script.leave)
    elif form == 3:
        script.open(f"if {guard.holds}:", after=["else:", INDENT + 'print("Nothing to do here.")'])
    elif form == 4:
        script.write(f"if {guard.fails}:", INDENT + 'print("Skipped.")')
        script.open("else:")
    else:
        script.open(f"if {guard.holds}:")


def narrowed(script: Script, ref: Ref, arm: Arm) -> Ref:
    if len(ref.arms) == 1:
        return ref
    choices = script.choices
    is_nullable = all(other is arm or other.is_null for other in ref.arms)
    if is_nullable and arm.cls is list and not getattr(arm.shape, "prefix", ()) and choices.one_in(3):
        return replace(ref, code=f"({ref.code} or [])", arms=(arm,))
    if is_nullable and not script.clauses and "walrus" not in script.host.unsupported and choices.one_in(8):
        name = script.name(ref.noun, passing=True)
        script.open(f"if ({name} := {ref.code}) is not None:")
        return replace(ref, code=name, arms=(arm,), acts=False)
    if ref.acts or not choices.one_in(3):
        ref = script.bind(ref)
    guard = choices.pick(guards(ref.code, arm, ref.arms))
    if guard.pattern and not script.clauses and "match" not in script.host.unsupported and choices.one_in(6):
        script.open(f"match {ref.code}:", f"case {guard.pattern}:")
    else:
        only_if(script, guard)
    return replace(ref, arms=(arm,))

"""What leaves the program, and which of it is the answer."""

from typing import Literal

from contractcheck.dataflow.domain.provenance import ProgramLiteral, Step, taints_among
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Emission, Misuse
from contractcheck.english.nouns import STRUCTURE
from contractcheck.english.words import stems_of
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE

Channel = Literal["print", "final_answer", "return", "last-expression"]

_BY_PRECEDENCE: tuple[Channel, ...] = ("final_answer", "return", "last-expression", "print")


def emit(m: Machine, channel: Channel, value: Value, site: Site) -> None:
    if not m.state.alive:
        return
    key, snapshot = (m.context, site, channel), m.freeze(m.opened(value, objects=True), site)
    m.ledger.emissions[key] = Emission(site, channel, snapshot, m.state.control, m.is_reached)
    m.note_anchor(site)
    if channel == "print":
        m.state.printed = frozenset({key})


def answers_of(m: Machine, end: State) -> list[Emission]:
    """The last values on the host's channel; where the host names none, on the most explicit one that is used."""
    for channel in _BY_PRECEDENCE if m.host.answer == "any" else (m.host.answer,):
        found = [
            emission
            for key, emission in m.ledger.emissions.items()
            if emission.channel == channel and (channel != "print" or key in end.printed)
        ]
        if channel in ("return", "last-expression"):
            found = [emission for emission in found if emission.value.shapes != (NONE,)]
        if channel == "last-expression" and m.host.answer == "any" and end.printed:
            # A program that prints, and happens to end on a bare call, has answered by printing.
            found = [emission for emission in found if emission.site not in _bare_tool_calls(emission)]
        if found:
            return found
    return []


def _bare_tool_calls(emission: Emission) -> list[Site]:
    return [output.call.site for output in emission.value.provenance.outputs]


def blame_answer(m: Machine, answer: Emission) -> None:
    """What the schema fixed in advance matters once it is the answer, unless it only shows a result's form."""
    provenance = answer.value.provenance
    influences = provenance.influences | answer.control
    labels = " ".join(str(each.value) for each in provenance.of_kind(ProgramLiteral))
    if answer.channel == "print" and (m.world.is_session or stems_of(labels) & STRUCTURE):
        shown = {each for each in taints_among(influences) if isinstance(m.ledger.foregone.get(each.site), Misuse)}
        influences -= shown
    if answer.is_reached:
        m.ledger.blame(influences, Step(answer.site, "becomes the answer"))

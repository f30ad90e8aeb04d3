"""What leaves the program, and which of it is the answer."""

from typing import Literal

from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Emission
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE

Channel = Literal["print", "final_answer", "return", "last-expression", "log"]

_BY_PRECEDENCE: tuple[Channel, ...] = ("final_answer", "return", "last-expression", "print")


def emit(m: Machine, channel: Channel, value: Value, site: Site) -> None:
    if not m.state.alive:
        return
    key, snapshot = (m.context, site, channel), m.freeze(m.opened(value, objects=True), site)
    m.recorder.emissions[key] = Emission(
        site, channel, snapshot, m.state.control, m.is_reached, m.state.ruled_out_by, m.state.guarded_by, bool(m.loops)
    )
    m.note_anchor(site)
    if channel == "print":
        m.state.printed = frozenset({key})


def answers_of(m: Machine, end: State) -> list[Emission]:
    """The last values on the host's channel; where the host names none, on the most explicit one that is used."""
    for channel in _BY_PRECEDENCE if m.host.answer == "any" else (m.host.answer,):
        found = [
            emission
            for key, emission in m.recorder.emissions.items()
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

"""What leaves the program, and which of it is the answer."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Channel, Emission
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE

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
    """What leaves on the host's channels; where the host names none, the last on the most explicit one that is used."""
    ways = m.host.answer_ways
    if "variable" in ways:
        _read_variable(m, end)
    if "any" in ways:
        return next((found for channel in _BY_PRECEDENCE if (found := _likely_answers(m, channel, end))), [])
    channels = dict.fromkeys("final_answer" if way == "function" else way for way in ways)
    return [emission for channel in channels for emission in _on(m, channel).values()]


def _read_variable(m: Machine, end: State) -> None:
    variable = m.world.module.variables.get(m.host.answer_name or "")
    if variable and m.notes.answer_site and (value := end.get(variable)):
        m.state = end
        m.notes.names_read.add(variable.name)
        emit(m, "variable", value, m.notes.answer_site)


def _on(m: Machine, channel: str) -> dict[Hashable, Emission]:
    says_nothing = (NONE,) if channel in ("return", "last-expression") else None
    emissions = m.recorder.emissions.items()
    return {key: each for key, each in emissions if each.channel == channel and each.value.shapes != says_nothing}


def _likely_answers(m: Machine, channel: Channel, end: State) -> list[Emission]:
    found = [emission for key, emission in _on(m, channel).items() if channel != "print" or key in end.printed]
    if channel == "last-expression" and end.printed:
        # A program that prints, and happens to end on a bare call, has answered by printing.
        return [emission for emission in found if emission.site not in _bare_tool_calls(emission)]
    return found


def _bare_tool_calls(emission: Emission) -> list[Site]:
    return [output.call.site for output in emission.value.provenance.outputs]

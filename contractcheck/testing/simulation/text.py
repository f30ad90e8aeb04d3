"""A simulation, for people."""

from collections.abc import Iterator

from contractcheck.english.words import counted, shortened
from contractcheck.output.terminal import Paint, printable
from contractcheck.program.source import LINE_END
from contractcheck.testing.fakes import Call
from contractcheck.testing.simulation.results import Break, Simulation

MOST_CALLS = 8
MOST_CHARACTERS = 240
_STYLES = {"breaks": "error", "not-simulated": "warning", "survives": "pass"}


def lines_of(simulation: Simulation, name: str, code: str, paint: Paint) -> Iterator[str]:
    name = printable(name)
    for each in simulation.breaks:
        yield f"{name}: {paint(printable(each.summary), 'strong')}"
        yield from (f"  {printable(shortened(line, MOST_CHARACTERS))}" for line in _details(each, code))
        yield ""
    for finding in simulation.findings:
        mark = "reproduced" if finding in simulation.reproduced else "not reproduced"
        label = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
        yield f"{name}:{finding.line}:{finding.column}: {label}: {printable(finding.message)} ({mark})"
    yield from (f"{name}: not simulated: {printable(reason)}" for reason in simulation.not_simulated)
    yield from (f"{name}: note: {printable(note)}" for note in simulation.notes)
    verdict = paint(simulation.verdict.replace("-", " "), _STYLES[simulation.verdict])
    yield f"{name}: {verdict} ({simulation.finished} of {counted(simulation.runs, 'run')} came to the end)"
    if len(simulation.reproduced) < len(simulation.findings):
        yield "A finding that is not reproduced still stands: the worst mistakes raise nothing."


def _details(found: Break, code: str) -> Iterator[str]:
    if found.line:
        yield f"{found.line} | {''.join(LINE_END.split(code)[found.line - 1 : found.line]).strip()}"
    if found.exception:
        yield f"{found.exception}: {found.message}"
    if len(found.calls) > MOST_CALLS:
        yield f"after {counted(len(found.calls) - MOST_CALLS, 'earlier call')}:"
    for call in found.calls[-MOST_CALLS:]:
        yield f"{'wrote' if any(call is each for each in found.writes) else 'called'} {_written(call)}"


def _written(call: Call) -> str:
    arguments = ", ".join(f"{name}={shortened(repr(value))}" for name, value in call.arguments.items())
    return f"{call.tool}({arguments}) -> {call.result!r}"

"""What a rule says about one place in the program."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from contractcheck.dataflow.domain.provenance import Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Fact
from contractcheck.program.source import Site
from contractcheck.rule.remedies import Help, Remedy

Strength = Literal["pass", "hint", "undecided", "warning", "error"]
Place = Fact | Snapshot | Site


@dataclass(frozen=True)
class Outcome:
    strength: Strength
    site: Site | None = None
    message: str = ""
    help: str = ""
    # What happens at `site`, as a step of the trace.
    label: str = ""
    # The steps that lead to `site`, and those that follow from it.
    before: tuple[Step, ...] = ()
    after: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()
    remedy: Remedy | None = None
    # The fact or the value that `site` is the place of.
    about: Place | None = None
    # Undecided only since the session goes on.
    is_pending: bool = False


PASSED = Outcome("pass")


def passed(_: Place | None = None) -> Outcome:
    """The item applies to this program, and holds here."""
    return PASSED


def undecided(at: Place, because: str) -> Outcome:
    """The item applies, but the analysis cannot tell. The reason goes to the grader."""
    return Outcome("undecided", _site(at), because)


def hinted(at: Place, message: str) -> Outcome:
    """A weak signal: no finding, only evidence for a grader that is asked about something else."""
    return Outcome("hint", _site(at), message)


def failed(
    at: Place,
    message: str,
    *,
    help: Help,
    label: str = "",
    before: Iterable[Step] = (),
    after: Iterable[Step] = (),
    notes: Iterable[str] = (),
) -> Outcome:
    """This will go wrong if the registry is true and the line is reached."""
    text, remedy = _apart(help)
    return Outcome("error", _site(at), message, text, label, tuple(before), tuple(after), tuple(notes), remedy, at)


def warned(
    at: Place,
    message: str,
    *,
    help: Help,
    label: str = "",
    before: Iterable[Step] = (),
    after: Iterable[Step] = (),
    notes: Iterable[str] = (),
) -> Outcome:
    """Strong evidence of a fault that depends on reading the task. It leaves the item undecided."""
    text, remedy = _apart(help)
    return Outcome("warning", _site(at), message, text, label, tuple(before), tuple(after), tuple(notes), remedy)


def _apart(help: Help) -> tuple[str, Remedy | None]:
    return (help.help, help) if isinstance(help, Remedy) else (help, None)


def _site(place: Place) -> Site:
    return place if isinstance(place, Site) else place.site

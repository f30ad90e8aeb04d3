"""What a simulation gives back. The attribute names are the keys of the JSON output."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from contractcheck.english.words import listing, shortened
from contractcheck.report import Finding
from contractcheck.testing.fakes import Call

VERSION = 1
MOST_CAUSES = 2


@dataclass(frozen=True)
class Break:
    # None for a program that passes a limit.
    exception: str | None
    message: str
    line: int | None
    # In how many of the runs it broke so.
    runs: int
    # The smallest run found that breaks so; then those of its calls whose results matter, and those that write.
    calls: list[Call]
    causes: list[Call]
    writes: list[Call]

    @property
    def summary(self) -> str:
        text = (f"raises {self.exception}" if self.exception else self.message) + (
            f" on line {self.line}" if self.line else ""
        )
        if causes := [f"`{call.tool}` returns `{shortened(repr(call.result), 100)}`" for call in self.causes]:
            text += f" when {listing(causes[-MOST_CAUSES:])}"
        if writes := [f"`{name}`" for name in dict.fromkeys(call.tool for call in self.writes)]:
            text += f"; {listing(writes)} had already been called"
        return text


@dataclass(frozen=True)
class Simulation:
    runs: int
    # How many of the runs came to their end.
    finished: int
    breaks: list[Break] = field(default_factory=list)
    # Why some runs say nothing: code outside the sandbox's subset, or a result that no schema describes.
    not_simulated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The static findings, and those of them that a break confirms.
    findings: list[Finding] = field(default_factory=list)
    reproduced: list[Finding] = field(default_factory=list)

    @property
    def verdict(self) -> Literal["breaks", "not-simulated", "survives"]:
        return "breaks" if self.breaks else "not-simulated" if self.not_simulated else "survives"

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "verdict": self.verdict,
            "runs": self.runs,
            "finished": self.finished,
            "breaks": [{"summary": each.summary} | _plain(each) for each in self.breaks],
            "not_simulated": self.not_simulated,
            "notes": self.notes,
            "findings": [asdict(finding) | {"reproduced": finding in self.reproduced} for finding in self.findings],
        }


def _plain(value: object, depth: int = 0) -> Any:
    """JSON data. An argument may be anything that the program made."""
    if isinstance(value, Break | Call):
        value = vars(value)
    if depth > 50:
        return "..."
    if isinstance(value, dict):
        return {str(key): _plain(part, depth + 1) for key, part in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(part, depth + 1) for part in (sorted(value, key=repr) if isinstance(value, set) else value)]
    is_json = value is None or isinstance(value, str | int) or (isinstance(value, float) and abs(value) < float("inf"))
    return value if is_json else repr(value)

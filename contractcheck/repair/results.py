"""What `refine` gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from contractcheck.models.model import Usage
from contractcheck.repair.fixpoint import Fix
from contractcheck.report import Report

RefinementStatus = Literal["satisfied", "max_iterations_reached", "failed", "grader_error", "undecided"]
Author = Literal["caller", "fixes", "model"]
Stop = Literal["success", "rounds", "patience", "tokens", "impossible", "model", "undecided"]

STATUS_OF: dict[Stop, RefinementStatus] = {
    **{"success": "satisfied", "impossible": "failed", "model": "grader_error", "undecided": "undecided"},
    **{"rounds": "max_iterations_reached", "patience": "max_iterations_reached", "tokens": "max_iterations_reached"},
}


@dataclass(frozen=True)
class Round:
    code: str
    report: Report
    written_by: Author
    # What it took to write and to grade this candidate.
    usage: Usage
    seconds: float
    fixes: list[Fix] = field(default_factory=list)
    # Why the candidate counts as no repair, whatever its report says.
    rejected: str | None = None
    # Whether it is better than every candidate before it.
    is_best: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "report": self.report.to_dict()}


@dataclass(frozen=True)
class Refinement:
    stopped_by: Stop
    # The best candidate and its report; empty and None if there never was one.
    code: str
    report: Report | None
    rounds: list[Round]
    usage: Usage
    # Unless satisfied: what a person should look at.
    review: list[str]

    @property
    def status(self) -> RefinementStatus:
        return STATUS_OF[self.stopped_by]

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "stopped_by": self.stopped_by,
            "code": self.code,
            "report": self.report.to_dict() if self.report else None,
            "rounds": [each.to_dict() for each in self.rounds],
            "usage": asdict(self.usage),
            "review": self.review,
        }

"""What a check gives back. Plain data: the attribute names are the keys of the JSON output."""

from dataclasses import dataclass, field
from typing import Any, Literal

from contractcheck.english.words import clipped

Category = Literal["call", "shape", "routing", "provenance", "program"]
Severity = Literal["error", "warning"]
ItemVerdict = Literal["pass", "fail", "undecided"]
Verdict = Literal["pass", "fail", "undecided", "error"]
Decider = Literal["static", "model"]


@dataclass(frozen=True)
class TraceStep:
    line: int
    column: int
    end_line: int
    end_column: int
    note: str

    def __post_init__(self) -> None:
        vars(self).update(note=clipped(self.note))


@dataclass(frozen=True)
class Finding:
    rule: str
    category: Category
    severity: Severity
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    help: str
    # From the producer to the consumer; the finding's own place is one of the steps.
    trace: list[TraceStep] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decided_by: Decider = "static"
    # Set where a model wrote the check, which may then be what is wrong.
    written_by: Literal["model"] | None = None

    def __post_init__(self) -> None:
        vars(self).update(message=clipped(self.message), help=clipped(self.help), notes=list(map(clipped, self.notes)))


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    category: Category
    verdict: ItemVerdict
    decided_by: Decider | None
    # Why the item is undecided; or the grader's reason for its verdict.
    reasons: list[str] = field(default_factory=list)
    weight: float = 1


@dataclass(frozen=True)
class Coverage:
    """What was checked, counted by places in the program."""

    tool_calls: int = 0
    # Reads of a field of a result.
    reads: int = 0
    # The calls that may be a tool's, and the uses of a result, that could not be checked.
    open_calls: int = 0
    open_uses: int = 0
    # Whether a rubric's items were judged too. Only they can say whether the program does its task.
    rubric: bool = False


@dataclass(frozen=True)
class Report:
    id: Any = None
    findings: list[Finding] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    # Why the candidate could not be read; the verdict is then "error".
    error: str | None = None
    # Why the grader gave no usable answer; its items then stay undecided.
    grader_error: str | None = None
    code: str = field(default="", repr=False)
    coverage: Coverage = Coverage()

    @property
    def verdict(self) -> Verdict:
        """`pass` means that every item of the rubric holds. It never means that the program is correct."""
        verdicts = {item.verdict for item in self.items}
        return (
            "error"
            if self.error
            else "fail"
            if "fail" in verdicts
            else "undecided"
            if "undecided" in verdicts
            else "pass"
        )

    @property
    def score(self) -> float:
        """From 0 to 1: the weighted share of items that pass, with an undecided item counted as half."""
        points = sum(item.weight * {"pass": 1.0, "undecided": 0.5, "fail": 0.0}[item.verdict] for item in self.items)
        return round(points / sum(item.weight for item in self.items), 4) if self.items else 0.0

    @property
    def rating(self) -> int:
        """The score from 1 to 10, rounded down, so that only a pass is a 10."""
        return min(1 + int(9 * self.score), 10 if self.verdict == "pass" else 9)

    def feedback(self) -> str:
        """The findings as repair instructions for a model; empty when there are none."""
        if self.error:
            return self.error
        source = self.code.split("\n")
        return "\n\n".join(self._instruction(finding, source) for finding in self.findings)

    @staticmethod
    def _instruction(finding: Finding, source: list[str]) -> str:
        lines = [f"{finding.severity}[{finding.rule}] line {finding.line}: {finding.message}"]
        lines += [f"    {code.strip()}" for code in source[finding.line - 1 : finding.line] if len(code) < 400]
        lines += [f"  line {step.line}: {step.note}" for step in finding.trace if step.line != finding.line]
        return "\n".join([*lines, *(f"  note: {note}" for note in finding.notes), f"  help: {finding.help}"])

    def to_dict(self) -> dict[str, Any]:
        errors = {key: text for key, text in (("error", self.error), ("grader_error", self.grader_error)) if text}
        findings = [
            {**vars(finding), "trace": [{**vars(step)} for step in finding.trace], "notes": [*finding.notes]}
            for finding in self.findings
        ]
        items = [{**vars(item), "reasons": [*item.reasons]} for item in self.items]
        return {
            "id": self.id,
            "verdict": self.verdict,
            "score": self.score,
            "rating": self.rating,
            "coverage": {**vars(self.coverage)},
            "findings": findings,
            "items": items,
        } | errors

"""A program in the repair loop, and what its writer is told about it."""

import re
from dataclasses import dataclass

from contractcheck.linter.engine import Assessment
from contractcheck.repair.fixpoint import Fix
from contractcheck.repair.ranking import Demerits, Work, demerits, is_of_rubric
from contractcheck.repair.results import Author
from contractcheck.report import Finding

# Told more at once, a small model fixes none.
MOST_FINDINGS_TOLD = 4
_LONGEST_LINE_QUOTED = 200
# Who wrote a requirement matters to a person, and only lengthens a prompt.
_SOURCE = re.compile(r"\Aa rubric that a model wrote says: ")


@dataclass(frozen=True)
class Candidate:
    assessment: Assessment
    written_by: Author
    # Why it counts as no repair, whatever its report says.
    rejected: str | None = None
    fixes: tuple[Fix, ...] = ()
    unfixed: "Candidate | None" = None

    @property
    def code(self) -> str:
        return self.assessment.facts.analysis.source.as_given

    @property
    def demerits(self) -> tuple[bool, Demerits]:
        return self.rejected is not None, demerits(self.assessment)

    @property
    def is_flawless(self) -> bool:
        is_rejected, marks = self.demerits
        return not (is_rejected or marks.fails or marks.warnings) and marks.work is Work.SEEN

    @property
    def faults(self) -> frozenset[str]:
        """Without their places, so that a program that is only laid out anew has the same."""
        return frozenset(filter(None, [self.rejected, *(each.message for each in self.assessment.report.findings)]))

    def told(self, with_lines: bool = True) -> str:
        """The few findings that matter most. A mistake that is made in several places is told once."""
        findings: dict[str, Finding] = {}
        for each in sorted(self.assessment.report.findings, key=lambda f: (f.severity != "error", is_of_rubric(f))):
            findings.setdefault(each.message, each)
        told = [self._instruction(each, with_lines) for each in findings.values()]
        rejection = [f"- It was rejected, as {self.rejected}."] if self.rejected else []
        return "\n".join([*rejection, *told][:MOST_FINDINGS_TOLD])

    def _instruction(self, finding: Finding, with_line: bool) -> str:
        line = "".join(self.assessment.report.code.split("\n")[finding.line - 1 : finding.line]).strip()
        place = f"In `{line}`: " if with_line and 0 < len(line) <= _LONGEST_LINE_QUOTED else ""
        notes = [_SOURCE.sub("required: ", note) for note in finding.notes]
        said = "; ".join(text.rstrip(".") for text in (finding.message, *notes))
        return f"- {place}{said}. Fix: {finding.help.rstrip('.')}."

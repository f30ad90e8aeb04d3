"""Moves each finding in an imported file to the report on that file, once, however many programs lead there."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from contractcheck.linter.engine import IMPORTER, Assessment, HelperFinding
from contractcheck.output.details import Detailed
from contractcheck.output.places import span_of
from contractcheck.report import Item, Report


def own_part(assessment: Assessment) -> Report:
    """The program still fails by what is wrong in its helpers; the item says where that is."""
    report, moved = assessment.report, assessment.in_helpers
    if not moved:
        return report

    def explained(item: Item) -> Item:
        places = [
            f"{each.path}:{each.finding.line}: {each.finding.message}" for each in moved if each.item.id == item.id
        ]
        return replace(item, reasons=list(dict.fromkeys(places))) if places and item.verdict == "fail" else item

    anchored = [each.anchored for each in moved]
    findings = [finding for finding in report.findings if finding not in anchored]
    return replace(report, findings=findings, items=list(map(explained, report.items)))


class HelperFindings:
    """Those that wait for their file's report."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[HelperFinding]] = {}
        self._reported: set[tuple[str, str, object]] = set()

    def add(self, importer: str, found: Iterable[HelperFinding]) -> None:
        for each in found:
            finding = replace(each.finding, notes=[note.replace(IMPORTER, importer, 1) for note in each.finding.notes])
            self._waiting.setdefault(os.path.realpath(each.path), []).append(each._replace(finding=finding))

    def merged_into(self, report: Detailed) -> Detailed:
        if report.path is None or report.record_line or report.error:
            return report
        path, findings, items = (
            os.path.realpath(report.path),
            [*report.findings],
            {item.id: item for item in report.items},
        )
        self._reported.update((path, each.rule, span_of(each)) for each in findings)
        for each in self._waiting.pop(path, ()):
            # The file may have been fixed since.
            if (
                key := (path, each.finding.rule, span_of(each.finding))
            ) not in self._reported and each.code == report.code:
                self._reported.add(key)
                findings.append(each.finding)
                if each.item.id not in items or items[each.item.id].verdict != "fail":
                    items[each.item.id] = each.item
        if len(findings) == len(report.findings):
            return report
        findings.sort(key=lambda finding: (finding.line, finding.column))
        return replace(report, findings=findings, items=list(items.values()))

    def left_over(self) -> Iterator[Detailed]:
        """Reports on the files that the run did not check itself."""
        for first, *_ in list(self._waiting.values()):
            if (report := self.merged_into(Detailed(first.path, code=first.code, path=first.path))).findings:
                yield report

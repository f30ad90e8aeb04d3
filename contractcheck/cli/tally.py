"""What a run of `check` adds up as its results pass: the exit status, statistics, and what to say at the end."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from contractcheck.cli.status import Status
from contractcheck.english.words import counted
from contractcheck.output.terminal import printable
from contractcheck.project.baseline import BaselineEntries, ProgramKey
from contractcheck.project.job import JobResult
from contractcheck.project.setups import Setups
from contractcheck.report import Report

_PASSED_OVER = {"allow-ignore-comments": "ignore comments were", "allow-headers": "header settings were"}


class Tally:
    def __init__(self, setups: Setups, updates_baselines: bool) -> None:
        self._setups, self._updates_baselines = setups, updates_baselines
        self.status, self._verdicts = Status.OK, Counter[str]()
        self.has_seen_code = False
        self._findings, self._programs_with = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self._passed_over, self._first_passed_over = Counter[str](), dict[str, object]()
        self._accepted = self._stale = 0
        # By baseline: the new entries, and for each file whether all its programs could be checked.
        self._entries = defaultdict[Path, dict[ProgramKey, BaselineEntries]](dict)
        self._files = defaultdict[Path, dict[str | None, bool]](dict)

    def add(self, result: JobResult) -> Status:
        report, settings = result.report, self._setups.settings_for(result.report.path)
        status = _status(report, settings.fail_on or "error")
        self.status = max(self.status, status)
        self._verdicts[report.verdict] += 1
        self.has_seen_code |= not result.is_blank
        if kinds := [(finding.rule, finding.severity) for finding in report.findings]:
            self._findings.update(kinds)
            self._programs_with.update(set(kinds))
        for setting in result.passed_over:
            self._passed_over[setting] += 1
            self._first_passed_over.setdefault(setting, report.id)
        if comparison := result.comparison:
            self._accepted += comparison.accepted.total()
            self._stale += comparison.unmatched.total()
        if self._updates_baselines and settings.baseline:
            files, entries = self._files[settings.baseline], self._entries[settings.baseline]
            files[report.path] = files.get(report.path, True) and not report.error
            if comparison and (comparison.accepted or comparison.dormant or comparison.unmatched):
                earlier = entries.get(comparison.program, BaselineEntries())  # Records may share an id.
                entries[comparison.program] = earlier | comparison.accepted + comparison.dormant
        return status

    def update_baselines(self) -> Iterator[str]:
        for path, files in self._files.items():
            baseline = self._setups.baselines[path]
            finished = {baseline.path_of(file) for file, is_whole in files.items() if is_whole}
            yield f"{path} now accepts {counted(baseline.rewrite(self._entries[path], finished), 'finding')}"

    def remarks(self) -> Iterator[str]:
        for setting, number in sorted(self._passed_over.items()):
            where = f"{self._first_passed_over[setting]}" + (f" and {number - 1} more" if number > 1 else "")
            yield f"{_PASSED_OVER[setting]} passed over in {where}; `{setting} = true` or --{setting} lets them count"
        if self._accepted and not self._updates_baselines:
            yield f"the baseline accepted {counted(self._accepted, 'finding')}"
        if self._stale and not self._updates_baselines:
            yield f"the baseline holds {counted(self._stale, 'finding')} no longer found; --update-baseline tidies it"

    def statistics(self) -> Iterator[str]:
        if self._findings:
            yield "findings  programs  severity  rule"
        for kind, number in sorted(self._findings.items(), key=lambda pair: (-pair[1], pair[0])):
            yield f"{number:8}  {self._programs_with[kind]:8}  {kind[1]:8}  {printable(kind[0])}"
        verdicts = (verdict for verdict in ("pass", "undecided", "fail", "error") if self._verdicts[verdict])
        tally = ", ".join(f"{self._verdicts[verdict]} {verdict}" for verdict in verdicts)
        yield f"{counted(self._verdicts.total(), 'program')}: {tally}"


def _status(report: Report, fail_on: str) -> Status:
    if report.grader_error:
        return Status.NO_USABLE_ANSWER
    if report.error:
        return Status.UNUSABLE_INPUT
    is_shut = {
        "error": report.verdict == "fail",
        "warning": bool(report.findings),
        "undecided": report.verdict != "pass" or bool(report.findings),
    }
    return Status.FAILED if is_shut[fail_on] else Status.OK

"""What a run of `check` adds up as its results pass: whether it fails, statistics, and what to say at the end."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from contractcheck.english.words import counted
from contractcheck.output.summary import verdict_tally
from contractcheck.output.terminal import printable
from contractcheck.project.baseline import BaselineEntries, ProgramKey
from contractcheck.project.job import JobResult
from contractcheck.project.setups import Setups
from contractcheck.report import Report

_DISABLED = {"allow-ignore-comments": "ignore comments", "allow-headers": "header settings"}


class Tally:
    def __init__(self, setups: Setups, updates_baselines: bool) -> None:
        self._setups, self._updates_baselines = setups, updates_baselines
        self._verdicts = Counter[str]()
        self.fails = self.has_unreadable_input = self.has_grader_errors = self.has_seen_code = False
        self._findings, self._programs_with = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self._disabled, self._first_disabled = Counter[str](), dict[str, object]()
        self._accepted = self._stale = 0
        # By baseline: the new entries, and for each file whether all its programs could be checked.
        self._entries = defaultdict[Path, dict[ProgramKey, BaselineEntries]](dict)
        self._files = defaultdict[Path, dict[str | None, bool]](dict)

    def add(self, result: JobResult) -> bool:
        """Returns whether the result makes the run fail."""
        report, settings = result.report, self._setups.settings_for(result.report.path)
        fails = _fails(report, settings.fail_on or "error")
        self.fails |= fails
        self.has_unreadable_input |= bool(report.error)
        self.has_grader_errors |= bool(report.grader_error)
        self._verdicts[report.verdict] += 1
        self.has_seen_code |= not result.is_blank
        if kinds := [(finding.rule, finding.severity) for finding in report.findings]:
            self._findings.update(kinds)
            self._programs_with.update(set(kinds))
        for setting in result.disabled:
            self._disabled[setting] += 1
            self._first_disabled.setdefault(setting, report.id)
        if comparison := result.comparison:
            self._accepted += comparison.accepted.total()
            self._stale += comparison.unmatched.total()
        if self._updates_baselines and settings.baseline:
            files, entries = self._files[settings.baseline], self._entries[settings.baseline]
            files[report.path] = files.get(report.path, True) and not report.error
            if comparison and (comparison.accepted or comparison.dormant or comparison.unmatched):
                earlier = entries.get(comparison.program, BaselineEntries())  # Records may share an id.
                entries[comparison.program] = earlier | comparison.accepted + comparison.dormant
        return fails

    def update_baselines(self) -> Iterator[str]:
        for path, files in self._files.items():
            baseline = self._setups.baselines[path]
            finished = {baseline.path_of(file) for file, is_whole in files.items() if is_whole}
            yield f"{path} now accepts {counted(baseline.rewrite(self._entries[path], finished), 'finding')}"

    def remarks(self) -> Iterator[str]:
        for setting, number in sorted(self._disabled.items()):
            where = f"{self._first_disabled[setting]}" + (f" and {number - 1} more" if number > 1 else "")
            yield f"{_DISABLED[setting]} are disabled in {where}; pass --{setting}, or set `{setting} = true`"
        if self._accepted and not self._updates_baselines:
            yield f"the baseline accepted {counted(self._accepted, 'finding')}"
        if self._stale and not self._updates_baselines:
            yield f"the baseline holds {counted(self._stale, 'finding')} no longer found; --update-baseline prunes it"

    def statistics(self) -> Iterator[str]:
        if self._findings:
            yield "findings  programs  severity  rule"
        for kind, number in sorted(self._findings.items(), key=lambda pair: (-pair[1], pair[0])):
            yield f"{number:8}  {self._programs_with[kind]:8}  {kind[1]:8}  {printable(kind[0])}"
        yield verdict_tally(self._verdicts)


def _fails(report: Report, fail_on: str) -> bool:
    by_level = {
        "error": report.verdict == "fail",
        "warning": bool(report.findings),
        "undecided": report.verdict != "pass" or bool(report.findings),
    }
    return bool(report.error or report.grader_error) or by_level[fail_on]

"""A file of accepted findings, so that only new ones fail the check."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from contractcheck.errors import InputError
from contractcheck.files import parse_json, parse_record, read_text, write_atomically
from contractcheck.linter.engine import Assessment
from contractcheck.output import fingerprints
from contractcheck.output.places import span_of
from contractcheck.program.source import Span
from contractcheck.project.candidate import Candidate
from contractcheck.rule import Rule

VERSION = 1
# Starts the fingerprint of an undecided place, so that accepting it never accepts an error there.
OPEN_MARK = "undecided:"
_STDIN = "-"


class ProgramKey(NamedTuple):
    # From the baseline's folder, so that the project can move.
    path: str
    record: str = ""


class BaselineEntry(NamedTuple):
    rule: str
    fingerprint: str


# A notebook's cells may have equal entries.
BaselineEntries = Counter[BaselineEntry]


class Baseline:
    def __init__(self, path: Path, may_be_new: bool = False) -> None:
        self.path = path
        if os.path.lexists(path):
            self.programs = _read(path)
        elif may_be_new:
            self.programs = {}
        else:
            raise InputError(f"{path}: there is no such baseline; --update-baseline makes one")

    def path_of(self, file: str | None) -> str:
        if file is None:
            return _STDIN
        return Path(
            os.path.relpath(Path(file).parent.resolve() / Path(file).name, self.path.parent.resolve())
        ).as_posix()

    def program_of(self, candidate: Candidate) -> ProgramKey:
        if candidate.record_line is None:
            record = ""
        elif candidate.id == candidate.place:  # It has no id but its line, which moves.
            record = "code:" + hashlib.sha256(json.dumps(candidate.code).encode()).hexdigest()[:16]
        else:
            record = f"id:{candidate.id}"
        return ProgramKey(self.path_of(candidate.path), record)

    def rewrite(self, checked: Mapping[ProgramKey, BaselineEntries], finished: Collection[str]) -> int:
        """Other programs keep their entries, unless their file is gone, or was `finished` without meeting them."""
        kept = {
            program: entries
            for program, entries in self.programs.items()
            if program.path not in finished and (program.path == _STDIN or (self.path.parent / program.path).exists())
        }
        rows = [
            {"path": program.path, **({"record": program.record} if program.record else {}), **entry._asdict()}
            for program, entries in sorted({**kept, **checked}.items())
            for entry in sorted(entries.elements())
        ]
        # A finding a line, for the sake of reviews and merges.
        listed = ",".join(f"\n  {json.dumps(row)}" for row in rows)
        text = f'{{"version": {VERSION}, "fingerprint_version": {fingerprints.VERSION}, "findings": [{listed}\n]}}\n'
        write_atomically(self.path, text.encode())
        return len(rows)


class Comparison:
    """One program's findings, checked against its entries."""

    def __init__(self, baseline: Baseline, candidate: Candidate, rules_off: Collection[str], accept_all: bool) -> None:
        self.baseline_path, self.program = baseline.path, baseline.program_of(candidate)
        known = baseline.programs.get(self.program, BaselineEntries())
        # A rule that is off finds nothing, which does not show that its entries are stale.
        self.dormant = BaselineEntries({entry: count for entry, count in known.items() if entry.rule in rules_off})
        self.unmatched, self.accepted = known - self.dormant, BaselineEntries()
        self._accept_all = accept_all

    def accepted_in(self, assessment: Assessment, rules: Collection[Rule]) -> Iterator[tuple[str, Span, bool]]:
        """The findings and the undecided places that the baseline holds; the latter are marked as open."""
        report, open_places = assessment.report, assessment.open_places
        if any(not rule.ignorable and rule.id == each.rule for each in report.findings for rule in rules):
            # The program was not analysed, so it may have any of its old findings still.
            self.dormant, self.unmatched = self.dormant + self.unmatched, BaselineEntries()
            return
        findings = [(finding.rule, span_of(finding)) for finding in report.findings]
        for places, mark in ((findings, ""), (open_places, OPEN_MARK)):
            for (rule, span), fingerprint in zip(
                places, fingerprints.fingerprints_of(places, report.code), strict=True
            ):
                entry = BaselineEntry(rule, mark + fingerprint)
                if self._accept_all or self.unmatched[entry]:
                    self.unmatched -= BaselineEntries([entry])
                    self.accepted[entry] += 1
                    yield rule, span, bool(mark)


def _read(path: Path) -> dict[ProgramKey, BaselineEntries]:
    # People add comments to a baseline. Only the strict reader takes the escape of a file name that is not Unicode.
    text = read_text(path)
    data = (parse_record if "\\ud" in text else parse_json)(text, str(path))
    if not isinstance(data, dict) or "version" not in data:
        raise InputError(f"{path}: not a baseline; expected an object with `version` and `findings`")
    for key, version in (("version", VERSION), ("fingerprint_version", fingerprints.VERSION)):
        if data.get(key) != version:
            raise InputError(f"{path}: `{key}` is {data.get(key)!r}, and this release reads only {version}")
    if not isinstance(data.get("findings"), list):
        raise InputError(f"{path}: `findings` must be a list")
    programs: dict[ProgramKey, BaselineEntries] = {}
    for index, row in enumerate(data["findings"]):
        match {"record": "", **row} if isinstance(row, dict) else None:
            case {"path": str(file), "record": str(record), "rule": str(rule), "fingerprint": str(fingerprint)}:
                programs.setdefault(ProgramKey(file, record), BaselineEntries())[BaselineEntry(rule, fingerprint)] += 1
            case _:
                raise InputError(f"{path}: /findings/{index}: expected `path`, `rule` and `fingerprint`, each as text")
    return programs

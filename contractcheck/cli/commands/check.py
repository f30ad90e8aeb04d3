"""Check programs against a registry, without running them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from contractcheck.checker import Checker
from contractcheck.cli import options as flags
from contractcheck.cli.candidates import STDIN, Candidate, candidates, expand, is_batch, name_of
from contractcheck.cli.fixing import add_fix_flags, diff_of, write_back
from contractcheck.cli.model_options import add_model_flags, model_of
from contractcheck.cli.status import Status, say
from contractcheck.discovery import modules_by_name
from contractcheck.errors import InputError
from contractcheck.hosts.host import Host
from contractcheck.registry.loading import load_registry
from contractcheck.repair.fixes import fix
from contractcheck.report import Report
from contractcheck.rubric.language import read_rubric
from contractcheck.words import counted

FORMATS = modules_by_name("contractcheck.reporting.formats")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a program, a folder, a .jsonl batch, or - for standard input"
    )
    flags.add_context(parser)
    flags.add_rubric(parser)
    add_model_flags(parser, "writes the task's rubric if none is given, and grades the undecided items")
    add_fix_flags(parser)
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument(
        "--fail-on", choices=("error", "warning", "undecided"), default="error", help="the least that shuts the gate"
    )


def run(options: Namespace) -> Status:
    if not options.paths and sys.stdin.isatty():
        raise InputError("nothing to check; name a path, or - for standard input")
    files = expand(options.paths or [STDIN])
    if not options.registry and not all(map(is_batch, files)):
        raise InputError("no registry; name one with --registry")
    if options.unsafe_fixes and not (options.fix or options.diff):
        raise InputError("--unsafe-fixes needs --fix or --diff")
    if (options.fix or options.diff) and any(map(is_batch, files)):
        raise InputError("--fix and --diff take programs, not a .jsonl batch")
    job, statuses = _Job(options), set[Status]()

    def reports() -> Iterator[Report]:
        for candidate in candidates(files):
            report = job.check(candidate) if isinstance(candidate, Candidate) else candidate
            statuses.add(_status(report, options.fail_on))
            if report.error:
                say(f"error: {report.error}")
            elif report.grader_error:
                say(f"grader error on {report.id}: {report.grader_error}")
            yield report

    # Standard output is the diff's, or the fixed program's, when there is one.
    is_taken = options.diff or (options.fix and STDIN in files)
    FORMATS[options.format].write(reports(), sys.stderr if is_taken else sys.stdout)
    if not statuses:
        raise InputError(f"{', '.join(files)}: no program to check")
    return max(statuses)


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


class _Job:
    """The flags, read once, and the checkers that a batch's records ask for."""

    def __init__(self, options: Namespace) -> None:
        self._task, self._host, self._model = flags.task_of(options), flags.host_of(options), model_of(options)
        self._registry_paths = tuple(map(Path, options.registry))
        self._options = options
        self._rubric = Path(options.rubric) if options.rubric else None
        self._registry = lru_cache(maxsize=64)(load_registry)
        self._checker = lru_cache(maxsize=256)(self._new_checker)
        # A bad flag stops the run; only a record's own registry or rubric is that record's error.
        if self._registry_paths:
            self._checker(self._registry_paths, self._host, self._rubric)
        elif self._rubric:
            read_rubric(self._rubric)

    def _new_checker(self, registry: tuple[Path, ...], host: Host, rubric: Path | None) -> Checker:
        if not registry:
            raise InputError("no registry; give the record a `registry`, or name one with --registry")
        return Checker(self._registry(*registry), host=host, rubric=rubric, model=self._model)

    def check(self, candidate: Candidate) -> Report:
        try:
            checker = self._checker(
                candidate.registry or self._registry_paths,
                candidate.host or self._host,
                candidate.rubric or self._rubric,
            )
            task = self._task if candidate.task is None else candidate.task
            code = self._fixed(checker, candidate, task) if self._options.fix or self._options.diff else candidate.code
            return replace(checker.check(code, task, observations=candidate.observations), id=candidate.id)
        except InputError as error:
            cause = str(error)
        except Exception as error:  # Our own bug must keep the gate shut, and must not end the batch.
            cause = f"internal error: {type(error).__name__}: {error}"
        return Report(candidate.id, error=f"{candidate.place or candidate.id}: {cause}")

    def _fixed(self, checker: Checker, candidate: Candidate, task: str | None) -> str:
        """Apply or show the fixes. Returns the program as it now stands, which is what the gate judges."""
        name, code = str(candidate.id), str(candidate.code)
        is_stdin, fixed = name == name_of(STDIN), fix(checker, code, task, unsafe=self._options.unsafe_fixes)
        if self._options.diff:
            sys.stdout.flush()
            sys.stdout.buffer.write(diff_of(None if is_stdin else Path(name), code, fixed.code))
        elif is_stdin:
            sys.stdout.write(fixed.code)
        else:
            write_back(name, fixed.code)
        done = "would fix" if self._options.diff else "fixed"
        for each in fixed.applied:
            say(f"{name}:{each.line}: {done} ({'safe' if each.safe else 'unsafe'}): {each.description}")
        if fixed.withheld:
            say(f"{name}: {counted(len(fixed.withheld), 'more finding')} can be fixed with --unsafe-fixes")
        return code if self._options.diff else fixed.code

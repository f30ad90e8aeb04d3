"""Check programs against a registry, without running them."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import get_args

from contractcheck.cli import options as flags
from contractcheck.cli.model_options import add_model_flags, model_of
from contractcheck.cli.progress import with_progress
from contractcheck.cli.startup import lasting
from contractcheck.cli.status import Status, say
from contractcheck.discovery import modules_by_name
from contractcheck.english.words import listing
from contractcheck.errors import InputError
from contractcheck.output.details import Detailed
from contractcheck.output.formats import needs_of
from contractcheck.project.inputs import STDIN, is_batch, name_of
from contractcheck.project.job import Job, JobOptions, JobResult
from contractcheck.project.programs import scripts_left_out
from contractcheck.project.runs import checked, count_of, files_to_check
from contractcheck.project.settings.settings import FailOn
from contractcheck.project.setups import Setups
from contractcheck.project.tally import Tally
from contractcheck.report import Report

FORMATS = modules_by_name("contractcheck.output.formats")
DEFAULT_CONCURRENCY = 8


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a program, a folder, a .jsonl batch, or - for standard input")
    flags.add_context(parser)
    flags.add_rubric(parser)
    add("--exclude", action="append", default=[], metavar="PATTERN", help="skip matching files in a folder")
    add("--format", choices=FORMATS, default="text", help="the output format (default: text)")
    add("-v", "--verbose", action="store_true", help="list every reason why an item is undecided")
    add("--statistics", action="store_true", help="count the findings by rule, instead of listing them")
    add("--fail-on", choices=get_args(FailOn), help="exit 1 on this severity or worse (default: error)")
    flags.add_fixing(parser)
    add("-j", "--jobs", type=_jobs, default=1, metavar="N", help="check in N processes; `auto` is one for each core")
    flags.add_selection(parser)
    add = parser.add_argument_group("baselines, ignore comments and headers").add_argument
    add("--baseline", type=Path, metavar="FILE", help="ignore the findings that are recorded in this file")
    add("--update-baseline", action="store_true", help="write the current findings to the baseline")
    add("--allow-ignore-comments", action=BooleanOptionalAction, help="honour `# contractcheck: ignore[rule]`")
    add("--allow-headers", action=BooleanOptionalAction, help="honour `# task:` and `# registry:`")
    models = add_model_flags(parser, "writes the task's rubric if none is given, and grades the undecided items")
    models.add_argument(
        "--concurrency",
        type=_positive,
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help="the most model requests in flight, over all jobs (default: %(default)s)",
    )


def run(options: Namespace) -> Status:
    finder = flags.finder_of(options)
    if not options.paths and sys.stdin.isatty():
        raise InputError("nothing to check; name a path, or - for standard input")
    files = files_to_check(options.paths or [STDIN], options.exclude, finder)
    model, setups = model_of(options), Setups(finder, baseline_may_be_new=options.update_baseline)
    with lasting():
        _prepare(options, files, setups)
    job_options = JobOptions(
        task=flags.task_of(options),
        fix=options.fix,
        diff=options.diff,
        unsafe_fixes=options.unsafe_fixes,
        update_baseline=options.update_baseline,
        has_model=model is not None,
        needs=needs_of(FORMATS[options.format]),
    )
    tally = Tally(setups, options.update_baseline)
    # Standard output is the diff's, or the fixed program's, when there is one.
    out = sys.stderr if options.diff or (options.fix and STDIN in files) else sys.stdout
    only_statistics = options.statistics and options.format == "text"
    with ExitStack() as stages:
        results = stages.enter_context(
            closing(checked(files, Job(job_options, setups), options.jobs, model, options.concurrency))
        )
        if sys.stderr.isatty():
            shows_reports = out.isatty() and not only_statistics
            shown = with_progress(results, lambda: count_of(files), lambda result: shows_reports or _speaks(result))
            results = stages.enter_context(closing(shown))
        if (first := next(results, None)) is None:
            raise InputError(f"{listing(map(name_of, files))}: no program to check")
        reports = _reports(chain([first], results), tally, options.verbose)
        if only_statistics:
            deque(reports, maxlen=0)
        else:
            FORMATS[options.format].write(reports, out)
    out.flush()
    if not tally.has_seen_code:
        raise InputError(f"{listing(map(name_of, files))}: nothing was checked, as there is no code")
    if options.statistics:
        print(*tally.statistics(), sep="\n", file=out if only_statistics else sys.stderr)
    for remark in chain(tally.update_baselines(), tally.remarks(), filter(None, [scripts_left_out(options.paths)])):
        say(remark)
    if tally.has_grader_errors:
        return Status.NO_USABLE_ANSWER
    return Status.UNUSABLE_INPUT if tally.has_unreadable_input else Status.FAILED if tally.fails else Status.OK


def _prepare(options: Namespace, files: list[str], setups: Setups) -> None:
    """Whatever would spoil the whole run stops it here, before anything is written."""
    if options.unsafe_fixes and not (options.fix or options.diff):
        raise InputError("--unsafe-fixes needs --fix or --diff")
    if (options.fix or options.diff) and any(map(is_batch, files)):
        raise InputError("--fix and --diff take programs, not a .jsonl batch")
    if options.update_baseline and (options.model or options.diff):
        raise InputError("--update-baseline cannot be used with --model or --diff")
    setups.prepare(None if file == STDIN else file for file in files)
    if options.update_baseline and not setups.baselines:
        raise InputError("--update-baseline needs --baseline, or `baseline` in the settings")


def _reports(results: Iterable[JobResult], tally: Tally, is_verbose: bool) -> Iterator[Report]:
    for result in results:
        report = result.report
        if isinstance(result.output, bytes):
            sys.stdout.flush()
            sys.stdout.buffer.write(result.output)
            sys.stdout.flush()
        elif result.output:
            sys.stdout.write(result.output)
        for message in result.messages:
            say(message)
        if report.error:
            say(f"error: {report.error}")
        elif report.grader_error:
            say(f"grader error on {report.id}: {report.grader_error}")
        yield Detailed.of(report, shuts_gate=tally.add(result), is_verbose=is_verbose)


def _speaks(result: JobResult) -> bool:
    return bool(result.output or result.messages or result.report.error or result.report.grader_error)


def _jobs(text: str) -> int:
    if text != "auto":
        return _positive(text)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)

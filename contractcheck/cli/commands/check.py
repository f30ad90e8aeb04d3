"""Check programs against a registry, without running them."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import get_args

from contractcheck.cli import options as flags
from contractcheck.cli.model_options import add_model_flags, model_of
from contractcheck.cli.progress import with_progress
from contractcheck.cli.status import Status, say
from contractcheck.cli.tally import Tally
from contractcheck.discovery import modules_by_name
from contractcheck.english.words import listing
from contractcheck.errors import InputError
from contractcheck.models.model import Model
from contractcheck.output.details import Detailed
from contractcheck.output.formats import needs_of
from contractcheck.project.batches import records
from contractcheck.project.fixing import add_fix_flags
from contractcheck.project.inputs import STDIN, candidates, expand, is_batch, name_of
from contractcheck.project.job import Job, JobResult, failure
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.reading import checked_patterns
from contractcheck.project.settings.settings import FailOn
from contractcheck.project.setups import Setups
from contractcheck.report import Report

FORMATS = modules_by_name("contractcheck.output.formats")
DEFAULT_CONCURRENCY = 8
# Few records may need the model, so the search for more of them has to run well ahead of the oldest.
RESULTS_AHEAD_PER_REQUEST = 64


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a program, a folder, a .jsonl batch, or - for standard input")
    flags.add_context(parser)
    flags.add_rubric(parser)
    add("--exclude", action="append", default=[], metavar="PATTERN", help="leave these files of a folder out")
    add("--format", choices=FORMATS, default="text")
    add("--statistics", action="store_true", help="count the findings by rule, in place of the text report")
    add("--fail-on", choices=get_args(FailOn), help="the least that shuts the gate (default: error)")
    add_fix_flags(parser)
    add("-j", "--jobs", type=_jobs, default=1, metavar="N", help="check in N processes; `auto` is one for each core")
    flags.add_selection(parser)
    add = parser.add_argument_group("accepted findings, and the checked code's own say").add_argument
    add("--baseline", type=Path, metavar="FILE", help="accept the findings that this file holds")
    add("--update-baseline", action="store_true", help="write the present findings to the baseline")
    add("--allow-ignore-comments", action=BooleanOptionalAction, help="honour `# contractcheck: ignore[rule]`")
    add("--allow-headers", action=BooleanOptionalAction, help="honour `# task:` and `# registry:`")
    models = add_model_flags(parser, "writes the task's rubric if none is given, and grades the undecided items")
    models.add_argument(
        "--concurrency",
        type=_positive,
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help="requests to the model at a time, over all jobs (default: %(default)s)",
    )


def run(options: Namespace) -> Status:
    finder = flags.finder_of(options)
    files = _files(options, finder)
    model, setups = model_of(options), Setups(finder, baseline_may_be_new=options.update_baseline)
    _prepare(options, files, setups)
    job, tally = Job(options, setups, needs_of(FORMATS[options.format])), Tally(setups, options.update_baseline)
    # Standard output is the diff's, or the fixed program's, when there is one.
    out = sys.stderr if options.diff or (options.fix and STDIN in files) else sys.stdout
    only_statistics = options.statistics and options.format == "text"
    with ExitStack() as stages:
        results = _results(options, files, job, model, stages)
        if sys.stderr.isatty():
            shows_reports = out.isatty() and not only_statistics
            shown = with_progress(results, lambda: _count(files), lambda result: shows_reports or _speaks(result))
            results = stages.enter_context(closing(shown))
        if (first := next(results, None)) is None:
            raise InputError(f"{listing(map(name_of, files))}: no program to check")
        reports = _reports(chain([first], results), tally)
        if only_statistics:
            deque(reports, maxlen=0)
        else:
            FORMATS[options.format].write(reports, out)
    out.flush()
    if not tally.has_seen_code:
        raise InputError(f"{listing(map(name_of, files))}: nothing was checked, as there is no code")
    if options.statistics:
        print(*tally.statistics(), sep="\n", file=out if only_statistics else sys.stderr)
    for remark in chain(tally.update_baselines(), tally.remarks()):
        say(remark)
    return tally.status


def _files(options: Namespace, finder: SettingsFinder) -> list[str]:
    """A file that is named is checked, whatever is excluded."""
    if not options.paths and sys.stdin.isatty():
        raise InputError("nothing to check; name a path, or - for standard input")
    unwanted = checked_patterns(Path(), options.exclude, "--exclude")
    files = [
        file
        for path in options.paths or [STDIN]
        for file in expand([path])
        if file == path or not (unwanted.match(Path(file)) or finder.excludes(Path(file), Path(path)))
    ]
    if not files:
        raise InputError(f"{listing(options.paths)}: no program to check, as every file is excluded")
    # A file that is reached twice is checked once: two workers must not both fix it.
    return list({os.path.normpath(file): file for file in files}.values())


def _prepare(options: Namespace, files: list[str], setups: Setups) -> None:
    """Whatever would spoil the whole run stops it here, before anything is written."""
    if options.unsafe_fixes and not (options.fix or options.diff):
        raise InputError("--unsafe-fixes needs --fix or --diff")
    if (options.fix or options.diff) and any(map(is_batch, files)):
        raise InputError("--fix and --diff take programs, not a .jsonl batch")
    if options.update_baseline and (options.model or options.diff):
        raise InputError("--update-baseline goes with neither --model nor --diff")
    for file in (None if file == STDIN else file for file in files):
        setups.prepare(file)
        settings = setups.settings_for(file)
        if file is None and not (settings.registries or settings.allow_headers):
            raise InputError(flags.NO_REGISTRY)
    if options.update_baseline and not setups.baselines:
        raise InputError("--update-baseline needs --baseline, or `baseline` in the settings")


def _results(
    options: Namespace, files: list[str], job: Job, model: Model | None, stages: ExitStack
) -> Iterator[JobResult]:
    """Models are asked from this process alone, so that there is one limit on requests and one rubric for a task."""
    results: Iterator[JobResult] = map(job.check, candidates(files))
    if options.jobs > 1:
        from contractcheck.project.workers import in_processes

        results = stages.enter_context(closing(in_processes(job.check, candidates(files), options.jobs, failure)))
    if model:
        from contractcheck.project.threads import in_order

        tasks = (job.grading(result, model) for result in results)
        graded = in_order(tasks, options.concurrency, options.concurrency * RESULTS_AHEAD_PER_REQUEST)
        results = stages.enter_context(closing(graded))
    return results


def _reports(results: Iterable[JobResult], tally: Tally) -> Iterator[Report]:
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
        yield Detailed.of(report, shuts_gate=tally.add(result) != Status.OK)


def _speaks(result: JobResult) -> bool:
    return bool(result.output or result.messages or result.report.error or result.report.grader_error)


def _count(files: list[str]) -> int | None:
    """None if a batch is a pipe, which can be read only once."""
    batches = [Path(file) for file in files if is_batch(file)]
    with suppress(InputError):
        if all(batch.is_file() for batch in batches):
            return len(files) - len(batches) + sum(1 for batch in batches for _ in records(batch))
    return None


def _jobs(text: str) -> int:
    if text != "auto":
        return _positive(text)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)

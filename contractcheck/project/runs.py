"""Checks many files: which ones, and in how many processes and threads."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from contractcheck.english.words import listing
from contractcheck.errors import InputError
from contractcheck.json_lines import records
from contractcheck.models.model import Model
from contractcheck.project.helper_findings import HelperFindings
from contractcheck.project.inputs import candidates, expand, is_batch
from contractcheck.project.job import Job, JobResult, failure
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.reading import checked_patterns
from contractcheck.project.siblings import helpers_last

# Few records may need the model, so the search for more of them has to run well ahead of the oldest.
RESULTS_AHEAD_PER_REQUEST = 64


def files_to_check(paths: Sequence[str], exclude: Sequence[str], finder: SettingsFinder) -> list[str]:
    """A file that is named is checked, whatever is excluded."""
    unwanted = checked_patterns(Path(), exclude, "--exclude")
    files = [
        file
        for path in paths
        for file in expand([path])
        if file == path or not (unwanted.match(Path(file)) or finder.excludes(Path(file), Path(path)))
    ]
    if not files:
        raise InputError(f"{listing(paths)}: no program to check, as every file is excluded")
    # A file that is reached twice is checked once: two workers must not both fix it.
    return helpers_last(list({os.path.normpath(file): file for file in files}.values()))


def checked(
    files: list[str], job: Job, processes: int = 1, model: Model | None = None, concurrency: int = 1
) -> Generator[JobResult, None, None]:
    """In order. Models are asked from this process alone: one limit on requests, and one rubric for a task."""
    results: Iterator[JobResult] = map(job.check, candidates(files))
    with ExitStack() as stages:
        if processes > 1:
            from contractcheck.project.workers import in_processes

            results = stages.enter_context(closing(in_processes(job.check, candidates(files), processes, failure)))
        if model:
            from contractcheck.project.threads import in_order

            tasks = (job.grading(result, model) for result in results)
            graded = in_order(tasks, concurrency, concurrency * RESULTS_AHEAD_PER_REQUEST)
            results = stages.enter_context(closing(graded))
        helpers = HelperFindings()
        for result in results:
            helpers.add(str(result.report.id), result.in_helpers)
            result.report = helpers.merged_into(result.report)
            yield result
        yield from map(JobResult, helpers.left_over())


def count_of(files: list[str]) -> int | None:
    """How many programs there are; None if a batch is a pipe, which can be read only once."""
    batches = [Path(file) for file in files if is_batch(file)]
    with suppress(InputError):
        if all(batch.is_file() for batch in batches):
            return len(files) - len(batches) + sum(1 for batch in batches for _ in records(batch))
    return None

"""Measure the gate on labelled programs, or compare ways of repairing on runnable tasks."""

import json
import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from contractcheck import __version__
from contractcheck.cli.model_options import add_model_flags, grader_of, model_of
from contractcheck.cli.status import Status, say
from contractcheck.english.words import counted, names
from contractcheck.errors import InputError, ModelError
from contractcheck.evaluation.api_bank import read_api_bank
from contractcheck.evaluation.bench import Effort, Unreachable
from contractcheck.evaluation.comparison import compare_methods
from contractcheck.evaluation.execution import Limits
from contractcheck.evaluation.experiment import BASELINE, Experiment, interleaved
from contractcheck.evaluation.journal import Journal, open_journal
from contractcheck.evaluation.methods import METHODS
from contractcheck.evaluation.saved_rubrics import read_rubrics, rubric_file, write_rubric
from contractcheck.evaluation.suites import Task, read_cases, read_tasks
from contractcheck.extras import needs_extra
from contractcheck.files import write_atomically
from contractcheck.models.api_model import TIMEOUT_SECONDS, ApiModel
from contractcheck.project.threads import in_order
from contractcheck.repair.loop import DEFAULT_PATIENCE, DEFAULT_ROUNDS

if TYPE_CHECKING:
    from contractcheck.evaluation.page import Page

RESULT_VERSION = 1
MOST_OUTAGES_IN_A_ROW = 3

T = TypeVar("T")


def add_arguments(parser: ArgumentParser) -> None:
    modes = parser.add_subparsers(required=True, dest="mode", metavar="MODE")

    def mode(name: str, purpose: str, suite: str) -> ArgumentParser:
        command = modes.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        add = command.add_argument
        add("suite", type=Path, metavar="FOLDER", help=suite)
        add("--out", type=Path, default=f"eval-{name}", metavar="DIR", help="for the results (default: %(default)s)")
        add("--format", choices=("text", "json"), default="text", help="of standard output")
        add("--seed", type=_whole(0, 2**32 - 1), default=0, metavar="N", help="for resampling, and the tasks' order")
        return command

    for labelled in (
        mode("programs", "compare the checker's verdicts with labels", "holds cases.jsonl; or that file itself"),
        mode("api-bank", "count false alarms on API-Bank's gold calls", "holds apis/ and lv1-lv2-samples/"),
    ):
        labelled.add_argument("--resamples", type=_whole(0), default=2000, metavar="N", help="default: %(default)s")
        add_model_flags(labelled, "writes each task's rubric, and grades the undecided items")
    _add_task_flags(mode("tasks", "compare methods by running what they write", "holds tasks.jsonl and tools.py"))
    purpose = "have a model write and save the rubrics that a suite's tasks lack"
    rubrics = modes.add_parser("rubrics", help=purpose, description=purpose, allow_abbrev=False)
    rubrics.add_argument("suite", type=Path, metavar="FOLDER", help="holds tasks.jsonl")
    rubrics.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for `eval tasks --rubrics`")
    add_model_flags(rubrics, "writes the rubrics", required=True)


def _add_task_flags(parser: ArgumentParser) -> None:
    add_model_flags(parser, "writes and repairs the programs, and by default judges them", required=True, grader=True)
    methods = f"with commas between them (default: {', '.join(METHODS)})"
    parser.add_argument("--methods", type=_methods, default=list(METHODS), metavar="NAMES", help=methods)
    parser.add_argument(
        "--rubrics",
        type=Path,
        metavar="DIR",
        help="take each task's rubric from DIR/ID.yaml; then only a --grader-model grades",
    )
    parser.add_argument("--unsafe-fixes", action="store_true", help="also use the unsafe deterministic fixes")
    for flag, kind, default, purpose in (
        ("--trials", _whole(1), 1, "first drafts for each task"),
        ("--max-rounds", _whole(0), DEFAULT_ROUNDS, "programs that a method may ask for after the draft"),
        ("--patience", _whole(1), DEFAULT_PATIENCE, "repairs in a row that may bring no improvement"),
        ("--max-calls", _whole(1), None, "model calls that a method may make for a task, with the draft's"),
        ("--candidates", _whole(1), 1, "programs that the analysis may choose among in each round"),
        ("--jobs", _whole(1, 256), 1, "trials that run at the same time"),
        ("--max-tasks", _whole(1), None, "use only so many tasks, from all families"),
        ("--max-tokens", _whole(1), None, "the longest reply; a small model can ramble until its context is full"),
        ("--reply-seconds", _whole(1, 10**6), TIMEOUT_SECONDS, "how long to wait for a reply"),
        ("--minutes", _amount, None, "start no further task after this long; 0 only writes the report"),
        ("--run-seconds", _amount, 10.0, "how long one program may run"),
        ("--run-megabytes", _whole(1, 2**30), 2048, "how much memory one program may take"),
    ):
        shown = "" if default is None else " (default: %(default)s)"
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=purpose + shown)


def run(options: Namespace) -> Status:
    return {"tasks": _run_tasks, "rubrics": _run_rubrics}.get(options.mode, _run_programs)(options)


def _run_programs(options: Namespace) -> Status:
    with needs_extra("eval"):
        from contractcheck.evaluation.labelled import check_cases, evaluate_programs
        from contractcheck.evaluation.labelled_page import labelled_page

    cases, model = (read_cases if options.mode == "programs" else read_api_bank)(options.suite), model_of(options)
    _make_folder(options.out)
    reports = list(check_cases(_with_progress(cases, "program"), model))
    figures = evaluate_programs(cases, reports, options.resamples, options.seed)
    _publish(options, {"model": options.model, "resamples": options.resamples}, figures, labelled_page)
    for error in dict.fromkeys(report.grader_error for report in reports if report.grader_error):
        say(f"grader error: {error}")
    return Status.NO_USABLE_ANSWER if figures["counts"]["grader_errors"] else Status.OK


def _run_tasks(options: Namespace) -> Status:
    with needs_extra("eval"):
        from contractcheck.evaluation.comparison_page import comparison_page

    if options.cache:
        raise InputError(
            "--cache would give every sample the same reply, at no cost; the journal in --out resumes a run"
        )
    suite, model = read_tasks(options.suite), model_of(options)
    assert model is not None
    grader, limits = grader_of(options) or model, Limits(options.run_seconds, options.run_megabytes)
    for each in (model, grader):
        if isinstance(each, ApiModel):
            each.max_tokens, each.timeout = options.max_tokens or each.max_tokens, options.reply_seconds
    effort = Effort(options.max_rounds, options.patience, options.max_calls, options.candidates, options.unsafe_fixes)
    rubrics = read_rubrics(options.rubrics, suite.tasks) if options.rubrics else None
    experiment = Experiment(suite, model, grader, effort, limits, rubrics, not rubrics or bool(options.grader_model))
    fixed = experiment.settings() | {"max_tokens": options.max_tokens}
    tasks = interleaved(suite.tasks, options.seed)[: options.max_tasks]
    experiment.verify_tools()
    _make_folder(options.out)
    with open_journal(options.out / "journal.jsonl", fixed) as journal:
        if (began := (fixed := journal.settings)["contractcheck"]) != __version__ and options.minutes != 0:
            advice = "--minutes 0 gives its report; for a new run, name another folder with --out"
            raise InputError(f"{options.out}: this run began with release {began}, and cannot continue; {advice}")
        unfinished = _attempt_all(experiment, journal, tasks, options)
    figures = compare_methods(tasks, journal.attempts, options.methods, options.trials, options.max_rounds)
    chosen = {"model": options.model, "grader": options.grader_model or options.model, "methods": options.methods}
    notes = {"doubtful": suite.doubtful, "unfinished": unfinished}
    _publish(options, fixed | chosen | {"trials": options.trials}, notes | figures, comparison_page)
    if figures["counts"]["trials_done"] < len(tasks) * options.trials:
        say("the run is not complete; the same command goes on with it")
    return Status.NO_USABLE_ANSWER if unfinished else Status.OK


def _attempt_all(experiment: Experiment, journal: Journal, tasks: Sequence[Task], options: Namespace) -> list[Any]:
    """Returns the trials that a model did not answer for. One task may be too long for it, so the others go on."""
    deadline = math.inf if options.minutes is None else monotonic() + 60 * options.minutes
    unfinished, in_a_row = [], 0

    def attempt(task: Task, trial: int) -> None:
        nonlocal in_a_row
        is_done = all((task.id, trial, method) in journal.attempts for method in options.methods)
        if is_done or monotonic() >= deadline or in_a_row >= MOST_OUTAGES_IN_A_ROW:
            return
        try:
            experiment.attempt(journal, task, trial, options.methods)
            in_a_row = 0
        except Unreachable as error:
            say(f"{task.id}: {error}")
            unfinished.append({"task": task.id, "trial": trial, "error": str(error)})
            in_a_row += 1

    trials = [partial(attempt, task, trial) for trial in range(options.trials) for task in tasks]
    with closing(in_order(trials, options.jobs, ahead=len(trials))) as finished:
        for _ in _with_progress(trials, "trial"):
            next(finished)
    return unfinished


def _run_rubrics(options: Namespace) -> Status:
    suite, model, status = read_tasks(options.suite), model_of(options), Status.OK
    assert model is not None
    _make_folder(options.out)
    missing = [task for task in suite.tasks if not rubric_file(options.out, task).is_file()]
    for task in _with_progress(missing, "rubric"):
        try:
            write_rubric(options.out, task, model)
        except ModelError as error:
            say(f"{task.id}: no rubric was written: {error}")
            status = Status.NO_USABLE_ANSWER
    saved = sum(rubric_file(options.out, task).is_file() for task in suite.tasks)
    say(f"{options.out} has rubrics for {saved} of {counted(len(suite.tasks), 'task')}")
    return status


def _publish(
    options: Namespace, settings: dict[str, Any], figures: dict[str, Any], page_of: "Callable[[dict[str, Any]], Page]"
) -> None:
    result = {
        "version": RESULT_VERSION,
        "kind": "tasks" if options.mode == "tasks" else "programs",
        "suite": options.suite.resolve().name,
        "settings": {"contractcheck": __version__, **settings, "seed": options.seed},
        **figures,
    }
    as_json, page = json.dumps(result, indent=2), page_of(result)
    write_atomically(options.out / "result.json", f"{as_json}\n".encode())
    write_atomically(options.out / "report.html", page.as_html().encode(errors="backslashreplace"))
    print(as_json if options.format == "json" else page.as_text())
    say(f"wrote {options.out / 'result.json'} and {options.out / 'report.html'}")


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: the folder cannot be made: {(error.strerror or str(error)).lower()}") from error


def _with_progress(items: Sequence[T], unit: str) -> Iterable[T]:
    from tqdm import tqdm

    return tqdm(items, unit=unit, disable=None, leave=False)


def _methods(text: str) -> list[str]:
    chosen = {BASELINE, *map(str.strip, text.split(","))}
    if unknown := sorted(chosen - METHODS.keys()):
        raise ArgumentTypeError(f"no method is named {names(unknown, 'or')}; the methods are {names(METHODS)}")
    return [method for method in METHODS if method in chosen]


def _whole(least: int, most: float = math.inf) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be at least {least}" if int(text) < least else f"must be at most {most}")
        return int(text)

    return integer


def _amount(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise ArgumentTypeError("must be a number, 0 or more")
    return float(text)

"""Have a model repair a program, or write one, until every rubric item holds."""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import count

from contractcheck.cli import options as flags
from contractcheck.cli.model_options import add_model_flags, grader_of, model_of
from contractcheck.cli.status import Status, say
from contractcheck.english.words import counted
from contractcheck.errors import InputError
from contractcheck.output.terminal import printable
from contractcheck.project.inputs import read_program
from contractcheck.repair.loop import DEFAULT_PATIENCE, DEFAULT_ROUNDS, refine
from contractcheck.repair.results import Round

_STATUSES = {"satisfied": Status.OK, "grader_error": Status.NO_USABLE_ANSWER}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", metavar="PATH", help="the program, or - for standard input; left out, the model drafts one")
    flags.add_context(parser)
    flags.add_rubric(parser)
    flags.add_selection(parser)
    add_model_flags(parser, "the model that repairs, and by default grades", required=True, grader=True)
    add("--max-rounds", type=int, default=DEFAULT_ROUNDS, metavar="N", help="repairs at most (default: %(default)s)")
    add(
        "--candidates",
        type=int,
        default=1,
        metavar="N",
        help="sample up to N programs a round, and keep the one that the analysis ranks best (default: %(default)s)",
    )
    add(
        "--patience",
        type=int,
        default=DEFAULT_PATIENCE,
        metavar="N",
        help="repairs in a row that may bring no improvement (default: %(default)s)",
    )
    add(
        "--threshold",
        type=float,
        default=1.0,
        metavar="SCORE",
        help="the score, from 0 to 1, that is enough if no item fails",
    )
    add("--token-budget", type=int, metavar="N", help="start no further request once this many tokens are spent")
    add("--unsafe-fixes", action="store_true", help="also use the unsafe deterministic fixes")
    add("--static-only", action="store_true", help="write no rubric and grade nothing; repair until no finding is left")
    add("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> Status:
    checker, model = flags.checker_of(options, grader_of(options)), model_of(options)
    task = flags.task_of(options) or checker.options.rubrics.task
    if not task or model is None:
        raise InputError("refine needs a model and a task; give --model, and --task or --task-file")
    code, numbers = read_program(options.path) if options.path else None, count()

    def show_progress(latest: Round) -> None:
        verdict = f"rejected, as {latest.rejected}" if latest.rejected else latest.report.verdict
        say(
            f"round {next(numbers)} ({latest.written_by}): {verdict}; {counted(len(latest.report.findings), 'finding')}"
        )

    result = refine(
        checker,
        task,
        model=model,
        code=code,
        max_rounds=options.max_rounds,
        patience=options.patience,
        threshold=options.threshold,
        token_budget=options.token_budget,
        unsafe_fixes=options.unsafe_fixes,
        static_only=options.static_only,
        candidates=options.candidates,
        on_evaluation=show_progress if sys.stderr.isatty() else None,
    )
    if options.format == "json":
        print(json.dumps(result.to_dict(), indent=2))
    else:
        # In a pipe the program must arrive unchanged; on a terminal it must not act.
        sys.stdout.write("\n".join(map(printable, result.code.split("\n"))) if sys.stdout.isatty() else result.code)
    say(result.status)
    for line in result.review:
        say(f"  {line}")
    return _STATUSES.get(result.status, Status.FAILED)

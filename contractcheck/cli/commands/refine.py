"""Have a model repair a program, or write one, until every rubric item holds."""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import count

from contractcheck.cli import options as flags
from contractcheck.cli.candidates import read_program
from contractcheck.cli.status import Status, say
from contractcheck.errors import InputError
from contractcheck.repair.loop import DEFAULT_ROUNDS, Round, refine
from contractcheck.reporting.terminal import printable
from contractcheck.words import counted

_STATUSES = {"satisfied": Status.OK, "grader_error": Status.NO_USABLE_ANSWER}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="the program, or - for standard input; left out, the model drafts one"
    )
    flags.add_context(parser)
    flags.add_model(parser, "the model that repairs and grades", required=True)
    parser.add_argument(
        "--max-rounds", type=int, default=DEFAULT_ROUNDS, metavar="N", help="repairs at most (default: %(default)s)"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> Status:
    checker, task, model = flags.checker_of(options), flags.task_of(options), flags.model_of(options)
    if not task or model is None:
        raise InputError("refine needs a model and a task; give --model, and --task or --task-file")
    code, numbers = read_program(options.path) if options.path else None, count()

    def show_progress(latest: Round) -> None:
        verdict = f"rejected, as {latest.rejected}" if latest.rejected else latest.report.verdict
        say(f"round {next(numbers)}: {verdict}; {counted(len(latest.report.findings), 'finding')}")

    result = refine(checker, task, model=model, code=code, max_rounds=options.max_rounds, on_evaluation=show_progress)
    if options.format == "json":
        print(json.dumps(result.to_dict(), indent=2))
    else:
        # In a pipe the program must arrive unchanged; on a terminal it must not act.
        sys.stdout.write("\n".join(map(printable, result.code.split("\n"))) if sys.stdout.isatty() else result.code)
    say(result.status + (f": {result.error}" if result.error else ""))
    return _STATUSES.get(result.status, Status.FAILED)

"""Run a program in a sandbox against fake tools, and show the smallest outputs that break it."""

import json
import sys
from argparse import ArgumentParser, Namespace

from contractcheck.cli import options as flags
from contractcheck.cli.status import Status
from contractcheck.errors import InputError
from contractcheck.output.terminal import Paint, inert
from contractcheck.project.inputs import STDIN, name_of, read_program

_STATUSES = {"survives": Status.OK, "breaks": Status.FAILED, "not-simulated": Status.UNUSABLE_INPUT}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PROGRAM", help=f"a program, or {STDIN} for standard input")
    flags.add_context(parser)
    parser.add_argument("--runs", type=int, default=100, metavar="N", help="runs, each on new outputs (default: 100)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the fake outputs (default: 0)")
    parser.add_argument("--seconds", type=float, default=2.0, metavar="S", help="the time limit of a run (default: 2)")
    parser.add_argument(
        "--megabytes", type=int, default=128, metavar="MB", help="the memory limit of a run (default: 128)"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="the output format (default: text)")


def run(options: Namespace) -> Status:
    from contractcheck.testing.simulation.search import simulate
    from contractcheck.testing.simulation.text import lines_of

    if options.runs < 1:
        raise InputError("--runs: expected at least 1")
    checker, task, code = flags.checker_of(options), flags.task_of(options), read_program(options.path)
    limits = {"seconds": options.seconds, "megabytes": options.megabytes}
    simulation, name = (
        simulate(checker, code, task, runs=options.runs, seed=options.seed, **limits),
        name_of(options.path),
    )
    if options.format == "json":
        print(json.dumps({"id": name} | simulation.to_dict()))
    else:
        print("\n".join(map(inert, lines_of(simulation, name, code, Paint(sys.stdout)))))
    return _STATUSES[simulation.verdict]

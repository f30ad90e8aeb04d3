"""Show a program's tool calls, and which output feeds which parameter."""

from argparse import ArgumentParser, Namespace

from contractcheck.cli import options as flags
from contractcheck.cli.status import Status
from contractcheck.discovery import modules_by_name
from contractcheck.errors import InputError
from contractcheck.project.inputs import STDIN, name_of, read_program

FORMATS = modules_by_name("contractcheck.output.graphs")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=STDIN, metavar="PATH", help="a program, or - for standard input")
    flags.add_context(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="the output format (default: text)")


def run(options: Namespace) -> Status:
    checker, task, code = flags.checker_of(options), flags.task_of(options), read_program(options.path)
    try:
        graph = checker.graph(code, task)
    except InputError as error:
        raise InputError(f"{name_of(options.path)}: {error}") from error
    print(FORMATS[options.format].render(graph))
    return Status.OK

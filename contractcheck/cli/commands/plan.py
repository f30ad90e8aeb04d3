"""Say what a program will do: each write, how often it can run, and where its arguments come from."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

from contractcheck.assessor import Assessor
from contractcheck.cli import options as flags
from contractcheck.cli.status import Status, say
from contractcheck.english.words import counted
from contractcheck.project.inputs import STDIN, name_of, read_program
from contractcheck.project.siblings import find_module


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=STDIN, metavar="PATH", help="a program, or - for standard input")
    flags.add_context(parser)
    parser.add_argument(
        "--format", choices=("text", "markdown", "json"), default="text", help="the output format (default: text)"
    )


def run(options: Namespace) -> Status:
    checker, task, code = flags.checker_of(options), flags.task_of(options), read_program(options.path)
    finder = None if options.path == STDIN else partial(find_module, options.path)
    assessment = Assessor(replace(checker.options, find_module=finder), task, in_steps=False).assess(code)
    plan, name = assessment.plan, name_of(options.path)
    if options.format == "json":
        print(json.dumps({"id": name} | plan.to_dict()))
    else:
        print(plan.markdown() if options.format == "markdown" else plan.text())
    if errors := sum(finding.severity == "error" for finding in assessment.report.findings):
        say(f"{name}: the program has {counted(errors, 'error')}; see `contractcheck check`")
    return Status.OK if plan.is_complete else Status.FAILED

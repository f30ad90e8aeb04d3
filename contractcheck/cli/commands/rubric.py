"""Write the rubric for a task: the contract items, or with --model the task's own."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from contractcheck.cli import options as flags
from contractcheck.cli.model_options import add_model_flags, model_of
from contractcheck.cli.status import Status, say
from contractcheck.english.words import counted
from contractcheck.errors import InputError, ModelError
from contractcheck.files import write_atomically
from contractcheck.rubric.language import SCHEMA_FILE

_HEADER = "# A contractcheck rubric. The built-in rules apply as well. Review it: a failed check blocks a program.\n"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_context(parser)
    add_model_flags(parser, "the model that writes the task's own items")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="a .yaml or .json file to write, in place of standard output"
    )
    parser.add_argument("--format", choices=("yaml", "json"), help="default: by the output's name, else yaml")
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema of rubric files, and nothing else")


def run(options: Namespace) -> Status:
    if options.schema:
        sys.stdout.write(SCHEMA_FILE.read_text(encoding="utf-8"))
        return Status.OK
    suffix = options.output.suffix.lower() if options.output else ".yaml"
    if suffix not in (".yaml", ".yml", ".json") or (options.format == "yaml" and suffix == ".json"):
        raise InputError(f"{options.output}: a rubric is read by its name's ending, which must be .yaml or .json")
    try:
        rubric = flags.checker_of(options, model_of(options)).rubric(flags.task_of(options))
    except ModelError as error:
        say(f"error: no rubric was written: {error}")
        return Status.NO_USABLE_ANSWER
    if options.format == "json" or suffix == ".json":
        text = json.dumps(rubric, indent=2) + "\n"
    else:
        from contractcheck.yaml_data import as_yaml

        text = _HEADER + as_yaml(rubric)
    if options.output:
        write_atomically(options.output, text.encode(errors="backslashreplace"))
    else:
        sys.stdout.write(text)
    say(f"{counted(len(rubric['items']), 'item')}, {sum('check' in item for item in rubric['items'])} with a check")
    return Status.OK

"""The `contractcheck` command. Each module of `commands` is one subcommand."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from contractcheck import __version__
from contractcheck.cli.status import Status, say
from contractcheck.discovery import modules_by_name
from contractcheck.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        status: Status = options.run(options)
        sys.stdout.flush()
    except InputError as error:
        say(f"error: {error}")
        return Status.UNUSABLE_INPUT
    except BrokenPipeError:
        # Python flushes once more at exit; give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="contractcheck", description="A linter and gate for tool-use code that models write."
    )
    parser.add_argument("--version", action="version", version=f"contractcheck {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in modules_by_name("contractcheck.cli.commands").items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser

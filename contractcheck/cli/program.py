"""Runs the subcommand that the arguments name, and turns what goes wrong into an exit status."""

import argparse
import errno
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress

from contractcheck import __version__
from contractcheck.cli import commands
from contractcheck.cli.startup import lasting, own_process
from contractcheck.cli.status import Status, say
from contractcheck.errors import InputError

# As a shell reports a command that SIGINT or SIGPIPE has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141
_STREAM_FAULTS: dict[int | None, str] = {
    errno.ENOSPC: "the output cannot be written: no space is left on the device",
    errno.EBADF: "standard input or output is closed, or is open the wrong way",
}


def run(arguments: Sequence[str] | None) -> int:
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BytesIO())
    if sys.stderr is None:  # `print` would fall back on standard output.
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        say("error: standard output is closed")
        return Status.UNUSABLE_INPUT
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A program that is passed through keeps its own line ends.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        return _run(arguments)
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except OSError as error:
        if error.errno not in _STREAM_FAULTS:
            raise
        with suppress(OSError):
            say(f"error: {_STREAM_FAULTS[error.errno]}")
        _discard_output()
        return Status.UNUSABLE_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _discard_output() -> None:
    """Python flushes once more at exit; give that somewhere to go."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(io.UnsupportedOperation):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _run(arguments: Sequence[str] | None) -> Status:
    if arguments is None:
        own_process()
    try:
        with lasting():
            options = _options(sys.argv[1:] if arguments is None else arguments)
        status: Status = options.run(options)
        return status
    except InputError as error:
        say(f"error: {error}")
        return Status.UNUSABLE_INPUT
    finally:
        sys.stdout.flush()


def _options(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="contractcheck", description="A linter and gate for tool-use code that models write."
    )
    parser.add_argument("--version", action="version", version=f"contractcheck {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    names = [found.name for found in pkgutil.iter_modules(commands.__path__) if not found.name.startswith("_")]
    # Only the help, or an error, has to show the commands that were not chosen.
    first = arguments[0] if arguments else None
    for name in [first] if first in names else [] if first == "--version" else names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser.parse_args(arguments)

"""Check the Python in a tool call of Claude Code or the Claude Agent SDK, as a PreToolUse hook."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from contractcheck.cli import options as flags
from contractcheck.cli.status import Status
from contractcheck.errors import InputError
from contractcheck.project.hook.decision import decide
from contractcheck.project.hook.payload import Payload


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", type=Path, help="take the settings from this file, and no other")


def run(options: Namespace) -> Status:
    """To the agent, status 2 blocks the call and any other failure lets it through. So every failure is status 2."""
    try:
        payload = Payload(sys.stdin.buffer.read() if sys.stdin else b"")
    except ValueError as error:
        raise InputError(f"the hook's input: {error}") from error
    try:
        if payload.may_hold_python([str(options.config)] if options.config else []):
            finder = flags.finder_of(options)
            if output := decide(payload, finder, flags.checker_for):
                print(json.dumps(output))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the check itself failed ({type(error).__name__}: {error})") from error
    return Status.OK

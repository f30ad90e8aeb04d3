"""What a gate refuses, and what it does when the model keeps failing."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from contractcheck.errors import InputError
from contractcheck.files import writing
from contractcheck.output.terminal import printable
from contractcheck.report import Report

Decision = Literal["run", "refuse", "let-through", "stop", "decline"]

LOG_VERSION = 1


class GateStopped(RuntimeError):
    """The gate has refused too many steps in a row. `report` is about the last one, which did not run."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, kw_only=True)
class Policy:
    """After `max_refusals` refusals in a row, `on_limit` decides about the next step that would be refused.

    A function given as `on_limit` gets that step's report, and returns True to run the step or False to stop.
    """

    block_on: Literal["error", "warning"] = "error"
    max_refusals: int = 3
    on_limit: Literal["raise", "ask", "allow"] | Callable[[Report], bool] = "raise"
    log: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.block_on not in ("error", "warning"):
            raise InputError(f"Policy: `block_on` is {self.block_on!r}; expected `error` or `warning`")
        if type(self.max_refusals) is not int or self.max_refusals < 0:
            raise InputError(f"Policy: `max_refusals` is {self.max_refusals!r}; expected a whole number, 0 or more")
        if not callable(self.on_limit) and self.on_limit not in ("raise", "ask", "allow"):
            raise InputError(f"Policy: `on_limit` is {self.on_limit!r}; expected `raise`, `ask`, `allow` or a function")
        if self.log is not None:
            # The code that runs may change the working directory.
            object.__setattr__(self, "log", Path(self.log).absolute())
            _append(self.log, b"")


def blocking_part(policy: Policy, report: Report) -> Report:
    findings = [finding for finding in report.findings if finding.severity in ("error", policy.block_on)]
    return replace(report, findings=findings)


def lets_through(policy: Policy, report: Report) -> bool:
    if isinstance(policy.on_limit, str) and policy.on_limit != "ask":
        return policy.on_limit == "allow" and not report.error  # Only a person waves on what was not checked.
    # Not truth: the coroutine of an async function, or the text "no", would pass for consent.
    return (policy.on_limit if callable(policy.on_limit) else _ask_at_terminal)(report) is True


def log_decision(policy: Policy, decision: Decision, refusals: int, task: str | None, report: Report) -> None:
    if policy.log is not None:
        entry = {"version": LOG_VERSION, "time": datetime.now(UTC).isoformat(), "decision": decision}
        entry |= {"refusals": refusals, "task": task, "code": report.code, "verdict": report.verdict}
        entry |= {"findings": list(map(asdict, report.findings)), "error": report.error}
        _append(policy.log, f"{json.dumps(entry)}\n".encode())


def log_refused_call(
    policy: Policy, task: str | None, tool: str, arguments: Mapping[str, object], item: str, error: str
) -> None:
    if policy.log is not None:
        entry = {"version": LOG_VERSION, "time": datetime.now(UTC).isoformat(), "decision": "refuse-call"}
        entry |= {"refusals": 0, "task": task, "code": "", "verdict": "fail", "findings": [], "error": error}
        entry |= {"tool": tool, "arguments": {name: repr(value) for name, value in arguments.items()}, "item": item}
        _append(policy.log, f"{json.dumps(entry)}\n".encode())


def _append(path: str | os.PathLike[str], line: bytes) -> None:
    """One write in append mode, so that gates in several threads or processes can share a file."""
    with writing(path), Path(path).open("ab", buffering=0) as file:
        file.write(line)


def _ask_at_terminal(report: Report) -> bool:
    shown = "\n".join(map(printable, f"{report.code}\n\n{report.feedback()}".split("\n")))
    print(
        f"{shown}\n\ncontractcheck keeps refusing the agent's steps. Run this one anyway? [y/N] ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    try:
        return input().strip().lower() in ("y", "yes")
    except (EOFError, OSError):  # Nobody is there.
        return False

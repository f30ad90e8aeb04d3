"""Runs a candidate against the real tools in a limited subprocess. That stops accidents; it is no sandbox."""

import ast
import json
import math
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from contractcheck.errors import InputError
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry

MOST_OUTPUT = 8 << 20
_CHILD = Path(__file__).with_name("_child.py")


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: int


@dataclass(frozen=True)
class Execution:
    output: str
    # None if the program gave none, or did not end well.
    answer: str | None
    error: str | None


@dataclass(frozen=True)
class Runner:
    """Runs the programs of one registry. `family` is the key of its tools in the module's `TOOLS`."""

    tools: Path
    family: str
    registry: Registry
    host: Host
    limits: Limits

    def verify(self) -> None:
        """A broken module would fail every task, after the model was paid."""
        if os.name != "posix":
            raise InputError("running candidates needs the process limits of Linux or macOS; on Windows, use WSL")
        if error := self.run("").error:
            raise InputError(f"{self.tools}: the tools for `{self.family}` cannot be loaded: {error}")

    def run(self, code: str) -> Execution:
        with TemporaryDirectory(prefix="contractcheck-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            (folder / "job.json").write_text(json.dumps(self._job(code)), encoding="utf-8")
            with (folder / "output.txt").open("w+b") as sink:
                error = self._wait_for(_start(folder, sink.fileno()))
                sink.seek(0)
                output = sink.read(MOST_OUTPUT).decode(errors="replace")
            outcome = {"error": error} if error else _outcome(folder / "outcome.json")
        answer = outcome.get("answer")
        if not outcome and not {"print", "any"}.isdisjoint(self.host.answer_ways) and output.strip():
            answer = output.strip().split("\n")[-1]
        return Execution(output, answer, outcome.get("error"))

    def _job(self, code: str) -> dict[str, Any]:
        names = self.host.dispatchers or [tool.python_name for tool in self.registry]
        return {
            "code": code,
            "tools": str(self.tools.resolve()),
            "family": self.family,
            "names": sorted({name.partition(".")[0] for name in names}),
            "answer": self.host.answer_ways,
            "answer_name": self.host.answer_name,
            "seconds": self.limits.seconds,
            "memory": self.limits.megabytes << 20,
            "output": MOST_OUTPUT,
        }

    def _wait_for(self, process: "subprocess.Popen[bytes]") -> str | None:
        """Why the process did not end by itself, if it did not."""
        try:
            status = process.wait(self.limits.seconds)
        except subprocess.TimeoutExpired:
            return f"the program ran for more than {self.limits.seconds:g} s"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # With whatever it has started.
            process.wait()
        if status == -signal.SIGXFSZ:
            return f"the program wrote more than {MOST_OUTPUT >> 20} MB"
        return f"the program's process ended with status {status}" if status else None


def _start(folder: Path, output: int) -> "subprocess.Popen[bytes]":
    environment = {"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder), "PYTHONHASHSEED": "0"}
    return subprocess.Popen(
        [sys.executable, "-B", "-P", "-u", "-X", "utf8", str(_CHILD)],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        env=environment,
        start_new_session=True,
    )


def _outcome(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {"error": "the program ended its process"}


def is_expected(answer: str, expected: object) -> bool:
    """Text must match exactly. Anything else is read as a Python literal or as JSON, with numbers to nine digits."""
    if isinstance(expected, str):
        return answer.strip() == expected.strip()
    for read in (ast.literal_eval, json.loads):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
            return _is_same(read(answer.strip()), expected)
    return False


def _is_same(found: object, expected: object) -> bool:
    if isinstance(found, bool) or isinstance(expected, bool):
        return found is expected
    if isinstance(found, int | float) and isinstance(expected, int | float):
        are_whole = isinstance(found, int) and isinstance(expected, int)
        return found == expected if are_whole else math.isclose(found, expected, rel_tol=1e-9)
    if isinstance(found, list | tuple) and isinstance(expected, list):
        return len(found) == len(expected) and all(map(_is_same, found, expected))
    if isinstance(found, dict) and isinstance(expected, dict):
        by_text = {str(key): value for key, value in found.items()}  # JSON has no other keys.
        return by_text.keys() == expected.keys() and all(_is_same(by_text[key], expected[key]) for key in expected)
    return found == expected

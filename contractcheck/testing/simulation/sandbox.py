"""Runs a program in pydantic-monty: a separate process, whose Python has no files, network or environment."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, Self

from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.hosts.host import Host, HostLike, load_host
from contractcheck.program.source import LINE_END, Span
from contractcheck.testing.simulation.subset import ANSWER_OUT, CALL_OUT, is_gap, prelude, with_imports_refused
from contractcheck.testing.values.objects import Instance, methods_of

with needs_extra("simulate"):
    import pydantic_monty as monty

Outcome = Literal["finished", "raised", "limit", "not-simulated"]

MOST_CALLS = 500
MOST_PRINTED = 1_000_000
# A fixed clock and fixed random numbers, so that a run can be repeated.
_POLICY: monty.OSPolicy = {"datetime": datetime(2030, 6, 12, 9, 30), "sleep": "zero", "random_start": {"seed": 0}}
_PAST_LIMIT = re.compile(r"\blimit\b.*\bexceeded|\bexceed\w*\b.*\blimit\b")


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    # The exception's class, where one was raised.
    exception: str | None = None
    message: str = ""
    # Where it stopped, in the last step: the outermost frame first.
    frames: list[Span] = field(default_factory=list)
    printed: str = ""
    # What it gave to `final_answer`, returned, or ended with.
    answer: Any = None

    @property
    def line(self) -> int | None:
        return self.frames[-1].line if self.frames else None


class _Stop(Exception):
    def __init__(self, run: Run) -> None:
        self.run = run


class Sandbox:
    """A context manager. Each `run` starts afresh, within `seconds` of its own work and `megabytes` of memory."""

    def __init__(self, *, seconds: float = 2.0, megabytes: int = 128) -> None:
        if not (0 < seconds <= 3600 and 0 < megabytes <= 65_536):
            raise InputError("a sandbox needs limits above 0, and of at most 3600 seconds and 65536 megabytes")
        self._seconds, self._megabytes = seconds, megabytes
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        # Where it can, the limit counts CPU time, so that a busy machine does not look like a slow program.
        clock: Literal["cpu", "wall"] = "cpu" if sys.platform == "linux" else "wall"
        try:
            pool = monty.Monty(max_processes=1, request_timeout=30 + 10 * self._seconds, execution_clock=clock)
            self._pool = self._exits.enter_context(pool)
        except (RuntimeError, OSError) as error:
            raise InputError(f"the sandbox cannot be started: {error}") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def run(self, code: str | Sequence[str], tools: Mapping[str, Any], host: HostLike = None) -> Run:
        """`code` is a program or a REPL's steps. `tools` run outside the sandbox, on copies of their arguments."""
        conventions, printed = load_host(host), monty.CollectString(MOST_PRINTED)
        steps = [
            LINE_END.sub("\n", step.removeprefix("\ufeff")) for step in ([code] if isinstance(code, str) else code)
        ]
        limits: monty.ResourceLimits = {
            "max_feed_duration_secs": self._seconds,
            "max_memory": self._megabytes * 2**20,
            "max_suspensions": 20 * MOST_CALLS,
        }
        try:
            with self._pool.checkout(limits=limits, os_policy=_POLICY, assert_message_annotations=False) as session:
                run = _Driver(session, conventions, printed).run(steps, tools)
        except monty.MontyCrashedError as error:
            run = Run("limit", "TimeoutError") if error.timed_out else Run("not-simulated", None, "the sandbox crashed")
        except (monty.MontyError, UnicodeError) as error:
            run = Run("not-simulated", message=str(error))
        if run.outcome == "limit" and run.exception:
            needs = {"TimeoutError": f"{self._seconds:g} s", "MemoryError": f"{self._megabytes} MB"}.get(run.exception)
            is_flood = len(printed.output) > MOST_PRINTED // 8 and run.exception == "MemoryError"
            run = replace(
                run, message="prints too much" if is_flood else f"needs more than {needs or 'the sandbox allows'}"
            )
        return replace(run, printed=printed.output)


class _Driver:
    """Answers each request that comes out of one session."""

    def __init__(self, session: monty.MontySession, host: Host, printed: monty.CollectString) -> None:
        self._session, self._host, self._printed = session, host, printed
        self._functions: list[Callable[..., Any]] = []
        self._calls = 0

    def run(self, steps: list[str], tools: Mapping[str, Any]) -> Run:
        self._session.feed_run(prelude("\n".join(steps), tools, self._host, self._functions))
        run = Run("finished")
        for number, step in enumerate(steps, 1):
            if run.outcome != "finished":
                return Run("not-simulated", message=f"an earlier step stops: {run.exception}: {run.message}")
            try:
                run = Run("finished", answer=self._fed(with_imports_refused(step, self._host)))
            except _Stop as stop:
                run = stop.run
            except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
                run = self._failure(error, f"<python-input-{number}>")
        return run

    def _fed(self, step: str) -> Any:
        state = self._session.feed_start(step, print_callback=self._printed)
        while not isinstance(state, monty.MontyComplete):
            if not isinstance(state, monty.FunctionSnapshot):
                state = state.resume_auto()
            elif state.is_os_function and state.function_name != "import":
                # Stopped here and not by an exception, which the program could catch and go on as no host would.
                line = step.encode()[: state.position.start].count(b"\n") + 1
                message = f"`{state.function_name}` needs files or the environment, and the sandbox has neither"
                raise _Stop(Run("not-simulated", None, message, [Span(line, 1, line, 1)]))
            elif state.function_name == ANSWER_OUT and len(state.args) == 1:
                raise _Stop(Run("finished", answer=state.args[0]))
            elif state.function_name == CALL_OUT:
                state = state.resume(self._call(state.args))
            else:
                state = state.resume_auto()
        return state.output

    def _call(self, request: tuple[Any, ...]) -> monty.ExternalResult:
        self._calls += 1
        if self._calls > MOST_CALLS:
            raise _Stop(Run("limit", message=f"makes more than {MOST_CALLS} tool calls"))
        try:
            number, positional, keywords = request
            result = self._functions[number](*positional, **keywords)
            return {"return_value": _sent(_awaited(result) if inspect.iscoroutine(result) else result)}
        except InputError as error:
            raise _Stop(Run("not-simulated", message=str(error))) from error
        except Exception as error:  # The tool's own exception is the program's to catch.
            return {"exception": error}

    def _failure(self, error: monty.MontyRuntimeError | monty.MontySyntaxError, file: str) -> Run:
        exception, message = error.display("type-msg").partition(":")[0], error.display("msg")
        frames = [Span(f.line, f.column, f.end_line, f.end_column) for f in error.traceback() if f.filename == file]
        if exception == "SystemExit" or message == "module 'sys' has no attribute 'exit'":
            return Run("finished")
        if exception in ("TimeoutError", "MemoryError", "RuntimeError") and _PAST_LIMIT.search(message):
            return Run("limit", exception, message, frames)
        return Run("not-simulated" if is_gap(exception, message, self._host) else "raised", exception, message, frames)


def _sent(value: Any) -> Any:
    """Monty takes in only those objects that are wrapped for it."""
    if isinstance(value, Instance):
        twin = type(value)(**_sent(vars(value)))
        return monty.ClassInstance(twin, eager_attrs="all", allowed_methods=set(methods_of(value)))
    if isinstance(value, dict):
        return {key: _sent(part) for key, part in value.items()}
    return type(value)(map(_sent, value)) if type(value) in (list, tuple) else value


def _awaited(coroutine: Any) -> Any:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    coroutine.close()
    raise InputError("an async tool that waits for something cannot be called from the sandbox")

"""Maps a function over a stream in other processes.

The standard pools cannot tell which item a process died of: one hangs, the other gives up on every item.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, islice
from queue import LifoQueue
from threading import Lock
from typing import IO, Any, Generic, TypeVar

from contractcheck.errors import InputError
from contractcheck.project.threads import in_order

T = TypeVar("T")
R = TypeVar("R")

LARGEST_CHUNK = 32
CHUNKS_AHEAD = 8
SECONDS_TO_STOP = 1


def in_processes(
    function: Callable[[T], R], items: Iterable[T], processes: int, failure: Callable[[T, str], R]
) -> Generator[R, None, None]:
    """In order. `failure` stands in for `function` on an item that a process died of."""
    pickled = pickle.dumps(function)
    workers = [_Worker(pickled, failure) for _ in range(processes)]
    idle = LifoQueue[_Worker[T, R]]()
    for worker in workers:
        idle.put(worker)

    def on_idle_worker(chunk: list[T]) -> list[R]:
        worker = idle.get()
        try:
            return list(worker.map(chunk))
        finally:
            idle.put(worker)

    tasks = (partial(on_idle_worker, chunk) for chunk in _chunks(iter(items), processes))
    try:
        with closing(in_order(tasks, processes, processes * CHUNKS_AHEAD)) as chunks:
            for results in chunks:
                yield from results
    finally:
        for worker in workers:
            worker.dismiss()


def _chunks(items: Iterator[T], processes: int) -> Iterator[list[T]]:
    """Small at first, so that a few items are shared out too."""
    for number in count():
        if not (chunk := list(islice(items, min(1 + number // processes, LARGEST_CHUNK)))):
            return
        yield chunk


class _Worker(Generic[T, R]):
    """A process that is started when needed, and again after it has died."""

    def __init__(self, function: bytes, failure: Callable[[T, str], R]) -> None:
        self._function, self._failure = function, failure
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._is_dismissed = Lock(), False

    def map(self, items: list[T]) -> Iterator[R]:
        left = deque(items)
        while left:
            process = self._running() or self._start()
            try:
                _send(process.stdin, list(left))
                while left:
                    yield _receive(process.stdout)
                    left.popleft()
            except RecursionError:
                if len(left) == 1:
                    yield self._failure(left.pop(), "the record is nested too deeply to hand to a worker")
                while left:
                    yield from self.map([left.popleft()])
            except (OSError, EOFError, pickle.UnpicklingError):
                # Each result is sent as it is ready, so the first one missing is the cause.
                yield self._failure(left.popleft(), f"the worker that was checking it {_end_of(process)}")

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed, process = True, self._process
        if process:
            process.terminate()
            _end_of(process)

    def _running(self) -> "subprocess.Popen[bytes] | None":
        if self._process and self._process.poll() is not None:
            _end_of(self._process)
            self._process = None
        return self._process

    def _start(self) -> "subprocess.Popen[bytes]":
        # `-P` keeps the working folder, where the checked programs lie, off the import path. In a session of its own
        # the process does not get the terminal's Ctrl-C; should we be killed, it ends when its input does.
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        with self._lock:
            if self._is_dismissed:
                raise InputError("the run has ended")
            try:
                process = self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
                )
            except OSError as error:
                raise InputError(f"--jobs: no worker can be started: {error}") from error
        try:
            _send(process.stdin, self._function)
            _receive(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise InputError(f"--jobs: a worker {_end_of(process)} as it started") from None
        return process


def _end_of(process: "subprocess.Popen[bytes]") -> str:
    try:
        process.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
    status = process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return f"was ended by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"


def _send(pipe: IO[bytes] | None, value: object) -> None:
    assert pipe is not None
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _receive(pipe: IO[bytes] | None) -> Any:
    assert pipe is not None
    return pickle.load(pipe)


def serve() -> None:
    """The worker's side."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a third party's rule prints must not get among the results.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # So that no half-written fix is left.
    with suppress(EOFError, OSError, pickle.UnpicklingError, KeyboardInterrupt), results:
        function = pickle.loads(_receive(sys.stdin.buffer))
        gc.freeze()
        _send(results, "ready")
        while True:
            for item in _receive(sys.stdin.buffer):
                _send(results, function(item))

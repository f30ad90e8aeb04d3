"""Gives the native parsers the stack that they need, whatever thread the caller is on."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

STACK_BYTES = 16 * 1024 * 1024

# The size of a new thread's stack is a setting of the whole process.
_SIZE_LOCK = threading.Lock()


def has_a_large_stack() -> bool:
    return threading.current_thread() is threading.main_thread()


def on_a_large_stack(work: Callable[[], T]) -> T:
    """A worker's stack can be as small as 128 KB, of which libcst takes about 10 KB for each nested block."""
    if has_a_large_stack():
        return work()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        with _SIZE_LOCK:
            usual = threading.stack_size(STACK_BYTES)
            try:
                result = pool.submit(work)
            finally:
                threading.stack_size(usual)
        return result.result()

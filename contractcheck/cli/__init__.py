"""The `contractcheck` command. Each module of `commands` is one subcommand."""

import io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(arguments: "Sequence[str] | None" = None) -> int:
    if arguments is None and sys.argv[1:2] == ["hook"] and _hook_has_no_work(sys.argv[2:]):
        return 0
    from contractcheck.cli.program import run

    return run(arguments)


def _hook_has_no_work(flags: list[str]) -> bool:
    """An agent waits for the hook before each tool call, so one without Python ends before all else is imported."""
    from contractcheck.project.hook.payload import Payload

    if sys.stdin is None or any(flag.startswith("-") and not flag.startswith("--config") for flag in flags):
        return False
    data = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(data))
    try:
        return not Payload(data).may_hold_python(flags)
    except Exception:  # The command meets it again, and reports it.
        return False

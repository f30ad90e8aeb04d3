"""Runs one candidate in a process of its own. Started by its path, so it imports nothing of contractcheck.

It reads `job.json` and writes `outcome.json`, both in the working folder.
"""

import ast
import importlib.util
import inspect
import json
import linecache
import resource
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

PROGRAM = "<program>"


class _Answered(BaseException):
    """No `except Exception` in the program catches it."""


def final_answer(answer: object) -> None:
    raise _Answered(str(answer))


def main() -> None:
    job, outcome_file = json.loads(Path("job.json").read_bytes()), Path("outcome.json").resolve()
    _limit(job)
    outcome: dict[str, str] = {}
    try:
        _run(job["code"], _globals(job), job["answer"], job["answer_name"])
    except _Answered as answered:
        outcome["answer"] = str(answered)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            outcome["error"] = _described(error)
    outcome_file.write_text(json.dumps(outcome), encoding="utf-8")


def _limit(job: dict[str, Any]) -> None:
    limits = {resource.RLIMIT_AS: job["memory"], resource.RLIMIT_FSIZE: job["output"], resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError):  # The limit is lower already, or is one that this system does not have.
            resource.setrlimit(kind, (most, most))
    # Python ignores this signal, and a program could catch the `OSError` that comes instead.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # The parent ends a slow program; this ends one whose parent was killed.
    signal.setitimer(signal.ITIMER_REAL, job["seconds"] + 1)


def _globals(job: dict[str, Any]) -> dict[str, Any]:
    path = Path(job["tools"])
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    # A host defines its tools, so a program that imports them must fail here too.
    sys.modules[path.stem] = None  # type: ignore[assignment]
    tools = getattr(module, "TOOLS", None) or {
        name: vars(module)[name] for name in job["names"] if name in vars(module)
    }
    if isinstance(tools.get(job["family"]), dict):
        tools = tools[job["family"]]
    if missing := [name for name in job["names"] if name not in tools]:
        raise LookupError(f"the module does not give {', '.join(missing)}")
    answering = {} if job["answer"] == ["print"] else {"final_answer": final_answer}
    if "function" in job["answer"]:
        answering[job["answer_name"]] = final_answer
    return {**tools, **answering, "__name__": "__main__"}


def _run(code: str, names: dict[str, Any], ways: list[str], answer_name: str | None) -> None:
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(keepends=True), PROGRAM)
    tree = ast.parse(code, PROGRAM)
    if "last-expression" in ways and tree.body and isinstance(last := tree.body[-1], ast.Expr):
        last.value = ast.copy_location(ast.Call(ast.Name("final_answer", ast.Load()), [last.value], []), last)
    if "return" in ways:
        frame: Any = ast.parse("async def _program(): pass\nfinal_answer(await _program())")
        frame.body[0].body += tree.body
        tree = frame
    compiled = compile(ast.fix_missing_locations(tree), PROGRAM, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if inspect.iscoroutine(awaited := eval(compiled, names)):
        import asyncio

        asyncio.run(awaited)
    if "variable" in ways and answer_name in names:
        final_answer(names[answer_name])


def _described(error: BaseException) -> str:
    """The program's own frames only: a model must not be shown the source of the tools."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PROGRAM]
    return "".join([*traceback.format_list(frames[-5:]), *traceback.format_exception_only(error)]).strip("\n")


if __name__ == "__main__":
    main()

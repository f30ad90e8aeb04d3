"""The gap between Monty's Python and the host's: what can be bridged, and which failures are only Monty's."""

import ast
import builtins
import inspect
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from contractcheck.hosts.host import Host

CALL_OUT = "_call_out"
ANSWER_OUT = "_answer_out"

# Monty evaluates a generator expression at once, to a list.
_BRIDGES = """\
_next = next
def _next_of_any(values, *default):
    if not isinstance(values, list):
        return _next(values, *default)
    return values.pop(0) if values else _next(iter(values), *default)
next = _next_of_any
def exit(status=None):
    raise SystemExit
quit = exit
class _Namespace:
    pass
"""
_REFUSED = "the host does not allow"
_NO_ATTRIBUTE = re.compile(r"(module |type object )?'([\w.]+)'(?: object)? has no attribute '(\w+)'")
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_NOT_IMPLEMENTED = re.compile(
    r"\bmonty\b|not supported in this environment|not yet (?:support|implement)|backtracking count", re.IGNORECASE
)
_LIBRARY_CLASSES = frozenset(
    """Counter Decimal Match NormalDist Path PosixPath Pattern Random Task Future date datetime defaultdict deque
    function builtin_function_or_method dict_items dict_keys dict_values namedtuple partial time timedelta
    timezone""".split()
)
_CLASSES: dict[str, type] = {"NoneType": type(None)} | {
    name: cls for name, cls in vars(builtins).items() if isinstance(cls, type)
}


def prelude(code: str, tools: Mapping[str, Any], host: Host, functions: list[Callable[..., Any]]) -> str:
    """Defines what the host would. Each tool that the code names is put in `functions`, and called by its index."""
    lines = [_BRIDGES, *(f"from math import {name}" for name in sorted(host.predefined) if hasattr(math, name))]
    words = set(re.findall(r"\w+", code))
    for name in (name for name in tools if name in words):
        lines += _defined(name, tools[name], words, functions)
    # Last, since some registries list it among their tools.
    if function := host.answer_function:
        body = f"more = [*more, *named.values()]\n    {ANSWER_OUT}(more[0] if len(more) == 1 else more or None)"
        lines.append(f"def {function}(*more, **named):\n    {body}")
    return "\n".join(lines)


def _defined(name: str, tool: object, words: set[str], functions: list[Callable[..., Any]]) -> Iterator[str]:
    if isinstance(tool, SimpleNamespace):
        yield f"{name} = _Namespace()"
        for member in (member for member in vars(tool) if member in words):
            yield from _defined(f"{name}.{member}", vars(tool)[member], words, functions)
    elif callable(tool):
        keyword = "async def" if inspect.iscoroutinefunction(tool) else "def"
        yield f"{keyword} _tool(*args, **kwargs):\n    return {CALL_OUT}({len(functions)}, args, kwargs)"
        yield f"{name} = _tool"
        functions.append(tool)


def with_imports_refused(code: str, host: Host) -> str:
    """Each import that the host forbids becomes a `raise`, on the same line."""
    if host.imports is None:
        return code
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Import | ast.ImportFrom)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
    lines = code.encode().split(b"\n")
    for node in sorted(statements, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        modules = [each.name for each in node.names] if isinstance(node, ast.Import) else [node.module or "."]
        if refused := next((module for module in modules if not host.allows_import(module)), None):
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            raising = f'raise ImportError("{_REFUSED} `{refused}`"'
            whole = lines[first][: node.col_offset] + raising.encode() + b"\n" * (last - first) + b")"
            lines[first : last + 1] = (whole + lines[last][node.end_col_offset :]).split(b"\n")
    return b"\n".join(lines).decode()


def is_gap(exception: str, message: str, host: Host) -> bool:
    """Whether the host's Python might well not have raised this."""
    if _NOT_IMPLEMENTED.search(message):
        return True
    if exception in ("ImportError", "ModuleNotFoundError"):
        return not message.startswith(_REFUSED)
    if exception == "NameError" and (undefined := _UNDEFINED.match(message)):
        return (
            hasattr(builtins, undefined[1]) or undefined[1] in host.predefined or undefined[1] in (CALL_OUT, ANSWER_OUT)
        )
    if exception == "AttributeError" and (missing := _NO_ATTRIBUTE.match(message)):
        _, owner, attribute = missing.groups()
        if owner in _CLASSES:
            return hasattr(_CLASSES[owner], attribute)
        is_library = missing[1] == "module " or "." in owner or owner in _LIBRARY_CLASSES
        return is_library or attribute.startswith("_")
    return False

"""Tells the data in a step's output from the step's own code, which tracebacks and shells quote back."""

import ast
import json
import re
from collections.abc import Iterator

from contractcheck.english.failure import ERROR_TEXT, EXCEPTION

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The margin of an exception group, or of a box drawn around a traceback.
_MARGIN = re.compile(r"^[ \t]*[|│]", re.MULTILINE)
_QUOTATIONS = (
    # CPython's frames and warnings: a place, and the code indented below it.
    r'^(?P<indent> *)File "[^\n]*", line \d+[^\n]*(?:\n(?P=indent) +(?!File ")\S[^\n]*)*',
    r"^\S+:\d+: \w*Warning: [^\n]*\n  [^\n]*",
    # IPython's and rich's: a place, and numbered lines.
    r"^ *(?:Cell In ?\[|Input In \[|<ipython-input|File \S+:\d|\S+\.py(?::\d+)? in )[^\n]*"
    r"(?:\n(?: *(?:-+>|❱)? *(?:\d+|\(\.\.\.\))(?: [^\n]*)?| *)$)*",
    r"^(?:>>>|In \[\d+\]:) [^\n]*",
    # smolagents'.
    r"failed at line '(?s:.{0,4000}?)' due to:",
)
_QUOTED_CODE = re.compile("|".join(_QUOTATIONS), re.MULTILINE)
# A line without one of these, or a shorter one, may equal a line of data by chance.
_IS_CODE = re.compile(r"\w[(\[]|=")
_SHORTEST_CODE, _MOST_LINES, _LONGEST_LITERAL = 6, 300, 100_000

_KEY = re.compile(r"""(?:[{,]|^)[ \t]*['"]([^'"\n]{1,80})['"]\s*:|\b(\w{1,80})=(?!=)""", re.MULTILINE)
# A list of nothing but names is how a program prints a record's keys. Right after a value, it is a subscript.
_KEY_LIST = re.compile(r"""(?<![\w)\]])\[((?:\s*['"]\w{1,80}['"],?)++)\s*\]""")
# How a program labels what it prints, as in `f"total={x}"`.
_LABEL = re.compile(r"""\b(\w{1,80})=(?:[{%]|['"]\s*[,+)])""")


def data_in(output: str, code: str) -> str:
    """The output of a step, less all that quotes code."""
    text = _QUOTED_CODE.sub(" ", _MARGIN.sub("", _COLOUR.sub("", output)))
    lines = {
        line for line in map(str.strip, code.splitlines()) if len(line) >= _SHORTEST_CODE and _IS_CODE.search(line)
    }
    for line in sorted(lines, key=lambda line: (-len(line), line))[:_MOST_LINES]:
        # As it is written, as `ast.unparse` writes it, and within a `repr` or JSON.
        for quoted in (line, line.replace('"', "'"), line.replace("'", "\\'"), line.replace('"', '\\"')):
            text = text.replace(quoted, " ")
    return text


def keys_in(data: str, code: str) -> set[str]:
    """The keys of the records that are shown. A program's own labels are none, nor is what an error blames on it."""
    failure = EXCEPTION.search(data) or ERROR_TEXT.match(data)
    at = failure.start() if failure else len(data)
    blamed = set(_keys(data[at:])).difference(re.findall(r"\w+", code)) if failure else set()
    return blamed.union(_keys(data[:at])).difference(_LABEL.findall(code))


def _keys(text: str) -> Iterator[str]:
    yield from (quoted or bare for quoted, bare in _KEY.findall(text))
    yield from (key for keys in _KEY_LIST.findall(text) for key in re.findall(r"\w+", keys))


def values_of(key: str, output: str) -> list[str]:
    """How each value starts that is printed under this key, in Python's notation or as JSON."""
    return re.findall(rf"""\b{re.escape(key)}\\?['"]?\s*[:=]\s*\\?(['"]{{2}}|['"]?[^\s,}})]+)""", output)


def is_truthy(shown: str) -> bool:
    return shown.lower() not in ("none", "null", "false", "0", "''", '""', "[]", "{")


def literal_in(output: str) -> object:
    """The value that a step printed, if it printed just one."""
    for parse in (json.loads, ast.literal_eval) if len(output) <= _LONGEST_LITERAL else ():
        try:
            return parse(output.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None

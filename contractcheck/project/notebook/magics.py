"""Turns a cell of IPython into Python, keeping each line and column of the code that it holds."""

import re

from contractcheck.program.excerpts import next_statement

# What a kernel defines before the first cell.
PRELUDE = "from IPython import display, get_ipython, In, Out, _"
# Stands for code that is not at hand: it may define any name and call any tool.
UNSEEN_CODE = "exec(get_ipython())"

_CELL_MAGIC = re.compile(r"\s*%%(?P<name>\w+)[ \t]*(?P<arguments>.*)")
_RUNS_ITS_CELL = frozenset({"time", "timeit", "capture", "prun", "debug"})
_TIMED = re.compile(r"(?P<indent>[ \t]*+)(?P<target>[\w, ]++=[ ]*+)?(?P<magic>%(?:time|timeit|prun)(?: +-\w *\d*)* +)")
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*+)(?:
        (?P<target>[\w, ]++=[ ]*+)?(?P<command>!|%\w+) | \? | [\w.]++\?\??[ ]*$ | (?:pip|conda)[ ]+\w+[ ] | cd[ ]+[\w~/]
    )(?:\\\n|.)*+""",
    re.VERBOSE | re.MULTILINE,
)
_LOADS_CODE = frozenset({"%run", "%load", "%store", "%pylab", "%rerun"})


def as_python(cell: str) -> str | None:
    """None for a cell in another language, such as `%%bash`. Lines end in LF."""
    parts, offset = [], 0
    if magic := _CELL_MAGIC.match(cell):
        if magic["name"] not in _RUNS_ITS_CELL:
            return None
        captured = (magic["arguments"].split() or [""])[-1] if magic["name"] == "capture" else ""
        parts.append("\n" * magic[0].count("\n") + (f"{captured} = get_ipython()" if captured.isidentifier() else ""))
        offset = magic.end()
    while offset < len(cell):
        if timed := _TIMED.match(cell, offset):
            end = next_statement(cell, timed.end())
            start = timed["indent"] + (timed["target"] or "pass;")
            parts.append(start.ljust(len(timed[0])) + cell[timed.end() : end])
        elif magic := _MAGIC.match(cell, offset):
            end = magic.end()
            parts.append(magic["indent"] + _stand_in(magic) + "\n" * magic[0].count("\n"))
        else:
            parts.append(cell[offset : (end := next_statement(cell, offset))])
        offset = end
    return "".join(parts)


def _stand_in(magic: re.Match[str]) -> str:
    if magic["target"]:
        return f"{magic['target']}get_ipython()"
    return UNSEEN_CODE if magic["command"] in _LOADS_CODE else "pass"

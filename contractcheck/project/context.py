"""A program's task and registry, from its header comment or from a file beside it."""

import re
from dataclasses import dataclass
from pathlib import Path

from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.files import read_text
from contractcheck.program.source import LINE_END

_TASK_SUFFIXES = (".txt", ".md")
_REGISTRY_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".pyi")
_OPENING_COMMENTS = re.compile(r"\s*+(?:#[^\r\n]*+\s*+)*+")
_SETTING = re.compile(r"#\s*(task|registry)\s*:(.*)", re.IGNORECASE)
_CONTINUATION = re.compile(r"#(?:\s\s|\t)\s*(\S.*)")


@dataclass(frozen=True)
class Header:
    task: str | None = None
    # As written; relative to the program's folder.
    registry: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.task or self.registry)


def header_of(code: str) -> Header:
    """`# task:` and `# registry:` among the comments that open a program. An indented comment continues a task."""
    opening = _OPENING_COMMENTS.match(code)
    values: dict[str, list[str]] = {"task": [], "registry": []}
    key = None
    for line in map(str.strip, LINE_END.split(opening[0] if opening else "")):
        if setting := _SETTING.match(line):
            key = setting[1].casefold()
            values.setdefault(key, []).append(setting[2].strip())
        elif key == "task" and (more := _CONTINUATION.match(line)):
            values[key].append(more[1])
        else:
            key = None
    registry = tuple(path.strip("\"'") for path in values["registry"] if path)
    return Header("\n".join(values["task"]).strip() or None, registry)


def task_beside(program: Path) -> str | None:
    found = _beside(program, "task", _TASK_SUFFIXES)
    return read_text(found).strip() if found else None


def registry_beside(program: Path) -> tuple[Path, ...]:
    found = _beside(program, "registry", _REGISTRY_SUFFIXES)
    return (found,) if found else ()


def _beside(program: Path, kind: str, suffixes: tuple[str, ...]) -> Path | None:
    """For `trip.py`, its own `trip.task.txt`; failing that, the folder's `task.txt`."""
    for stem in (f"{program.stem}.{kind}", kind):
        found = [path for suffix in suffixes if (path := program.with_name(stem + suffix)).is_file()]
        if len(found) > 1:
            raise InputError(f"{names(map(str, found))} could each be the {kind}; keep one")
        if found:
            return found[0]
    return None

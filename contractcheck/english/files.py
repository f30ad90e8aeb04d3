"""What names and values say about files and folders."""

import re
from functools import lru_cache

from contractcheck.english.words import stem, stems_of, words_of

FILES = stems_of("file filename filepath folder directory dir dirname")
_PATH = stems_of("path pathname")
# The end of a move or a copy that must already be there.
SOURCES = stems_of("source src old from")
# A tool that is named for one of these may be asked about a file that is not there.
PROBING = stems_of("exist check is has search find glob stat info")

_FILE_NAME = re.compile(r"(?:[\w.~-]*/)*\w[\w -]*(?:\.[\w-]+)*\.(?P<extension>[a-z][a-z0-9]{0,4})")
_EXTENSIONS = frozenset(
    """cfg conf csv db doc docx gif gz htm html ini jpeg jpg js json jsonl log md mp3 mp4 pdf png ppt pptx py rst sh sql
    svg tar toml ts tsv txt xls xlsx xml yaml yml zip""".split()
)
# Names that many projects and machines have, so that a task need not give them.
_CUSTOMARY = re.compile(
    r"\..*|readme.*|licen[cs]e.*|changelog.*|makefile|dockerfile|package\.json|pyproject\.toml|requirements\.txt"
    r"|setup\.\w+|__init__\.py|src|tmp|~",
    re.IGNORECASE,
)


def is_file_name(value: object) -> bool:
    found = _FILE_NAME.fullmatch(value) if isinstance(value, str) and len(value) < 200 else None
    return found is not None and found["extension"] in _EXTENSIONS


@lru_cache(maxsize=4096)
def names_file(name: str) -> bool:
    """Whether a parameter or a field holds a path or a file's name, as `file_name` does, and `file_id` does not."""
    words = [stem(word) for word in words_of(name) if not word.isdigit()]
    last = words[-2:-1] if words[-1:] == [stem("name")] else words[-1:]
    return bool(last) and last[0] in FILES | _PATH


def parts_of(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part.strip(".")]


def is_customary(part: str) -> bool:
    return _CUSTOMARY.fullmatch(part) is not None

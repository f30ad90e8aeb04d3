"""The files beside a program that it may import. They are read and parsed, never run."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.program.nodes import Module
from contractcheck.program.parsing import parse
from contractcheck.program.source import Source
from contractcheck.project.programs import program_text

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+[\w.]+[ \t]+import[ \t]+\([^)]*|(?:from|import)[ \t].*)", re.MULTILINE)


def find_module(program: str, name: str, importer: Source) -> Module | None:
    """The module that `importer` gets by that name when `program` is run. None if it is not at hand, or unreadable."""
    dots, parts = len(name) - len(name.lstrip(".")), [part for part in name.split(".") if part]
    folders = [Path(importer.path or program).parent.joinpath(*[".."] * (dots - 1))] if dots else _search_path(program)
    for place in (folder.joinpath(*parts) for folder in folders):
        for path in (place / "__init__.py", *([place.with_name(f"{place.name}.py")] if parts else [])):
            with suppress(InputError, OSError):
                if path.is_file() and not (Path(program).exists() and path.samefile(program)):
                    return _parsed(os.path.normpath(path), program_text(str(path)))
    return None


def _search_path(program: str) -> Iterator[Path]:
    """The program's folder; the one above its package, if it is in one; and the current folder, if it is below that."""
    yield (folder := Path(program).parent)
    for _ in folder.resolve().parents:
        if not (folder / "__init__.py").is_file():
            break
        folder /= ".."
    yield folder
    if Path(program).resolve().is_relative_to(Path.cwd()):
        yield Path()


@lru_cache(maxsize=64)
def _parsed(path: str, text: str) -> Module | None:
    found = parse(Source(text, path=path), verbatim=True)
    return found if isinstance(found, Module) else None


def helpers_last(files: Sequence[str]) -> list[str]:
    """What a program shows to be wrong in a helper is then known when the helper's own report is written."""
    programs, imported = [file for file in files if file.endswith(".py") and Path(file).is_file()], set[str]()
    for file in programs if len(programs) > 1 else ():
        with suppress(InputError):
            imported.update(set(re.findall(r"\w+", " ".join(_IMPORT.findall(program_text(file))))) - {_name_of(file)})
    return sorted(files, key=lambda file: file.endswith(".py") and _name_of(file) in imported)


def _name_of(file: str) -> str:
    path = Path(file)
    return path.absolute().parent.name if path.stem == "__init__" else path.stem

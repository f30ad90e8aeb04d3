"""Keeps large registries, once read, in the user's cache folder. Whatever is wrong with the cache, they are read again.

An entry is a pickle, so nobody else must be able to supply one. The folder has to be private, the key depends on the
moment at which this package was installed, and an entry can name only the classes that a registry is made of.
"""

import copyreg
import hashlib
import io
import os
import pickle
import stat
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from inspect import _ParameterKind
from pathlib import Path
from typing import Any

from contractcheck import __version__
from contractcheck.errors import InputError
from contractcheck.files import read_bytes, write_atomically
from contractcheck.grounding.verbs import INDEXES, VerbIndex, index_of
from contractcheck.registry.clauses import Clause
from contractcheck.registry.contracts import Contract, Returns, ValueContract
from contractcheck.registry.effects import Effect
from contractcheck.registry.limits import MAX_BYTES, Budget
from contractcheck.registry.loading import load_registry, overlay_path, warn_of_problems
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.problems import Problem
from contractcheck.registry.registry import Registry
from contractcheck.registry.schema_reader import LinkedDocument
from contractcheck.registry.sources import is_python, split_prefix
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.document import Document
from contractcheck.shapes.schema import Schema

FORMAT_VERSION = 1
MOST_BYTES_KEPT = 200_000_000

_ENUMS = (Effect, Origin, _ParameterKind)
_CLASSES = {
    (cls.__module__, cls.__name__): cls
    for cls in (
        *(Problem, Tool, Parameter, Schema, Document, LinkedDocument, Budget),
        *(Contract, ValueContract, Returns, Clause, Basis, VerbIndex, *_ENUMS),
    )
}
# The packages whose code decides what a file is read as. The modules beside them count too.
_READERS = ("registry", "registry/dialects", "shapes", "english", "grounding", "project", "")


def load_through_cache(arguments: Sequence[str | Path]) -> Registry:
    if (folder := _private_folder()) is None or (key := _key(arguments)) is None:
        return load_registry(*arguments)
    if (registry := _recall(folder / key)) is not None:
        warn_of_problems(registry)
        return registry
    registry = load_registry(*arguments)
    if _key(arguments) == key:  # Else a file has changed while it was read.
        with suppress(OSError, InputError, RecursionError, pickle.PicklingError):
            _keep(folder / key, registry)
            _trim(folder)
    return registry


def _private_folder() -> Path | None:
    if os.environ.get("CONTRACTCHECK_NO_CACHE") or not hasattr(os, "geteuid"):
        return None
    with suppress(OSError, RuntimeError):
        named = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (named if named.is_absolute() else Path.home() / ".cache") / "contractcheck"
        if folder.is_absolute():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            is_private = status.st_uid == os.geteuid() and not status.st_mode & 0o077
            return folder if stat.S_ISDIR(status.st_mode) and is_private else None
    return None


def _key(arguments: Sequence[str | Path]) -> str | None:
    """None for Python source, which imports other files, and for a pipe, which can be read only once."""
    with suppress(OSError, InputError):
        # Messages name the files as they were given.
        parts: list[object] = [FORMAT_VERSION, __version__, sys.version, *map(str, arguments), *_installation()]
        for prefix, path in map(split_prefix, arguments):
            files = [path, overlay] if os.path.lexists(overlay := overlay_path(path)) else [path]
            if is_python(path) or not all(each.is_file() for each in files):
                return None
            parts.append([prefix, *(hashlib.sha256(read_bytes(each, MAX_BYTES)).digest() for each in files)])
        return f"{hashlib.sha256(ascii(parts).encode()).hexdigest()}.registry"
    return None


def _installation() -> list[int]:
    """The code may change within a release, as in a checkout."""
    package = Path(__file__).parents[1]
    return sorted(each.stat().st_ctime_ns for name in _READERS for each in os.scandir(package / name) if each.is_file())


class _Recalled(Registry):
    def __init__(self, state: dict[str, Any], packed_text: bytes, verbs: VerbIndex) -> None:
        vars(self).update(state)
        self._packed_text, INDEXES[self] = packed_text, verbs
        # In a cycle it is left to the collector, so a command that ends does not take it apart piece by piece.
        self._itself = self

    @cached_property
    def text(self) -> str:
        return zlib.decompress(self._packed_text).decode(errors="surrogatepass")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _CLASSES[module, name]


def _recall(path: Path) -> Registry | None:
    with suppress(Exception), os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_uid != os.geteuid():
            return None
        if file.read(4) != _checksum(path, data := file.read(MOST_BYTES_KEPT)):
            return None
        registry = _Recalled(*_Unpickler(io.BytesIO(data)).load())
        with suppress(OSError):
            os.utime(path)
        return registry
    return None


def _keep(path: Path, registry: Registry) -> None:
    pickler = pickle.Pickler(buffer := io.BytesIO())
    # Some versions of Python would pickle a member as a call of `getattr`.
    pickler.dispatch_table = copyreg.dispatch_table | dict.fromkeys(_ENUMS, lambda each: (type(each), (each.value,)))
    # What many checks work out from all of the tools is kept too.
    registry.is_named_for("")
    registry.parameter_named(frozenset())
    packed_text = zlib.compress(registry.text.encode(errors="surrogatepass"), 1)
    state = {name: value for name, value in vars(registry).items() if name != "text"}
    pickler.dump((state, packed_text, index_of(registry)))
    if len(data := buffer.getvalue()) < MOST_BYTES_KEPT:
        path.unlink(missing_ok=True)
        write_atomically(path, _checksum(path, data) + data)


def _checksum(path: Path, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(path.name.encode())).to_bytes(4)


def _trim(folder: Path) -> None:
    """Deletes the entries that were used longest ago, and likewise what a killed command left half written."""
    files = {path: path.lstat() for path in (*folder.glob("*.registry"), *folder.glob(".contractcheck-*"))}
    total = 0
    for path in sorted(files, key=lambda each: -files[each].st_mtime_ns):
        if (total := total + files[path].st_size) > MOST_BYTES_KEPT:
            path.unlink(missing_ok=True)

"""The files of a Python registry, and what their imports of each other name. They are parsed, never run."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.files import decode, read_bytes
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.limits import MAX_BYTES, MAX_FILES, TooLarge
from contractcheck.registry.problems import Problem
from contractcheck.registry.python.module import Function, assignments, parse_module, unconditional
from contractcheck.registry.sources import is_folder

_NOT_SOURCE = re.compile(r"tests?|test_.*|.*_test|conftest|setup|examples|docs|build|node_modules|__pycache__")


class SourceFile:
    def __init__(self, name: str, path: Path | None, tree: ast.Module) -> None:
        self.name, self.path, self.tree = name, path, tree
        statements = list(unconditional(tree.body))
        self.definitions: dict[str, list[ast.stmt]] = {}
        for node in statements:
            named = [node.name] if isinstance(node, Function | ast.ClassDef) else dict(assignments([node]))
            for each in named:
                self.definitions.setdefault(each, []).append(node)
        # Those inside functions count too, as clients import their parts late.
        nodes = [node for node in [*_statements_in(tree), *statements] if isinstance(node, ast.Import | ast.ImportFrom)]
        self.imports = {
            alias.asname or alias.name.partition(".")[0]: (node, alias) for node in nodes for alias in node.names
        }
        self.stars = [node for node in statements if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"]

    @property
    def is_init(self) -> bool:
        return self.path is not None and self.path.stem == "__init__"

    @property
    def listed(self) -> list[str] | None:
        """Its `__all__`, where that is one literal which nothing adds to."""
        match self.definitions.get("__all__"):
            case [ast.Assign(value=value) | ast.AnnAssign(value=value)] if isinstance(value, ast.List | ast.Tuple):
                names = [str(each.value) for each in value.elts if isinstance(each, ast.Constant)]
                mentions = sum(getattr(node, "id", "") == "__all__" for node in ast.walk(self.tree))
                return names if names and len(names) == len(value.elts) and mentions == 1 else None
        return None


@dataclass(frozen=True)
class Definition:
    file: SourceFile
    name: str


# Text is the dotted name of something that is not in these files.
Target = Definition | SourceFile | str


class Files:
    def __init__(self, source: RegistrySource) -> None:
        self._source = source
        self._read: dict[Path, SourceFile | None] = {}
        self._targets: dict[tuple[SourceFile, str], Target | None] = {}
        self._home = source.path.resolve() if source.path else None
        self.is_package = bool(source.path and is_folder(source.path))
        if self._home and self.is_package:
            front = self._module_at(self._home) if source.member else None
            # A client that the package itself offers needs only the files that it refers to.
            paths = [front.path] if front and self.target(front, source.member) else _modules_under(self._home)
            self.given = list(filter(None, (self._file(path) for path in paths if path)))
        else:
            self.given = [SourceFile(source.name, self._home, parse_module(source.python or "", source.name))]
            self._read |= {self._home: self.given[0]} if self._home else {}

    @property
    def read_so_far(self) -> list[SourceFile]:
        return list(filter(None, self._read.values()))

    def module_name(self, file: SourceFile) -> str:
        """Within the package; empty for its `__init__`."""
        steps = file.path.relative_to(self._home).with_suffix("").parts if self._home and file.path else ()
        return ".".join(step for step in steps if step != "__init__")

    def target(self, file: SourceFile, name: str) -> Target | None:
        """What a name at the top of a file stands for."""
        if (file, name) not in self._targets:
            self._targets[file, name] = None  # Imports may go in a circle.
            self._targets[file, name] = self._find(file, name)
        return self._targets[file, name]

    def member(self, module: SourceFile, name: str) -> Target | None:
        inner = module.path.parent / name if module.path and module.is_init else None
        return self.target(module, name) or (self._module_at(inner) if inner else None)

    def starred(self, file: SourceFile) -> list[SourceFile]:
        return list(filter(None, (self._module(file, node.module or "", node.level) for node in file.stars)))

    def _find(self, file: SourceFile, name: str) -> Target | None:
        if name in file.definitions:
            return Definition(file, name)
        if name not in file.imports:
            return next(filter(None, (self.target(each, name) for each in reversed(self.starred(file)))), None)
        node, alias = file.imports[name]
        if isinstance(node, ast.Import):
            dotted = alias.name if alias.asname else name
            return self._module(file, dotted, 0) or dotted
        module = self._module(file, node.module or "", node.level)
        return (module and self.member(module, alias.name)) or f"{node.module or ''}.{alias.name}"

    def _module(self, file: SourceFile, dotted: str, level: int) -> SourceFile | None:
        if file.path is None or level > len(file.path.parents):
            return None
        steps = dotted.split(".") if dotted else []
        if level:
            return self._module_at(file.path.parents[level - 1].joinpath(*steps))
        if steps[0] in sys.stdlib_module_names:
            return None
        found = (self._module_at(root.joinpath(*steps)) for root in self._roots(file.path, steps[0]))
        return next((each for each in found if each and (each is not file or each.is_init)), None)

    def _roots(self, path: Path, first: str) -> Iterator[Path]:
        """Where an absolute import may start: above a package that holds the file, or beside a script."""
        for folder in path.parents:
            is_given = self._home is not None and folder.is_relative_to(self._home)
            if folder != path.parent and not is_given and not _file_of(folder / "__init__"):
                return
            is_top = folder == self._home or not _file_of(folder.parent / "__init__")
            if folder.name == first and is_top and (is_given or _file_of(folder / "__init__")):
                yield folder.parent
            if not _file_of(folder / "__init__"):
                yield folder

    def _module_at(self, stem: Path) -> SourceFile | None:
        if path := _file_of(stem / "__init__") or _file_of(stem):
            return self._file(path)
        if is_folder(stem):  # A package needs no `__init__`.
            path = stem / "__init__"
            return self._read.setdefault(path, SourceFile(str(stem), path, ast.Module([], [])))
        return None

    def _file(self, path: Path) -> SourceFile | None:
        if path not in self._read:
            if len(self._read) >= MAX_FILES:
                raise TooLarge(f"{self._source.name}: holds more than the limit of {MAX_FILES:,} Python files")
            name = os.path.normpath(Path(self._source.path or "", os.path.relpath(path, self._home)))
            try:
                text = decode(read_bytes(path, MAX_BYTES), name, is_python=True)
                self._read[path] = SourceFile(name, path, parse_module(text, name))
            except InputError as error:
                self._read[path] = None
                self._source.report(Problem("left-out", "", f"{error}; what it defines is left out"))
        return self._read[path]


def _file_of(stem: Path) -> Path | None:
    """A stub comes first, as it does for a type checker."""
    return next(filter(os.path.isfile, (Path(f"{stem}.pyi"), Path(f"{stem}.py"))), None)


def _modules_under(home: Path) -> Iterator[Path]:
    def is_source(name: str) -> bool:
        return not name.startswith(".") and not _NOT_SOURCE.fullmatch(name)

    for folder, inner, names in os.walk(home):
        inner[:] = sorted(each for each in inner if is_source(each) and not Path(folder, each, "pyvenv.cfg").exists())
        stems = {Path(name).stem for name in names if name.endswith((".py", ".pyi"))}
        yield from filter(None, (_file_of(Path(folder, stem)) for stem in sorted(filter(is_source, stems))))


def _statements_in(tree: ast.Module) -> list[ast.stmt]:
    found = list(tree.body)
    for node in found:
        found += getattr(node, "body", ())
    return found

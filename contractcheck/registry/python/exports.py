"""The tools of Python source that marks none: the functions and clients that it offers."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from contractcheck.registry.python.clients import Clients
from contractcheck.registry.python.files import Definition, Files, SourceFile
from contractcheck.registry.python.linking import Linker
from contractcheck.registry.python.marks import Declaration
from contractcheck.registry.python.module import Function, ParsedModule


@dataclass(frozen=True)
class Export:
    name: str
    # Its name in the joined module.
    linked: str
    # The module that it is reached through.
    namespace: str
    is_listed: bool


def exports_of(linker: Linker) -> list[list[Export]]:
    """Those of a file. For a package, those of its `__init__`, and then those of all its public modules."""
    files = linker.files
    if not files.is_package:
        return [list(_exports(linker, files.given[0], "", ()))]
    modules = {files.module_name(file): file for file in files.given}
    front = list(_exports(linker, modules[""], "", ())) if "" in modules else []
    public = {name: file for name, file in modules.items() if "._" not in f".{name}"}
    own = ((name, file, each) for name, file in public.items() for each in _exports(linker, file, name, None))
    return [front, [each for _, file, each in own if each.name in file.definitions]]


def _exports(
    linker: Linker, file: SourceFile, namespace: str, above: tuple[SourceFile, ...] | None
) -> Iterator[Export]:
    """Modules that it offers are entered, unless `above` is None."""
    files, listed = linker.files, file.listed
    classes = [name for name, nodes in file.definitions.items() if isinstance(nodes[-1], ast.ClassDef)]
    for name in dict.fromkeys([*(listed or _public_names(files, file, ())), *classes]):
        target = files.member(file, name)
        if not isinstance(target, SourceFile):
            yield Export(name, linker.name_of(target, name) or "", namespace, name in (listed or ()))
        elif above is not None and target not in (*above, file):
            yield from _exports(linker, target, f"{namespace}.{name}".lstrip("."), (*above, file))


def _public_names(files: Files, file: SourceFile, above: tuple[SourceFile, ...]) -> list[str]:
    """A package's `__init__` also offers what it imports from the package."""
    names = list(file.definitions)
    if file.is_init:
        targets = ((name, files.target(file, name)) for name in file.imports if name != "*")
        names += (name for name, target in targets if isinstance(target, Definition | SourceFile))
        for inner in (inner for inner in files.starred(file) if inner not in above):
            names += inner.listed or _public_names(files, inner, (*above, file))
    return [name for name in names if not name.startswith("_")]


def offered(module: ParsedModule, clients: Clients, exports: Sequence[Export]) -> list[Declaration]:
    functions: dict[str, list[Function]] = {}
    for function in module.functions:
        functions.setdefault(function.name, []).append(function)
    found: list[Declaration] = []
    instances: list[Declaration] = []
    classes: list[ast.ClassDef] = []
    has_list = any(each.is_listed for each in exports)
    for each in exports:
        if node := module.classes.get(each.linked):
            static = list(_namespace(module, node, f"{each.name}."))
            found += (replace(declaration, namespace=each.namespace) for declaration in static)
            classes += [node] if not static and each.name[0] != "_" and each.is_listed >= has_list else []
        elif made := clients.made_by(module.values.get(each.linked)):
            instances += clients.tools(made, each.name)
        # What is imported or assigned may be a function; by its name, a class or a constant is none.
        elif each.linked in functions or (each.is_listed and each.name.islower() and each.name[0] != "_"):
            own = functions.get(each.linked, [])
            found.append(Declaration(each.name, own[0] if len(own) == 1 else None, namespace=each.namespace))
    # A package may offer one function both directly and through its module.
    plain = {(each.name, each.function) for each in found if not each.namespace}
    twice = {(each.name, each.function) for each in found if each.namespace} & plain
    found = [each for each in found if each.namespace or (each.name, each.function) not in twice]
    return [*found, *(instances or clients.tools_among(classes, only_named=bool(found)))]


def _namespace(module: ParsedModule, node: ast.ClassDef, prefix: str) -> Iterator[Declaration]:
    """A class that holds nothing but static methods and such classes is how stubs write `crm.contacts.find`."""
    members = [each for each in node.body if not isinstance(each, ast.Expr | ast.Pass)]
    classes = [each for each in members if isinstance(each, ast.ClassDef)]
    static = [e for e in members if isinstance(e, Function) and "staticmethod" in map(module.name, e.decorator_list)]
    if not node.bases and len(classes) + len(static) == len(members):
        yield from (Declaration(prefix + function.name, function) for function in static)
        yield from (each for inner in classes for each in _namespace(module, inner, f"{prefix}{inner.name}."))

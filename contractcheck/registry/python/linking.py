"""Joins the files of a Python registry into one module, in which each name stands for one thing."""

import ast
import builtins
import re
from collections.abc import Iterator
from itertools import chain, count

from contractcheck.registry.python.clients import held_by
from contractcheck.registry.python.fields import QUALIFIERS
from contractcheck.registry.python.files import Definition, Files, SourceFile, Target
from contractcheck.registry.python.module import Function, ParsedModule, unconditional, unquoted

_DECLARES = re.compile("tool|from_function", re.IGNORECASE)
_GENERICS = QUALIFIERS | frozenset(
    """Annotated Dict FrozenSet List Mapping MutableMapping MutableSequence Optional Sequence Set Tuple Union dict
    frozenset list set tuple""".split()
)


class Linker:
    """The given files are taken whole. From any other file, only what they refer to is borrowed."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._names: dict[Definition | str, str] = {}
        self._taken: set[str] = set()
        self._pending: list[Definition] = []
        self._given = set(files.given)
        self._imports: dict[str, str] = {}
        self._written: dict[str, str] = {}
        for file in files.given:
            for name in [*file.definitions, *(name for name in file.imports if name != "*")]:
                if isinstance(target := files.target(file, name), str) or name in file.definitions:
                    self.name_of(target, name)
            self._taken.update(vars(builtins))

    def name_of(self, target: Target | None, spelling: str) -> str | None:
        """The name that a definition or a foreign import has in the joined module."""
        if target is None or isinstance(target, SourceFile):
            return None
        if target not in self._names:
            plain = spelling if isinstance(target, str) else target.name
            spellings = chain([plain], (f"{plain}_{number}" for number in count(2)))
            name = self._names[target] = next(each for each in spellings if each not in self._taken)
            self._taken.add(name)
            self._written[name] = plain
            if isinstance(target, str):
                self._imports[name] = target
            elif target.file not in self._given:
                self._pending.append(target)
        return self._names[target]

    def target(self, file: SourceFile, node: ast.expr) -> Target | None:
        if isinstance(node, ast.Name):
            return self.files.target(file, node.id)
        if isinstance(node, ast.Attribute) and isinstance(owner := self.target(file, node.value), SourceFile):
            return self.files.member(owner, node.attr)
        return None

    def module(self) -> ParsedModule:
        homes = {node: file for file in self.files.given for node in file.tree.body}
        tree = ast.Module(list(homes), [])
        for file in self.files.given:
            _Renamer(self, file).rename(file.tree.body)
        borrowed: list[ast.stmt] = []
        for definition in self._pending:  # It grows meanwhile.
            nodes = [node for node in definition.file.definitions[definition.name] if node not in homes]
            homes |= dict.fromkeys(nodes, definition.file)
            _Renamer(self, definition.file).rename(nodes)
            borrowed += nodes
        names = {node: file.name for node, file in homes.items()}
        module = ParsedModule(tree, borrowed, self._imports, self._written, names)
        module.subclassed.update(self._extended_elsewhere(homes))
        return module

    def _extended_elsewhere(self, linked: dict[ast.stmt, SourceFile]) -> Iterator[str]:
        """A result may be of a subclass that nothing refers to."""
        for file in (file for file in self.files.read_so_far if file not in self._given):
            for node in unconditional(file.tree.body):
                if isinstance(node, ast.ClassDef) and node not in linked:
                    bases = (self.target(file, b.value if isinstance(b, ast.Subscript) else b) for b in node.bases)
                    yield from (self._names[b] for b in bases if isinstance(b, Definition) and b in self._names)


class _Renamer(ast.NodeTransformer):
    def __init__(self, linker: Linker, file: SourceFile) -> None:
        self._linker, self._file = linker, file
        self._locals: set[str] = set()

    def rename(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            self.visit(node)
        for node in unconditional(statements):
            if isinstance(node, Function | ast.ClassDef):
                node.name = self._own(node.name)
            for target in getattr(node, "targets", [getattr(node, "target", getattr(node, "name", None))]):
                if isinstance(target, ast.Name) and target.id in self._file.definitions:
                    target.id = self._own(target.id)

    def _own(self, name: str) -> str:
        return self._linker.name_of(Definition(self._file, name), name) or name

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Load) and node.id not in self._locals:
            node.id = self._linker.name_of(self._linker.target(self._file, node), node.id) or node.id
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_global = isinstance(node.ctx, ast.Load) and getattr(node.value, "id", "") not in self._locals
        if is_global and (name := self._linker.name_of(self._linker.target(self._file, node), node.attr)):
            return ast.copy_location(ast.Name(name, ast.Load()), node)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: Function) -> ast.AST:
        body, node.body, node.returns = node.body, [], node.returns and _as_type(node.returns)
        self.generic_visit(node)
        node.body = body
        inside = list(ast.walk(node))
        outer = self._locals
        self._locals = outer | {each.arg for each in inside if isinstance(each, ast.arg)}
        self._locals |= {e.id for e in inside if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
        # Following all that functions do would read a whole project. Only tools and held clients matter.
        words = (getattr(each, "arg", None) or _last_name(each) for each in inside)
        if _DECLARES.search(" ".join([node.name, *words])):
            node.body = list(map(self.visit, body))
        else:
            for call in dict.fromkeys(value for _, value in held_by(node) if isinstance(value, ast.Call)):
                call.func = self.visit(call.func)
            for each in (each for each in inside if isinstance(each, ast.AnnAssign)):
                if isinstance(each.target, ast.Attribute):
                    each.annotation = self.visit(_as_type(each.annotation))
        self._locals = outer
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = node.annotation and _as_type(node.annotation)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = _as_type(node.annotation)
        if node.value and _last_name(node.annotation) == "TypeAlias":
            node.value = _as_type(node.value)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node.value:
            case ast.Subscript(value=generic) if _last_name(generic) in _GENERICS:
                node.value = _as_type(node.value)
            case ast.Call(func=maker, args=[_, ast.Dict() as members]) if _last_name(maker) == "TypedDict":
                members.values = list(map(_as_type, members.values))
        return self.generic_visit(node)


def _as_type(node: ast.expr) -> ast.expr:
    """With its forward references parsed, so that they are renamed too."""
    match node:
        case ast.Constant(value=str()):
            parsed = unquoted(node)
            return node if parsed is None or isinstance(parsed, ast.Constant) else _as_type(parsed)
        case ast.BinOp():
            node.left, node.right = _as_type(node.left), _as_type(node.right)
        case ast.Subscript(value=generic, slice=ast.Tuple(elts=parts)) if _last_name(generic) == "Annotated":
            parts[:1] = map(_as_type, parts[:1])
        case ast.Subscript(value=generic) if _last_name(generic) in _GENERICS:
            node.slice = _as_type(node.slice)
        case ast.Tuple():
            node.elts = list(map(_as_type, node.elts))
    return node


def _last_name(node: ast.AST) -> str:
    return getattr(node, "id", getattr(node, "attr", ""))

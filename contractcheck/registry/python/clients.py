"""Reads a client class from source: its methods are tools, and the clients that it holds give dotted names."""

import ast
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice

from contractcheck.english.words import words_of
from contractcheck.registry.limits import MAX_TOOLS
from contractcheck.registry.python.classes import PROPERTIES
from contractcheck.registry.python.marks import Declaration
from contractcheck.registry.python.module import (
    Function,
    ParsedModule,
    assignments,
    keywords_of,
    unconditional,
    unquoted,
)
from contractcheck.registry.python.notes import Notes

# What programs call a client when nothing says otherwise.
USUAL_NAME = "client"
MOST_NESTED = 6

_NAMED_AS_CLIENT = re.compile(r"Client|Api|API|SDK|Sdk")
_DATA_BASES = re.compile(r"BaseModel|RootModel|NamedTuple|\w*(?:Dict|Mapping|Enum|Flag|Error|Exception)|str|dict|list")
_OWNER_NAMES = ("client", "parent", "root", "owner")
_EMPTY_BASES = frozenset({"ABC", "Protocol", "AbstractContextManager", "AbstractAsyncContextManager"})


class Clients:
    def __init__(self, module: ParsedModule, notes: Notes) -> None:
        self._module, self._notes = module, notes
        self._members: dict[ast.ClassDef, dict[str, Function | ast.ClassDef | None]] = {}

    def made_by(self, value: ast.expr | None) -> ast.ClassDef | None:
        """The client class of which a value is an instance."""
        node = self._class_of(value) if isinstance(value, ast.Call) else None
        return node if node and self._is_client(node) else None

    def tools_among(self, classes: Sequence[ast.ClassDef], only_named: bool) -> list[Declaration]:
        """Those of the clients that are no other's part, base or result. Beside functions, the name must say it."""
        reach = {node: self._reach(node) for node in classes if self._is_client(node)}
        if only_named:
            reach = {node: parts for node, parts in reach.items() if self._is_named(node) or len(parts) > 1}
        used: set[str] = set()
        roots: dict[str, ast.ClassDef] = {}
        for node in sorted(reach, key=lambda n: (-len(reach[n]), not self._is_named(n), -len(self._members_of(n)))):
            if node.name not in used:
                roots[node.name] = node
                lines = (each for part in reach[node] for each in self._module.lineage(part)[0])
                used.update(self._module.name(e) for each in lines for e in ast.walk(each) if isinstance(e, ast.Name))
        names = {node.name for node in reach}
        twins = {name: twin for name in names for twin in (f"Async{name}", f"{name}Async") if twin in names}
        roots = {name: node for name, node in roots.items() if not any(name == twins.get(each) for each in roots)}
        return [
            replace(declaration, may_be_async=name in twins or name in twins.values())
            for name, node in roots.items()
            for declaration in self.tools(node, USUAL_NAME if len(roots) == 1 else "_".join(words_of(name)))
        ]

    def tools(self, node: ast.ClassDef, namespace: str = USUAL_NAME) -> list[Declaration]:
        return [replace(each, namespace=namespace) for each in islice(self._tools(node, "", ()), MAX_TOOLS + 1)]

    def _tools(self, node: ast.ClassDef, prefix: str, above: tuple[ast.ClassDef, ...]) -> Iterator[Declaration]:
        self._note_gaps(node)
        for name, member in self._members_of(node).items():
            if not isinstance(member, ast.ClassDef):
                yield Declaration(prefix + name, member)
            elif member not in (*above, node) and len(above) < MOST_NESTED and self._is_client(member):
                yield from self._tools(member, f"{prefix}{name}.", (*above, node))

    def _note_gaps(self, node: ast.ClassDef) -> None:
        lineage, bases = self._module.lineage(node)
        for base in sorted(bases - _EMPTY_BASES):
            self._notes.left_out(
                node, f"what `{node.name}` inherits from `{base}` is left out: it is defined elsewhere"
            )
        if any(getattr(each, "name", "") == "__getattr__" for part in lineage for each in part.body):
            self._notes.left_out(
                node, f"what `{node.name}.__getattr__` gives is left out: it is only known at run time"
            )

    def _is_named(self, node: ast.ClassDef) -> bool:
        return bool(_NAMED_AS_CLIENT.search(node.name))

    def _is_client(self, node: ast.ClassDef) -> bool:
        return any(
            not isinstance(m, ast.ClassDef) for part in self._reach(node) for m in self._members_of(part).values()
        )

    def _reach(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """The class, and all that it holds; nothing for a class of data."""
        found = [] if self._is_data(node) else [node]
        for each in found:
            held = (member for member in self._members_of(each).values() if isinstance(member, ast.ClassDef))
            found += [member for member in dict.fromkeys(held) if member not in found and not self._is_data(member)]
        return found

    def _is_data(self, node: ast.ClassDef) -> bool:
        return any(map(_DATA_BASES.fullmatch, self._module.lineage(node)[1]))

    def _members_of(self, node: ast.ClassDef) -> dict[str, Function | ast.ClassDef | None]:
        """Its public methods, None for one without a single signature, and the classes of what it holds."""
        if node not in self._members:
            body = [each for part in self._module.lineage(node)[0] for each in unconditional(part.body)]
            members: dict[str, Function | ast.ClassDef | None] = {}
            for each in body:
                if isinstance(each, Function):
                    marks = set(map(self._module.name, each.decorator_list))
                    if marks.isdisjoint({*PROPERTIES, "setter", "deleter"}):
                        members[each.name] = None if "overload" in marks else _bound(each, marks)
                for name, value in held_by(each):
                    if (held := self._class_of(value)) and not self._is_way_back(each, name, value, held):
                        members[name] = held
                    elif isinstance(each, ast.Assign) and isinstance(value, ast.Name) and value.id in members:
                        members[name] = members[value.id]
            self._members[node] = {name: member for name, member in members.items() if not name.startswith("_")}
        return self._members[node]

    def _is_way_back(self, statement: ast.stmt, name: str, value: ast.expr, held: ast.ClassDef) -> bool:
        """Whether an attribute is a part's reference to the client that made it."""
        if isinstance(value, ast.Call):
            return False
        made = (each for each in ast.walk(held) if isinstance(each, ast.Call) and self._class_of(each))
        given = (argument for call in made for argument in (*call.args, *keywords_of(call).values()))
        is_copied = getattr(statement, "name", "") == "__init__" and not _makes(statement, held.name)
        return name in _OWNER_NAMES or (is_copied and any(getattr(each, "id", "") == "self" for each in given))

    def _class_of(self, node: ast.expr | None) -> ast.ClassDef | None:
        match unquoted(node):
            case ast.Call(func=ast.Attribute(value=inner)) | ast.Call(func=inner) | ast.BinOp(left=inner):
                return self._class_of(inner)
            case ast.Subscript(value=generic, slice=inner):
                return self._class_of(inner if self._module.name(generic) in ("Optional", "Final") else generic)
            case ast.Name(id=name):
                return self._module.classes.get(name)
        return None


def held_by(node: ast.stmt) -> Iterator[tuple[str, ast.expr]]:
    """The attributes that a statement of a class gives its objects, each with a type or a value that tells the type."""
    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
        yield node.target.id, node.annotation
    if not isinstance(node, Function):
        yield from (each for each in assignments([node]) if not isinstance(each[1], ast.Constant))
        return
    is_property = any(getattr(each, "id", getattr(each, "attr", "")) in PROPERTIES for each in node.decorator_list)
    parameters = {each.arg: each.annotation for each in (*node.args.args, *node.args.kwonlyargs) if each.annotation}
    for part in ast.walk(node):
        match part:
            case ast.Return(value=ast.Call() as value) if is_property:
                yield node.name, value
            case ast.AnnAssign(target=ast.Attribute(value=ast.Name(id="self"), attr=name), annotation=annotation):
                yield name, annotation
            case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)], value=value):
                yield (name if not is_property else node.name), parameters.get(getattr(value, "id", ""), value)
    if is_property and node.returns:
        yield node.name, node.returns


def _makes(statement: ast.stmt, class_name: str) -> bool:
    return any(isinstance(e, ast.Call) and getattr(e.func, "id", "") == class_name for e in ast.walk(statement))


def _bound(method: Function, marks: set[str]) -> Function:
    """As it is called on an object: without its first parameter."""
    if "staticmethod" in marks:
        return method
    bound, arguments = copy(method), copy(method.args)
    if arguments.posonlyargs:
        arguments.posonlyargs = arguments.posonlyargs[1:]
    else:
        arguments.args = arguments.args[1:]
    surplus = len(arguments.defaults) - len(arguments.posonlyargs) - len(arguments.args)
    bound.args, arguments.defaults = arguments, arguments.defaults[max(surplus, 0) :]
    return bound

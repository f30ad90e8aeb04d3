"""The JSON that an expression in Python source spells out, with a mark for each part that only a run would tell."""

import ast
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from contractcheck.registry.limits import Budget
from contractcheck.registry.python.module import Function, ParsedModule, assignments, literal_or

_CHANGERS = frozenset({"update", "append", "extend", "insert", "pop", "remove", "setdefault", "clear"})
_LONGEST_CHAIN = 32


@dataclass(frozen=True)
class Unread:
    """As a key, it stands for entries that are not known."""

    node: ast.expr


class Literals:
    def __init__(self, module: ParsedModule, budget: Budget) -> None:
        self._module, self._budget = module, budget

    def followed(self, node: ast.expr) -> ast.expr:
        """The expression that a constant's name, or a member of a class of constants, stands for."""
        for _ in range(_LONGEST_CHAIN):
            match node:
                case ast.Name() if node in self._bound:
                    node = self._bound[node]
                case ast.Attribute(value=ast.Attribute() as member, attr="value") if self._member(member):
                    node = member
                case ast.Attribute() if value := self._member(node):
                    node = value
                case _:
                    break
        return node

    def value(self, given: ast.expr, above: tuple[ast.expr, ...] = ()) -> Any:
        node = self.followed(given)
        self._budget.spend(1 / 20)
        if node in above:
            return Unread(given)

        def inner(part: ast.expr) -> Any:
            return self.value(part, (*above, node))

        match node:
            case ast.Dict() | ast.Call(func=ast.Name(id="dict"), args=[]):
                entries: dict[object, Any] = {}
                for key, part in _pairs_of(node):
                    name, held = inner(key) if key else None, inner(part)
                    if key is None and isinstance(held, dict):
                        entries |= held
                    else:
                        entries[name if isinstance(name, str) else Unread(key or part)] = held
                return entries
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                spread = (inner(each.value) if isinstance(each, ast.Starred) else [inner(each)] for each in parts)
                return [item for each in spread for item in (each if isinstance(each, list) else [Unread(given)])]
            case ast.JoinedStr(values=parts):
                plain = (e.value if isinstance(e, ast.FormattedValue) and _is_plain(e) else e for e in parts)
                texts = list(map(inner, plain))
                return (
                    self._sized("".join(map(str, texts)))
                    if all(type(e) in (str, int) for e in texts)
                    else Unread(given)
                )
            case ast.BinOp(op=ast.Add() | ast.BitOr()):
                match inner(node.left), inner(node.right):
                    case (str() as left, str() as right):
                        return self._sized(left + right)
                    case (list() as first, list() as second):
                        return first + second
                    case (dict() as base, dict() as more):
                        return base | more
        return literal_or(node, Unread(given))

    def _sized(self, text: str) -> str:
        self._budget.spend(len(text) / 1000)
        return text

    def _member(self, node: ast.Attribute) -> ast.expr | None:
        owner = self._module.classes.get(getattr(node.value, "id", ""))
        return dict(assignments(owner.body)).get(node.attr) if owner else None

    @cached_property
    def _bound(self) -> dict[ast.expr, ast.expr]:
        """For each use of a name that is assigned once in its scope and never changed, the value."""
        found: dict[ast.expr, ast.expr] = {}
        whole = ast.Module(list(self._module.homes), [])
        # Outer scopes come first, so that inner ones overrule them.
        for scope in (node for node in ast.walk(whole) if isinstance(node, ast.Module | Function)):
            nodes, own = list(ast.walk(scope)), _own_nodes(scope)
            stores = Counter(e.id for e in own if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store))
            stores.update({each.arg: 2 for each in own if isinstance(each, ast.arg)})
            changed = set(map(_changed_by, nodes))
            values = dict(assignments(each for each in own if isinstance(each, ast.stmt)))
            for use in (each for each in nodes if isinstance(each, ast.Name) and each.id in stores):
                if stores[use.id] == 1 and use.id in values and use.id not in changed:
                    found[use] = values[use.id]
                else:
                    found.pop(use, None)
        return found


def _pairs_of(node: ast.expr) -> list[tuple[ast.expr | None, ast.expr]]:
    """The entries of a dict display or the keywords of a call; the key of a `**` is None."""
    if isinstance(node, ast.Dict):
        return list(zip(node.keys, node.values, strict=True))
    keywords = node.keywords if isinstance(node, ast.Call) else []
    return [(ast.Constant(each.arg) if each.arg else None, each.value) for each in keywords]


def _is_plain(part: ast.FormattedValue) -> bool:
    return part.format_spec is None and part.conversion == -1


def _own_nodes(scope: ast.AST) -> list[ast.AST]:
    found = list(ast.iter_child_nodes(scope))
    for node in found:
        found += () if isinstance(node, Function | ast.ClassDef) else ast.iter_child_nodes(node)
    return found


def _changed_by(node: ast.AST) -> str:
    """The name of the variable whose value a node changes in place, if any."""
    is_store = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
    if not (is_store or (isinstance(node, ast.Attribute) and node.attr in _CHANGERS)):
        return ""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return getattr(node, "id", "")

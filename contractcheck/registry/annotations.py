"""Translates Python annotations to JSON Schema. What it does not know becomes `{}`, which allows anything."""

import ast
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

_PLAIN = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "LiteralString": "string"}
_LISTS = frozenset({"list", "List", "Sequence", "MutableSequence"})
_SETS = frozenset({"set", "Set", "frozenset", "FrozenSet"})
_MAPS = frozenset({"dict", "Dict", "Mapping", "MutableMapping"})
_TRANSPARENT = frozenset({"Annotated", "Required", "NotRequired", "ReadOnly", "Final"})


class Annotations:
    """The TypedDicts and aliases of one module."""

    def __init__(self, module: ast.Module) -> None:
        self._classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
        self._aliases = dict(_aliases(module))
        self._definitions: dict[str, Json] = {}
        self._imported = {
            alias.asname: alias.name
            for node in module.body
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
            if alias.asname
        }

    def document(self, root: Json) -> Json:
        """`root` with the definitions that it refers to."""
        used: dict[str, Json] = {}
        pending: list[object] = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, dict):
                name = str(node.get("$ref", "")).removeprefix("#/$defs/")
                if name in self._definitions and name not in used:
                    used[name] = self._definitions[name]
                    pending.append(used[name])
                pending += node.values()
            elif isinstance(node, list):
                pending += node
        return {**root, "$defs": used} if used else root

    def schema(self, node: ast.expr | None) -> Json:
        match _unquoted(node):
            case ast.Constant(value=None):
                return {"type": "null"}
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return {"anyOf": [self.schema(left), self.schema(right)]}
            case ast.Subscript(value=generic, slice=ast.Tuple(elts=arguments)):
                return self._named(self._name(generic), arguments)
            case ast.Subscript(value=generic, slice=argument):
                return self._named(self._name(generic), [argument])
            case ast.Name() | ast.Attribute() as name:
                return self._named(self._name(name), [])
            case ast.Call(func=function, args=[_, ast.Dict(keys=keys, values=values)], keywords=keywords):
                if self._name(function) == "TypedDict":
                    members = [(str(literal_or(key, "")), value) for key, value in zip(keys, values, strict=True)]
                    return self._record(members, keywords, {})
            case ast.Call(func=function, args=[_, base]) if self._name(function) == "NewType":
                return self.schema(base)
        return {}

    def _name(self, node: ast.expr) -> str:
        return self._imported.get(last_name(node), last_name(node))

    def _named(self, name: str, arguments: list[ast.expr]) -> Json:
        if name in self._classes or name in self._aliases:
            if name not in self._definitions:
                self._definitions[name] = {}  # A recursive reference finds the name taken.
                is_class = name in self._classes
                self._definitions[name] = self._class(name) if is_class else self.schema(self._aliases[name])
            return {"$ref": f"#/$defs/{name}"}
        if name in _PLAIN:
            return {"type": _PLAIN[name]}
        if name == "Literal":
            values = [literal_or(argument, ...) for argument in arguments]
            return {} if ... in values else {"enum": values}
        parts = [self.schema(argument) for argument in arguments]
        first = parts[0] if parts else {}
        if name in _TRANSPARENT:
            notes = [note for argument in arguments[1:] if isinstance(note := literal_or(argument, None), str)]
            return {**first, "description": notes[0]} if notes else first
        if name in ("Optional", "Union") and parts:
            return {"anyOf": [*parts, {"type": "null"}] if name == "Optional" else parts}
        if name in _LISTS or name in _SETS:
            return {"type": "array", "items": first} | ({"x-python-type": "set"} if name in _SETS else {})
        if name in _MAPS:
            keys = {} if first == {"type": "string"} else {"x-python-keys": first}
            return {"type": "object", "additionalProperties": parts[1] if len(parts) == 2 else {}} | keys
        if name in ("tuple", "Tuple"):
            if not arguments or (isinstance(arguments[-1], ast.Constant) and arguments[-1].value is ...):
                return {"type": "array", "items": first, "x-python-type": "tuple"}
            size = len(parts)
            return {"type": "array", "prefixItems": parts, "minItems": size, "maxItems": size, "x-python-type": "tuple"}
        return {}

    def _class(self, name: str, heirs: tuple[str, ...] = ()) -> Json:
        node = self._classes[name]
        inherited: Json = {"properties": {}, "required": []}
        bases = [self._name(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]
        for base in bases:
            if base in ("TypedDict", "Generic"):
                continue
            parent = self._class(base, (*heirs, name)) if base in self._classes and base not in (*heirs, name) else {}
            if not parent:
                return {}
            inherited["properties"] |= parent["properties"]
            inherited["required"] += parent["required"]
        if not set(bases) - {"Generic"}:
            return {}
        members = [
            (member.target.id, member.annotation)
            for member in node.body
            if isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name)
        ]
        return self._record(members, node.keywords, inherited)

    def _record(self, members: list[tuple[str, ast.expr]], keywords: list[ast.keyword], inherited: Json) -> Json:
        options = {keyword.arg: keyword.value for keyword in keywords}
        total = literal_or(options.get("total"), True)
        required = [name for name, annotation in members if self._is_required(annotation, bool(total))]
        return {
            "type": "object",
            "properties": inherited.get("properties", {}) | {name: self.schema(part) for name, part in members},
            "required": list(dict.fromkeys([*inherited.get("required", []), *required])),
            "additionalProperties": self.schema(options["extra_items"]) if "extra_items" in options else False,
        }

    def _is_required(self, annotation: ast.expr, total: bool) -> bool:
        node = _unquoted(annotation)
        while isinstance(node, ast.Subscript) and (wrapper := self._name(node.value)) in _TRANSPARENT:
            if wrapper in ("Required", "NotRequired"):
                return wrapper == "Required"
            node = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice
        return total


def last_name(node: ast.expr) -> str:
    """`List` for both `List` and `typing.List`."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def literal_or(node: ast.expr | None, otherwise: object) -> Any:
    """The value of a JSON scalar written as a literal."""
    try:
        value = ast.literal_eval(node) if node else otherwise
    except (ValueError, TypeError):
        return otherwise
    return value if isinstance(value, str | int | float | None) else otherwise


def _unquoted(node: ast.expr | None) -> ast.expr | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            return ast.parse(node.value.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            return None
    return node


def _aliases(module: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, value
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                yield name, value
            case _ if type(node).__name__ == "TypeAlias":  # The `type` statement of Python 3.12.
                yield vars(node)["name"].id, vars(node)["value"]

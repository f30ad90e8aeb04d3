"""Translates Python annotations to JSON Schema. What it does not know becomes `{}`, which allows anything."""

import ast
from typing import cast

from contractcheck.registry.python.classes import Classes, View
from contractcheck.registry.python.fields import QUALIFIERS, Json, constrained, options_in
from contractcheck.registry.python.module import ParsedModule, keywords_of, literal_or, unquoted
from contractcheck.registry.schema_reader import standalone

_PLAIN = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "LiteralString": "string"}
_PLAIN |= {"StrictStr": "string", "StrictInt": "integer", "StrictBool": "boolean", "EmailStr": "string"}
_PLAIN |= dict.fromkeys(("PositiveInt", "NonNegativeInt"), "integer")
_PLAIN |= dict.fromkeys(("PositiveFloat", "NonNegativeFloat"), "number")
_TEXT_IN_JSON = {"datetime": "date-time", "date": "date", "UUID": "uuid", "AnyUrl": "uri", "HttpUrl": "uri"}
_LISTS = frozenset({"list", "List", "Sequence", "MutableSequence"})
_SETS = frozenset({"set", "Set", "frozenset", "FrozenSet"})
_MAPS = frozenset({"dict", "Dict", "Mapping", "MutableMapping"})
# With these, what is passed or sent need not be of the annotated type.
_CONVERTERS = frozenset({"BeforeValidator", "PlainValidator", "WrapValidator", "PlainSerializer", "WrapSerializer"})


class Annotations:
    """The annotations of one module, as the program that calls its tools meets them."""

    def __init__(self, module: ParsedModule, view: View) -> None:
        self._module, self._view = module, view
        self._classes = Classes(module, view, self.schema)
        self._definitions: dict[str, Json] = {}
        # Classes and aliases that are referred to and not yet translated. A queue, as they may form long chains.
        self._pending: list[str] = []

    def document(self, root: Json) -> Json:
        """`root` with the definitions that it refers to."""
        while self._pending:
            name = self._pending.pop()
            own = self._module.classes.get(name)
            self._definitions[name] = self._classes.schema(own) if own else self.schema(self._module.values[name])
        return cast(Json, standalone({**root, "$defs": self._definitions}))

    def schema(self, node: ast.expr | None) -> Json:
        match unquoted(node):
            case ast.Constant(value=None):
                return {"type": "null"}
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return {"anyOf": [self.schema(left), self.schema(right)]}
            case ast.Subscript(value=generic, slice=ast.Tuple(elts=arguments)):
                return self._named(generic, arguments)
            case ast.Subscript(value=generic, slice=argument):
                return self._named(generic, [argument])
            case ast.Name() | ast.Attribute() as name:
                return self._named(name, [])
            case ast.Call(args=[_, ast.Dict() as members]) as call if self._module.name(call) == "TypedDict":
                return self._classes.typed_dict([(keywords_of(members), keywords_of(call))])
            case ast.Call(args=[_, base]) as call if self._module.name(call) == "NewType":
                return self.schema(base)
        return {}

    def _named(self, node: ast.expr, arguments: list[ast.expr]) -> Json:
        module, name = self._module, self._module.name(node)
        if isinstance(node, ast.Name) and (node.id in module.classes or node.id in module.values):
            if node.id not in self._definitions:
                self._definitions[node.id] = {}
                self._pending.append(node.id)
            return {"$ref": f"#/$defs/{node.id}"}
        if name in _PLAIN:
            return {"type": _PLAIN[name]}
        if name in _TEXT_IN_JSON and self._view.is_json:
            # Pydantic reads more spellings than it writes, and a timestamp for a date.
            return {} if self._view.is_input else {"type": "string", "format": _TEXT_IN_JSON[name]}
        if name == "Literal":
            values = [literal_or(argument, ...) for argument in arguments]
            return {"enum": values} if values and ... not in values else {}
        if name == "Annotated" and arguments:
            is_converted = not _CONVERTERS.isdisjoint(map(module.name, arguments[1:]))
            inner = {} if is_converted else self.schema(arguments[0])
            return constrained(module, inner, options_in(module, arguments[1:]))
        parts = [self.schema(argument) for argument in arguments]
        if name in QUALIFIERS and parts:
            return parts[0]
        if name in ("Optional", "Union") and parts:
            return {"anyOf": [*parts, {"type": "null"}] if name == "Optional" else parts}
        schema = _container(name, arguments, parts)
        return {key: part for key, part in schema.items() if not (self._view.is_json and key.startswith("x-python"))}


def _container(name: str, arguments: list[ast.expr], parts: list[Json]) -> Json:
    first = parts[0] if parts else {}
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

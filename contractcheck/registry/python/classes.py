"""Translates a class to JSON Schema: as the object that a Python function returns, or as the JSON that it becomes."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from contractcheck.registry.python.fields import Field, Json
from contractcheck.registry.python.module import (
    Function,
    ParsedModule,
    assignments,
    keywords_of,
    literal_or,
    unconditional,
)

Keywords = Mapping[str, ast.expr]

_MODEL_METHODS = """__iter__ construct copy dict json model_computed_fields model_config model_construct model_copy
    model_dump model_dump_json model_extra model_fields model_fields_set model_json_schema model_post_init
    model_rebuild model_validate model_validate_json parse_obj schema schema_json""".split()
# Special methods that give an object no further attribute, item or operator.
_PLAIN_DUNDERS = frozenset(f"__{name}__" for name in "init post_init repr str format eq ne hash".split())
DYNAMIC_NAMES = frozenset({"setattr", "__setattr__", "__dict__", "vars", "__slots__"})

_ENUMS = frozenset({"Enum", "StrEnum", "IntEnum"})
# An object of a class that extends one of these is a value of that kind too.
_BUILT_IN_KINDS = frozenset(
    "str int float bytes list List dict Dict tuple Tuple set Set frozenset OrderedDict defaultdict Counter deque "
    "UserDict UserList Mapping MutableMapping Sequence namedtuple Flag IntFlag RootModel".split()
)
_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "final"})
PROPERTIES = frozenset({"property", "cached_property", "computed_field"})
_METHOD = {"x-python-method": True}


@dataclass(frozen=True)
class View:
    """Which way a value goes, and whether it travels as JSON or as the Python object itself."""

    is_input: bool
    is_json: bool


@dataclass(frozen=True)
class Classes:
    module: ParsedModule
    view: View
    translate: Callable[[ast.expr | None], Json]

    def schema(self, node: ast.ClassDef) -> Json:
        lineage, bases = self.module.lineage(node)
        body = [statement for each in lineage for statement in unconditional(each.body)]
        if bases == {"TypedDict"}:
            annotated = [{name: hint for name, hint, _ in _annotated(each.body)} for each in lineage]
            return self.typed_dict(zip(annotated, map(keywords_of, lineage), strict=True))
        if bases & _ENUMS:
            return self._enum(node.name, body)
        is_functional = any(name in self.module.values for name in bases)  # As with `Base = TypedDict(...)`.
        if bases & _BUILT_IN_KINDS or "TypedDict" in bases or is_functional:
            return {}
        fields = fields_of(self.module, body)
        if bases == {"NamedTuple"}:
            return self._named_tuple(node.name, fields, body)
        config = _config(lineage, body)
        decorators = {self.module.name(decorator) for each in lineage for decorator in each.decorator_list}
        is_open = (
            bool(bases - {"BaseModel"} or decorators - _RECORD_DECORATORS)
            or node.name in self.module.subclassed
            or "metaclass" in config
            or ("extra" in config and literal_or(config["extra"], None) not in ("ignore", "forbid"))
        )
        if self.view.is_json:
            is_known = fields and not bases - {"BaseModel"} and not self._converts(body)
            return self._as_json(fields, body, config, is_open) if is_known else {}
        if self.view.is_input:  # Any object with the right attributes will do, and a dict may.
            return {} if bases - {"BaseModel"} else _object(node.name, {}, is_open=True)
        inherited = dict.fromkeys(_MODEL_METHODS if "BaseModel" in bases else (), _METHOD)
        attributes = self._attributes(fields, body)
        return _object(node.name, inherited | attributes, is_open or not attributes or _is_dynamic(body))

    def typed_dict(self, layers: Iterable[tuple[Keywords, Keywords]]) -> Json:
        """From the members and the options of each class in a line of descent."""
        properties: Json = {}
        required: dict[str, bool] = {}
        further: Json | bool = False
        for members, options in layers:
            total = literal_or(options.get("total"), True)
            further = self.translate(options["extra_items"]) if "extra_items" in options else further
            for name, annotation in members.items():
                marks = Field.of(self.module, annotation).marks
                properties[name] = self.translate(annotation)
                required[name] = "Required" in marks or (bool(total) and "NotRequired" not in marks)
        needed = [name for name in required if required[name]]
        return {"type": "object", "properties": properties, "required": needed, "additionalProperties": further}

    def _enum(self, name: str, body: list[ast.stmt]) -> Json:
        values = [literal_or(value, ...) for member, value in assignments(body) if not member.startswith("_")]
        if not values or ... in values or any(method.name in ("_missing_", "__new__") for method in _methods(body)):
            return {}
        # A member often passes for its value: with a `str` base, or in a model that stores values.
        member = _object(name, {"name": {"type": "string"}, "value": {"enum": values}}, is_open=True)
        return {"enum": values} if self.view.is_json else {"anyOf": [{"enum": values}, member]}

    def _named_tuple(self, name: str, fields: Mapping[str, Field], body: list[ast.stmt]) -> Json:
        if self.view.is_input:
            return {}
        parts = [self._field(field) for field in fields.values()]
        items = {"type": "array", "prefixItems": parts, "minItems": len(parts), "maxItems": len(parts)}
        if self.view.is_json:
            return items
        methods = dict.fromkeys(("_asdict", "_replace", "_fields", "count", "index"), _METHOD)
        as_object = _object(name, self._attributes(fields, body) | methods, _is_dynamic(body))
        return {"anyOf": [items | {"x-python-type": "tuple"}, as_object]}

    def _as_json(self, fields: Mapping[str, Field], body: list[ast.stmt], config: Keywords, is_open: bool) -> Json:
        is_input = self.view.is_input
        properties: Json = {}
        required = []
        for name, field in fields.items():
            alias = field.alias(self.module, "validation_alias" if is_input else "serialization_alias")
            if alias == "" or "alias_generator" in config:
                return {"type": "object"}
            if name.startswith("_") or "ClassVar" in field.marks:
                continue
            properties[alias or name] = self._field(field)
            if is_input and alias and config.keys() & {"populate_by_name", "validate_by_name"}:
                properties[name] = properties[alias]
            elif not field.has_default:
                required.append(alias or name)
        for method in () if is_input else _methods(body):
            if "computed_field" in map(self.module.name, method.decorator_list):
                properties[method.name] = self.translate(method.returns)
        further = {"additionalProperties": True} if is_open else {}
        if not is_open and literal_or(config.get("extra"), None) == "forbid":
            further = {"additionalProperties": False}
        return {"type": "object", "properties": properties, "required": required} | further

    def _converts(self, body: list[ast.stmt]) -> bool:
        """Whether code of the class's own stands between its fields and the JSON."""
        decorators = [decorator for method in _methods(body) for decorator in method.decorator_list]
        if not self.view.is_input:
            return any(self.module.name(decorator).endswith("_serializer") for decorator in decorators)
        options = map(keywords_of, decorators)
        return any("pre" in each or literal_or(each.get("mode"), "after") != "after" for each in options)

    def _attributes(self, fields: Mapping[str, Field], body: list[ast.stmt]) -> Json:
        found: Json = {name: {} for name, _ in assignments(body) if name not in ("model_config", "__slots__")}
        found |= {node.name: {} for node in body if isinstance(node, ast.ClassDef)}
        stored: dict[str, list[Json]] = {}
        for method in _methods(body):
            if not PROPERTIES.isdisjoint(map(self.module.name, method.decorator_list)):
                found[method.name] = self.translate(method.returns)
            elif method.name not in _PLAIN_DUNDERS:
                found.setdefault(method.name, _METHOD)
            for name, annotation in _stored(method):
                stored.setdefault(name, []).append(self.translate(annotation))
        found |= {name: kinds[0] if len(kinds) == 1 and name not in found else {} for name, kinds in stored.items()}
        return found | {name: self._field(field) for name, field in fields.items()}

    def _field(self, field: Field) -> Json:
        return field.completed(self.module, self.translate(field.annotation))


def fields_of(module: ParsedModule, body: Iterable[ast.stmt]) -> dict[str, Field]:
    fields = {name: Field.of(module, annotation, default) for name, annotation, default in _annotated(body)}
    return {
        name: field
        for name, field in fields.items()
        if name != "model_config" and module.name(field.annotation) != "KW_ONLY"
    }


def _object(name: str, attributes: Json, is_open: bool) -> Json:
    schema = {"type": "object", "x-python-class": name, "properties": attributes}
    return schema | {"required": list(attributes), "additionalProperties": is_open}


def _annotated(body: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr, ast.expr | None]]:
    for node in body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            yield node.target.id, node.annotation, node.value


def _methods(body: Iterable[ast.stmt]) -> list[Function]:
    return [node for node in body if isinstance(node, Function)]


def _config(lineage: list[ast.ClassDef], body: list[ast.stmt]) -> dict[str, ast.expr]:
    """A model's settings, in any of the three places that pydantic reads them from."""
    config = {name: value for each in lineage for name, value in keywords_of(each).items()}
    for name, value in assignments(body):
        if name == "model_config":  # Settings that are shared from elsewhere may say anything.
            config |= keywords_of(value) or dict.fromkeys(("extra", "alias_generator"), value)
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name == "Config":
            config |= assignments(node.body)
    return config


def _stored(method: Function) -> Iterator[tuple[str, ast.expr | None]]:
    """The attributes that a method assigns, each with its annotation or that of the parameter that it copies."""
    parameters = [*method.args.posonlyargs, *method.args.args, *method.args.kwonlyargs]
    nodes = list(ast.walk(method))
    rebound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    copied = {parameter.arg: parameter.annotation for parameter in parameters if parameter.arg not in rebound}
    annotations: dict[ast.expr, ast.expr | None] = {}
    for node in nodes:  # A statement comes before its target.
        match node:
            case ast.AnnAssign(target=target, annotation=annotation):
                annotations[target] = annotation
            case ast.Assign(targets=[target], value=ast.Name(id=name)):
                annotations[target] = copied.get(name)
            case ast.Attribute(value=ast.Name(), attr=name, ctx=ast.Store()):
                yield name, annotations.get(node)


def _is_dynamic(body: list[ast.stmt]) -> bool:
    """Whether an object may have attributes, items or operators that its class does not list."""
    has_protocol = any(m.name.startswith("__") and m.name not in _PLAIN_DUNDERS for m in _methods(body))
    names = {getattr(node, "id", getattr(node, "attr", "")) for statement in body for node in ast.walk(statement)}
    return has_protocol or bool(names & DYNAMIC_NAMES)

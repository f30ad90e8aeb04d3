"""The ways in which hosts present an HTTP operation as a function. They differ, so a call may follow any of them.

Most spread the body's fields among the parameters. Others take the body as one argument, or take a dict for each
part of the request.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from contractcheck.registry.schema_reader import Json, SchemaReader
from contractcheck.registry.schema_tools import node_of, parameters_of
from contractcheck.registry.tool import KEYWORD_ONLY, VAR_KEYWORD, Parameter
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Record, unknown_reason
from contractcheck.shapes.validation import OPAQUE

Signature = tuple[Parameter, ...]

_BODY_NAMES = ("body", "requestBody", "request_body", "data", "json")
_GROUP_NAMES = {"path": "path", "query": "query", "header": "headers", "cookie": "cookies"}


@dataclass(frozen=True)
class Body:
    schema: Schema
    # Its fields as parameters. There are none if it is no object, or does not list them.
    fields: Signature = ()

    @classmethod
    def of(cls, schema: Schema) -> "Body":
        # A field that the server sets takes no position before one that the caller gives.
        fields = tuple(sorted(parameters_of(schema), key=_is_read_only))
        return cls(schema, fields if any(each.kind is not VAR_KEYWORD for each in fields) else ())

    @property
    def may_have_any_field(self) -> bool:
        shapes = self.schema.shapes
        return not self.fields and (bool(unknown_reason(shapes)) or any(isinstance(each, Record) for each in shapes))


@dataclass
class HttpRequest:
    # By their location and name.
    parameters: dict[tuple[str, str], Parameter] = field(default_factory=dict)
    body: Body | None = None
    needs_body: bool = False
    body_name: str = "body"
    # False where a part of the declaration could not be read.
    is_complete: bool = True

    def add(self, location: str, parameter: Parameter) -> None:
        self.parameters[location, parameter.name] = parameter

    def set_body(self, body: Body, required: bool, name: str = "body") -> None:
        self.body, self.needs_body, self.body_name = body, required, name

    def signatures(self, reader: SchemaReader) -> tuple[Signature, tuple[Signature, ...]]:
        """The usual signature, and the others."""
        path, form = self._in("path"), self._in("formData")
        rest = tuple(each for (where, _), each in self.parameters.items() if where not in ("path", "formData"))
        body = self.body or (Body(object_of(form, reader), form) if form else None)
        groups = [
            Parameter(name, object_of(members, reader), any(each.required for each in members), KEYWORD_ONLY)
            for location, name in _GROUP_NAMES.items()
            if (members := self._in(location))
        ]
        if body is None:
            return _merged([*path, *rest], reader), (tuple(groups),) if groups else ()
        required = self.needs_body or any(each.required for each in form)
        taken = {each.name for each in (*path, *rest)}
        names = [name for name in dict.fromkeys((self.body_name, *_BODY_NAMES)) if name not in taken]
        whole = [(*path, Parameter(name, body.schema, required), *rest) for name in names]
        grouped = [(*groups, Parameter("body", body.schema, required, KEYWORD_ONLY))] if groups else []
        if not body.fields:
            unread = {OPAQUE: reasons[0]} if (reasons := body.schema.values_of(OPAQUE)) else {}
            anything = Parameter("keywords", reader.schema(unread), required=False, kind=VAR_KEYWORD)
            spread = [(*path, *rest, anything)] if body.may_have_any_field else []
            usual, *others = [*whole, *spread, *grouped]
            return usual, tuple(others)
        return _merged([*path, *rest, *body.fields], reader), (*whole, *grouped, *self._suffixed(body))

    def _in(self, location: str) -> Signature:
        return tuple(each for (where, _), each in self.parameters.items() if where == location)

    def _suffixed(self, body: Body) -> list[Signature]:
        """Where a parameter has the name of a field, FastMCP calls it `name__path` or `name__query`."""
        fields = {each.name for each in body.fields} if self.body else set()
        if not any(name in fields for _, name in self.parameters):
            return []
        renamed = (
            replace(each, name=f"{name}__{where}") if name in fields else each
            for (where, name), each in self.parameters.items()
        )
        return [(*renamed, *body.fields)]


def _is_read_only(parameter: Parameter) -> bool:
    return True in parameter.schema.values_of("readOnly")


def _merged(parameters: Iterable[Parameter], reader: SchemaReader) -> Signature:
    """One argument feeds all the parameters of its name, and may be what any of them allows."""
    named: dict[tuple[str, object], Parameter] = {}
    for each in parameters:
        if (first := named.setdefault((each.name, each.kind), each)) is not each:
            either = reader.schema({"anyOf": [node_of(first.schema), node_of(each.schema)]})
            named[each.name, each.kind] = Parameter(each.name, either, first.required or each.required)
    return tuple(named.values())


def object_of(parameters: Signature, reader: SchemaReader) -> Schema:
    node: Json = {"type": "object", "properties": {}, "required": [each.name for each in parameters if each.required]}
    for each in parameters:
        if each.kind is VAR_KEYWORD:
            node["additionalProperties"] = node_of(each.schema)
        else:
            node["properties"][each.name] = node_of(each.schema)
    return reader.schema(node)

"""OpenAPI 3 and Swagger 2: each operation is a tool, and its HTTP method says whether it writes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.dialects._http_calls import Body, HttpRequest, object_of
from contractcheck.registry.dialects._openapi_schemas import Direction
from contractcheck.registry.limits import check_tool_count
from contractcheck.registry.problems import Problem, ProblemKind
from contractcheck.registry.references import Targets, steps_of
from contractcheck.registry.schema_faults import json_pointer
from contractcheck.registry.schema_reader import SchemaReader
from contractcheck.registry.schema_tools import Entry
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.validation import OPAQUE, Node

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_JSON = re.compile(r"(?:[/+]json|(?:\*|application)/\*)\s*(?:;|$)", re.IGNORECASE)
_TEXT = re.compile(r"^text/|[/+-](?:xml|csv|yaml|json-seq|ndjson|jsonl|jsonlines)\s*(?:;|$)", re.IGNORECASE)
_MAY_BE_PARSED = re.compile(r"(?:^text/plain|[/+-](?:xml|yaml))\s*(?:;|$)", re.IGNORECASE)
_TEXT_BODY: Node = {"type": "string", "contentSchema": {}}
_UNKNOWN_BODY: Node = {OPAQUE: "the document does not say what this response holds"}
_NOT_SCHEMA = frozenset({"name", "in", "required", "allowEmptyValue", "style", "explode", "allowReserved", "content"})
_LONGEST_CHAIN = 16


class _Description:
    """Such documents are large, and seldom the user's own: a problem makes one place unknown, and refuses nothing."""

    def __init__(self, source: RegistrySource) -> None:
        self._source, self._tool = source, ""
        self._targets, self._spend = Targets(source.data), source.budget.spend
        self._schemas, self._responses = (
            SchemaReader(self._targets, source.budget, self._complain, direction.translate)
            for direction in (Direction(self._targets, source.budget, is_request) for is_request in (True, False))
        )
        self._complaints: set[tuple[str, str]] = set()
        self._parameters: dict[int, Parameter] = {}
        self._bodies: dict[object, Body] = {}
        self._results: dict[object, Node] = {}

    def tools(self) -> Iterator[Tool]:
        operations = list(self._operations())
        check_tool_count(len(operations), self._source.name)
        for path, method, item in operations:
            if operation := self._followed(item.at(method)):
                yield self._operation(path, method.upper(), item, operation)
            else:
                item.at(method).note("left-out", "this operation is left out: it is not in this file")

    def _operations(self) -> Iterator[tuple[str, str, RegistrySource]]:
        if not isinstance(paths := self._source.get("paths"), dict):
            raise InputError(f"{self._source.name}: at /paths: expected an object that holds the operations")
        check_tool_count(len(paths), self._source.name)
        for path in (path for path in paths if not str(path).startswith("x-")):
            own = self._source.at("paths").at(path)
            item = self._followed(own)
            if item is None and own.data is not None:
                own.note("left-out", "the operations of this path are left out: they are not in this file")
            for part in filter(None, [item, own] if own.has("$ref") else [item]):
                self._spend(len(part.data))
                yield from ((str(path), key, part) for key in part.data if str(key).lower() in _METHODS)
                if part.has("additionalOperations"):
                    part.at("additionalOperations").note("left-out", "operations of other methods are left out")

    def _operation(self, path: str, method: str, item: RegistrySource, operation: RegistrySource) -> Tool:
        entry = Entry(operation, name=str(operation.get("operationId") or f"{method} {path}"))
        self._tool = entry.name
        texts = (operation.get("summary"), operation.get("description"))
        description = "\n".join(dict.fromkeys(text.strip() for text in texts if isinstance(text, str) and text))
        request = self._request(path, item, operation)
        parameters, overloads = request.signatures(self._schemas)
        self._spend(len(parameters) / 8 + len(description) / 100)  # Both may be shared by many operations.
        inputs = object_of(parameters, self._schemas)
        output = self._output(operation)
        contract = entry.contract(inputs, output, "parameters", "responses")
        tool = Tool(entry.name, description, parameters, inputs, output, None, {"method": method}, request.is_complete)
        return replace(tool, contract=contract, overloads=overloads)

    def _request(self, path: str, item: RegistrySource, operation: RegistrySource) -> HttpRequest:
        request = HttpRequest()
        for given in (*self._parts(item, "parameters"), *self._parts(operation, "parameters")):
            declared = self._followed(given)
            if declared is None or not isinstance(declared.get("name"), str):
                request.is_complete = False
            elif declared.get("in") == "body":
                request.set_body(self._body(declared), declared.get("required") is True, declared.get("name"))
            else:
                request.add(str(declared.get("in")), self._parameter(declared))
        for name in re.findall(r"\{([^{}]+)\}", path[:2_000]):
            if ("path", name) not in request.parameters:
                request.add("path", Parameter(name, self._schemas.schema({}), required=False))
        if operation.has("requestBody"):
            if body := self._followed(operation.at("requestBody")):
                request.set_body(self._body(body), body.get("required") is True)
            else:
                request.is_complete = False
        return request

    def _parameter(self, declared: RegistrySource) -> Parameter:
        if id(declared.data) not in self._parameters:
            # Swagger 2 writes the schema's keywords into the parameter.
            own = {key: value for key, value in declared.data.items() if key not in _NOT_SCHEMA}
            node = self._read(next(self._schemas_in(declared), None) or replace(declared, data=own))
            if isinstance(node, dict):
                node |= {key: declared.data[key] for key in ("description", "x-contract") if declared.get(key)}
            # Hosts fill in headers, cookies and defaults themselves.
            is_supplied = declared.get("in") in ("header", "cookie") or (isinstance(node, dict) and "default" in node)
            required = not is_supplied and (declared.get("required") is True or declared.get("in") == "path")
            self._parameters[id(declared.data)] = Parameter(declared.data["name"], self._schemas.schema(node), required)
        return self._parameters[id(declared.data)]

    def _body(self, declared: RegistrySource) -> Body:
        found = sorted(self._schemas_in(declared), key=lambda schema: not _JSON.search(_media_type(schema)))
        others = [each for each in found[1:] if each.data != found[0].data]
        # Many operations take one named schema, and share the work.
        reference = found[0].get("$ref") if found and not others and len(found[0].data or ()) == 1 else None
        key = reference if isinstance(reference, str) else id(declared.data)
        if key not in self._bodies:
            nodes = [self._read(each) for each in (*found[:1], *others)] or [{}]
            self._bodies[key] = Body.of(self._schemas.schema({"anyOf": nodes} if others else nodes[0]))
            self._spend(len(self._bodies[key].fields))
        return self._bodies[key]

    def _output(self, operation: RegistrySource) -> Schema | None:
        """What any success gives, in any of its media types."""
        responses = {code: self._followed(part) for code, part in self._entries(operation, "responses")}
        successes = [response for code, response in responses.items() if str(code).startswith("2")]
        offers = [offer for response in filter(None, successes) for offer in self._offers(operation, response)]
        nodes = list({id(node): node for offer in offers for node in self._received(*offer)}.values())
        if None in successes or all(node is _UNKNOWN_BODY for node in nodes):
            return None
        return self._responses.schema(nodes[0] if len(nodes) == 1 else {"anyOf": nodes})

    def _offers(self, operation: RegistrySource, response: RegistrySource) -> list[tuple[str, RegistrySource]]:
        """Each media type, with what may hold its `schema`. Swagger 2 has one schema for all."""
        if not isinstance(response.get("schema"), dict):
            return self._entries(response, "content")
        declared = self._parts(operation if operation.has("produces") else self._source, "produces")
        return [(each.data, response) for each in declared] or [("application/json", response)]

    def _received(self, media_type: object, holder: RegistrySource) -> Iterator[Node]:
        media_type, schema = str(media_type), holder.get("schema")
        is_text = bool(_TEXT.search(media_type)) and not _JSON.search(media_type)
        # Hosts may parse XML or plain text by its schema, and documents often mislabel JSON.
        if isinstance(schema, dict) and (_JSON.search(media_type) or _MAY_BE_PARSED.search(media_type)):
            key = schema["$ref"] if len(schema) == 1 and isinstance(schema.get("$ref"), str) else id(schema)
            if key not in self._results:
                self._results[key] = self._responses.read(schema, steps_of(holder.at("schema").pointer))
            yield self._results[key]
        elif not is_text:
            yield _UNKNOWN_BODY
        if is_text:
            yield _TEXT_BODY

    def _schemas_in(self, holder: RegistrySource) -> Iterator[RegistrySource]:
        for part in (holder, *(media for _, media in self._entries(holder, "content"))):
            if isinstance(part.get("schema"), dict):
                yield part.at("schema")

    def _entries(self, holder: RegistrySource, key: str) -> list[tuple[str, RegistrySource]]:
        names = holder.get(key) if isinstance(holder.get(key), dict) else ()
        self._spend(len(names))
        inner = holder.at(key) if names else holder
        return [(name, inner.at(name)) for name in names]

    def _parts(self, holder: RegistrySource, key: str) -> list[RegistrySource]:
        count = len(holder.get(key)) if isinstance(holder.get(key), list) else 0
        self._spend(2 * count)
        return list(map(holder.at(key).at, range(count))) if count else []

    def _followed(self, part: RegistrySource) -> RegistrySource | None:
        """The object that stands at a place, or that its `$ref` names."""
        for _ in range(_LONGEST_CHAIN):
            if not isinstance(reference := part.get("$ref"), str):
                break
            if (target := self._targets.find(reference)) is None:
                is_local = reference.startswith("#")
                cause = f"`{reference}` " + ("points at nothing" if is_local else "is never fetched")
                self._complain("invalid-schema" if is_local else "remote-ref", part.pointer, cause, is_local)
                return None
            part = replace(part, data=target, pointer=json_pointer(steps_of(reference.partition("#")[2])))
        return part if isinstance(part.data, dict) and not part.has("$ref") else None

    def _read(self, schema: RegistrySource) -> Node:
        return self._schemas.read(schema.data, steps_of(schema.pointer))

    def _complain(self, kind: ProblemKind, pointer: str, cause: str, is_slip: bool) -> None:
        if (pointer, cause) in self._complaints:  # Requests and responses share schemas.
            return
        self._complaints.add((pointer, cause))
        message = f"{self._source.name}: tool `{self._tool}` at {pointer}: {cause}"
        self._source.report(Problem(kind, self._tool, message, is_slip=is_slip))


def _media_type(schema: RegistrySource) -> str:
    return schema.pointer.split("/")[-2].replace("~1", "/")


def _read(source: RegistrySource) -> Iterator[Tool]:
    return _Description(source).tools()


def _recognises(source: RegistrySource) -> bool:
    has_version = any(isinstance(source.get(key), str | float | int) for key in ("openapi", "swagger"))
    return has_version and not source.has("tools")


DIALECT = Dialect("OpenAPI", _recognises, _read, rank=1)

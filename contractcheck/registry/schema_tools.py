"""Builds a tool from JSON Schemas, for every dialect that uses them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from contractcheck.errors import InputError
from contractcheck.registry.contracts import KEYWORD, Contract, read_contract
from contractcheck.registry.declarations import contracts_in_schema
from contractcheck.registry.schema_faults import schema_faults
from contractcheck.registry.tool import VAR_KEYWORD, Parameter, Tool
from contractcheck.shapes.document import Node
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Record, Unknown

T = TypeVar("T")


class Entry:
    """One tool's JSON object, and where it stands, so that an error can say."""

    def __init__(self, file: str, pointer: str, data: object) -> None:
        self._file, self._pointer, self.name = file, pointer, ""
        if not isinstance(data, Mapping):
            raise self.error("", "expected an object that describes a tool")
        self.data: Mapping[str, Any] = data
        if not isinstance(name := data.get("name"), str) or not name:
            raise self.error("/name", "a tool needs a name")
        self.name = name

    @property
    def place(self) -> str:
        tool = f"tool `{self.name}` " if self.name else ""
        return f"{self._file}: {tool}at {self._pointer}"

    def error(self, pointer: str, cause: str) -> InputError:
        return InputError(f"{self.place}{pointer}: {cause}")

    def optional(self, key: str, cls: type[T], expected: str) -> T | None:
        value = self.data.get(key)
        if value is None or isinstance(value, cls):
            return value
        raise self.error(f"/{key}", f"expected {expected}")

    def schema(self, key: str, prose: str = "") -> Schema | None:
        if self.data.get(key) is None:
            return None
        schema = Schema.of(self.data[key], prose)
        for pointer, cause in schema_faults(schema.document):
            raise self.error(f"/{key}{pointer}", cause)
        return schema


def tool_from_schemas(entry: Entry, input_key: str, output_key: str, annotations: Mapping[str, Any]) -> Tool:
    description = entry.optional("description", str, "text") or ""
    inputs = entry.schema(input_key)
    if inputs is None:
        raise entry.error(
            f"/{input_key}", 'missing; a tool with no parameters has {"type": "object", "properties": {}}'
        )
    records = [shape for shape in inputs.shapes if isinstance(shape, Record)]
    if not records and not any(isinstance(shape, Unknown) for shape in inputs.shapes):
        raise entry.error(f"/{input_key}/type", "the arguments must be an object")
    listed = bool(inputs.values_of("properties") or inputs.values_of("additionalProperties"))
    parameters = tuple(_parameters(inputs, records))
    output = entry.schema(output_key, prose=description)
    in_schemas = Contract(
        parameters=contracts_in_schema(inputs, f"{entry.place}/{input_key}"),
        outputs=contracts_in_schema(output, f"{entry.place}/{output_key}"),
        written_at=entry.place,
    )
    contract = (
        in_schemas.amended(read_contract(entry.data[KEYWORD], f"{entry.place}/{KEYWORD}"))
        if KEYWORD in entry.data
        else in_schemas
    )
    return Tool(entry.name, description, parameters, inputs, output, None, annotations, listed, contract)


def _parameters(inputs: Schema, records: list[Record]) -> Iterator[Parameter]:
    """With several alternatives, a parameter is what any allows, and required if all require it."""
    for name in dict.fromkeys(name for record in records for name in record.fields):
        places = [place for record in records if isinstance(place := record.fields.get(name), Schema)]
        schema = places[0] if len(set(places)) == 1 else _any_of(inputs, places)
        yield Parameter(str(name), schema, all(name in record.required for record in records))
    further = [node for node in inputs.values_of("additionalProperties") if node is not False]
    if further or inputs.values_of("patternProperties"):
        schema = (
            inputs.below(*further)
            if len(records) == 1 and not inputs.values_of("patternProperties")
            else inputs.below()
        )
        yield Parameter("keywords", schema, required=False, kind=VAR_KEYWORD)


def _any_of(inputs: Schema, places: list[Schema]) -> Schema:
    alternatives: list[Node] = [{"allOf": list(place.nodes)} for place in places]
    return inputs.below({"anyOf": alternatives})

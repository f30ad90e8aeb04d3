"""Builds a tool from JSON Schemas, for every dialect that uses them."""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeVar

from contractcheck.errors import InputError
from contractcheck.registry.contracts import KEYWORD, Contract, read_contract
from contractcheck.registry.declarations import contracts_in_schema
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.limits import MAX_NAME
from contractcheck.registry.ordering import has_sorted_parameters
from contractcheck.registry.problems import Problem, ProblemKind
from contractcheck.registry.references import Targets
from contractcheck.registry.schema_reader import Json, SchemaReader, Translation
from contractcheck.registry.tool import VAR_KEYWORD, Parameter, Tool
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Record, Unknown
from contractcheck.shapes.validation import OPAQUE, Node

T = TypeVar("T")

# mcp-go writes these on every tool whose author set none.
_DEFAULT_HINTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
_NO_PARAMETERS = 'a tool with no parameters has {"type": "object", "properties": {}}'


class Entry:
    """One tool's JSON object, and where it stands, so that an error can say."""

    def __init__(self, source: RegistrySource, translate: Translation | None = None, name: str | None = None) -> None:
        self.source, self._translate, self.name = source, translate, ""
        if not isinstance(source.data, Mapping):
            raise self.error("", "expected an object that describes a tool")
        self.data: Mapping[str, Any] = source.data
        if not isinstance(name := name or self.data.get("name"), str) or not name.strip():
            raise self.error("/name", "a tool needs a name")
        if len(name) > MAX_NAME:
            raise self.error("/name", f"longer than the limit of {MAX_NAME:,} characters")
        self.name = name

    @property
    def description(self) -> str:
        return self.optional("description", str, "text") or ""

    def place(self, pointer: str = "") -> str:
        tool = f"tool `{self.name}` " if self.name else ""
        return f"{self.source.name}: {tool}at {self.source.pointer}{pointer}"

    def error(self, pointer: str, cause: str) -> InputError:
        return InputError(f"{self.place(pointer)}: {cause}")

    def complain(self, kind: ProblemKind, pointer: str, cause: str, is_slip: bool = False) -> None:
        self.source.report(Problem(kind, self.name, f"{self.place(pointer)}: {cause}", is_slip=is_slip))

    def optional(self, key: str, cls: type[T], expected: str) -> T | None:
        value = self.data.get(key)
        if value is None or isinstance(value, cls):
            return value
        self.complain("invalid-tool", f"/{key}", f"expected {expected}, so it is ignored", is_slip=True)
        return None

    def first_of(self, *keys: str) -> str:
        """The spelling of a key that this entry uses."""
        return next((key for key in keys if self.data.get(key) is not None), keys[0])

    def schema(self, key: str, prose: str = "") -> Schema | None:
        """`key` may name a key within a key, as `inputSchema/json`."""
        given: Any = self.data
        for step in key.split("/"):
            given = given.get(step) if isinstance(given, Mapping) else None
        if given is None:
            return None

        def complain(kind: ProblemKind, pointer: str, cause: str, is_slip: bool) -> None:
            self.complain(kind, f"/{key}{pointer}", cause, is_slip)

        reader = SchemaReader(Targets(given), self.source.budget, complain, self._translate)
        return reader.schema(reader.read(given), prose)

    def annotations(self) -> Json:
        """MCP's hints, also as its Python SDK spells them."""
        given = self.optional("annotations", dict, "an object") or {}
        hints = {camel_case(str(key)): value for key, value in given.items() if value is not None}
        if all(hints.get(key) is value for key, value in _DEFAULT_HINTS.items()):
            return {key: value for key, value in hints.items() if key not in _DEFAULT_HINTS}
        return hints

    @property
    def is_direct_only(self) -> bool:
        callers = self.optional("allowed_callers", list, "a list") or []
        return bool(callers) and all(caller == "direct" for caller in callers)

    def contract(self, inputs: Schema, output: Schema | None, input_key: str, output_key: str) -> Contract:
        in_schemas = Contract(
            parameters=contracts_in_schema(inputs, self.place(f"/{input_key}")),
            outputs=contracts_in_schema(output, self.place(f"/{output_key}")),
            written_at=self.place(),
        )
        if KEYWORD not in self.data:
            return in_schemas
        return in_schemas.amended(read_contract(self.data[KEYWORD], self.place(f"/{KEYWORD}")))


def tool_from_schemas(entry: Entry, input_key: str, output_key: str, may_omit_input: bool = False) -> Tool:
    """With `may_omit_input`, an entry that has no input schema takes no arguments."""
    inputs = _inputs_of(entry, input_key, output_key, may_omit_input)
    is_opaque = bool(inputs.values_of(OPAQUE))
    listed = not is_opaque and bool(inputs.values_of("properties") or inputs.values_of("additionalProperties"))
    output = entry.schema(output_key, prose=entry.description)
    contract = entry.contract(inputs, output, input_key, output_key)
    parameters = tuple(each for each in parameters_of(inputs) if not (is_opaque and each.kind is VAR_KEYWORD))
    entry.source.budget.spend(len(parameters) / 2)
    tool = Tool(entry.name, entry.description, parameters, inputs, output, None, entry.annotations(), listed, contract)
    order: Literal["sorted", "given"] = "sorted" if has_sorted_parameters(tool) else "given"
    return replace(tool, order=order, is_direct_only=entry.is_direct_only)


def _inputs_of(entry: Entry, input_key: str, output_key: str, may_omit_input: bool) -> Schema:
    inputs, pointer = entry.schema(input_key), f"/{input_key}"
    schemas = (key for key, value in entry.data.items() if isinstance(value, dict) and "properties" in value)
    if inputs is None:
        if stray := next((key for key in schemas if key != output_key.partition("/")[0]), None):
            cause = f"missing; if `{stray}` describes the arguments, rename it"
        elif may_omit_input:
            return Schema.of({"type": "object", "properties": {}})
        else:
            cause = f"missing; {_NO_PARAMETERS}"
    elif inputs.document.root == {}:
        cause = f"empty, so any arguments are left undecided; {_NO_PARAMETERS}"
    elif any(isinstance(shape, Record | Unknown) for shape in inputs.shapes):
        return inputs
    else:
        pointer, cause = f"{pointer}/type", "the arguments must be an object"
    # OpenAI documents an empty `parameters` for a function that takes none.
    if not (may_omit_input and inputs and inputs.document.root == {}):
        entry.complain("invalid-schema", pointer, cause, is_slip=True)
    return Schema.of({})


def tool_without_schema(entry: Entry) -> Tool:
    """Nothing is known of its arguments, so no call of it can be called wrong."""
    inputs = Schema.of({})
    contract = entry.contract(inputs, None, "", "")
    tool = Tool(entry.name, entry.description, (), inputs, lists_parameters=False, contract=contract)
    return replace(tool, is_direct_only=entry.is_direct_only)


def parameters_of(inputs: Schema) -> Iterator[Parameter]:
    """With several alternatives, a parameter is what any allows, and required if all require it."""
    records = [shape for shape in inputs.shapes if isinstance(shape, Record)]
    places: dict[Hashable, dict[Schema, None]] = {}
    for record in records:
        for name, place in record.fields.items():
            if isinstance(place, Schema):
                places.setdefault(name, {})[place] = None
    required = frozenset.intersection(*(record.required for record in records)) if records else frozenset()
    for name, (first, *others) in places.items():
        schema = inputs.below({"anyOf": list(map(node_of, (first, *others)))}) if others else first
        yield Parameter(str(name), schema, name in required)
    further = [node for node in inputs.values_of("additionalProperties") if node is not False]
    if reasons := inputs.values_of(OPAQUE):
        yield Parameter("keywords", inputs.below({OPAQUE: reasons[0]}), required=False, kind=VAR_KEYWORD)
    elif further or inputs.values_of("patternProperties"):
        is_one_schema = len(records) == 1 and not inputs.values_of("patternProperties")
        yield Parameter("keywords", inputs.below(*further if is_one_schema else ()), required=False, kind=VAR_KEYWORD)


def node_of(place: Schema) -> Node:
    return place.nodes[0] if len(place.nodes) == 1 else {"allOf": list(place.nodes)} if place.nodes else True


def camel_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda letter: letter[1].upper(), key) if "_" in key else key

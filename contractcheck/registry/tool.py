"""A tool and its parameters, whatever dialect declared them."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter as PythonParameter
from inspect import _ParameterKind
from itertools import accumulate
from typing import Any, Literal

from contractcheck.english.descriptions import SAYS_IDEMPOTENT, SAYS_JSON
from contractcheck.english.plumbing import ARGUMENTS_OF_TOOL, NAME_OF_TOOL, calls_a_tool
from contractcheck.english.signatures import said_after
from contractcheck.english.verbs import ADDING, verbs_in
from contractcheck.registry.clauses import Clause, Clauses
from contractcheck.registry.contracts import Contract, Returns
from contractcheck.registry.effects import Effect, annotated_effect, annotated_idempotence, described_effect
from contractcheck.registry.origins import Origin
from contractcheck.registry.paging import Paging, paging_of
from contractcheck.registry.schema_reader import standalone
from contractcheck.shapes.paths import descendants
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Record, Scalar, Shapes, Slot, describe, unknown_reason

POSITIONAL_ONLY = PythonParameter.POSITIONAL_ONLY
POSITIONAL_OR_KEYWORD = PythonParameter.POSITIONAL_OR_KEYWORD
VAR_POSITIONAL = PythonParameter.VAR_POSITIONAL
KEYWORD_ONLY = PythonParameter.KEYWORD_ONLY
VAR_KEYWORD = PythonParameter.VAR_KEYWORD

_LONGEST_SIGNATURE = 240
_PLAIN_TEXT_KEYWORDS = frozenset({"type", "title", "description", "default"})


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    schema: Schema
    required: bool
    kind: _ParameterKind = POSITIONAL_OR_KEYWORD

    @cached_property
    def is_variadic(self) -> bool:
        return self.kind is VAR_POSITIONAL

    @property
    def takes_position(self) -> bool:
        return self.kind is POSITIONAL_ONLY or self.kind is POSITIONAL_OR_KEYWORD

    @cached_property
    def takes_keyword(self) -> bool:
        return self.kind is KEYWORD_ONLY or self.kind is POSITIONAL_OR_KEYWORD

    @property
    def expects(self) -> str:
        return describe(self.schema.shapes)

    def passed_as(self, value: str) -> str:
        """How to write this argument in a call."""
        if not self.takes_keyword:
            return value
        is_name = self.name.isidentifier() and not keyword.iskeyword(self.name)
        return f"{self.name}={value}" if is_name else f'**{{"{self.name}": {value}}}'


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    input: Schema
    output: Schema | None = None
    # None where the dialect has no way to say.
    is_async: bool | None = None
    annotations: Mapping[str, Any] = field(default_factory=dict)
    # False where the schema does not list the parameters, so that no argument can be called wrong.
    lists_parameters: bool = True
    contract: Contract = field(default_factory=Contract)
    # An output shape that was learned and is not yet confirmed.
    learned: Schema | None = None
    # Other parameter lists that a call may follow, where hosts present the tool in several ways.
    overloads: tuple[tuple[Parameter, ...], ...] = ()
    # A prompt may list one of Python's own functions, such as `min`, under a simpler signature.
    may_be_builtin: bool = False
    # Keys that were sorted when the schema was saved say nothing about positions. A few may be so by chance.
    order: Literal["given", "sorted", "maybe sorted"] = "given"
    # Its `allowed_callers` let the model call it, but no program.
    is_direct_only: bool = False

    @cached_property
    def forms(self) -> tuple["Tool", ...]:
        """The tool itself, then as it is with each of its `overloads`."""
        return (self, *(replace(self, parameters=each, overloads=()) for each in self.overloads))

    @cached_property
    def python_name(self) -> str:
        """The name as a program writes it: dots stay, anything else that Python forbids becomes `_`."""
        return ".".join(map(identifier, self.name.split(".")))

    @cached_property
    def effect(self) -> Effect:
        return (
            self.contract.effect or annotated_effect(self.annotations) or described_effect(self.name, self.description)
        )

    @property
    def effect_origin(self) -> Origin:
        """`DECLARED` by a contract or an annotation; any other origin is a guess."""
        return Origin.DECLARED if self.contract.effect or annotated_effect(self.annotations) else Origin.DESCRIBED

    @cached_property
    def is_idempotent(self) -> bool | None:
        """Whether a second call with the same arguments changes nothing more. None where nothing says."""
        if declared := self.contract.declared("idempotent"):
            return None if declared.value is None else bool(declared.value)
        if self.effect is Effect.READ:
            return True
        if (annotated := annotated_idempotence(self.annotations)) is not None:
            return annotated
        if said := SAYS_IDEMPOTENT.search(self.description):
            return not said["negation"]
        return False if self.effect is Effect.WRITE and verbs_in(self.name, self.description) & ADDING else None

    @cached_property
    def paging(self) -> Paging | None:
        """How it gives its list a page at a time, if it does."""
        return paging_of(self)

    @cached_property
    def routes_by(self) -> tuple[Parameter, ...]:
        """For a router, whose work is to call another tool: the parameters for that one's name and arguments."""
        name = [each for each in self.parameters if each.name in NAME_OF_TOOL]
        holder = [each for each in self.parameters if each.name in ARGUMENTS_OF_TOOL] if name else []
        is_open = holder and any(isinstance(each, Record) and not each.fields for each in holder[0].schema.shapes)
        is_router = is_open and calls_a_tool(self.name, f"{self.description} {name[0].name}")
        return (name[0], holder[0]) if is_router else ()

    @cached_property
    def wrapped_output(self) -> Slot | None:
        """What is inside an output of the form `{"result": ...}`, as MCP servers wrap a value."""
        match self.output.shapes if self.output else ():
            case (Record(fields={"result": inner, **others}, rest=None),) if not others:
                return inner
        return None

    @property
    def payload(self) -> Shapes:
        """The declared output, less such a wrapper."""
        declared = self.wrapped_output or self.output
        return declared.shapes if declared else ()

    @cached_property
    def has_vague_output(self) -> bool:
        """Whether results could teach more than is declared: nothing, a bare `dict` or `list`, or text."""
        return self.output is None or _is_vague(self.payload)

    @cached_property
    def text_fields(self) -> tuple[str, ...]:
        """The fields of a declared record that carry text of which nothing more is declared, such as `content`."""
        root = self.output.document.root if self.output and not self.has_vague_output else None
        fields = root.get("properties", {}) if isinstance(root, dict) else {}
        return tuple(
            name
            for name, node in fields.items()
            if isinstance(node, dict) and node.get("type") == "string" and node.keys() <= _PLAIN_TEXT_KEYWORDS
        )

    @cached_property
    def presumed_result(self) -> Clause | None:
        """What says most about the result without being confirmed: results, or else a model, or the description."""
        written = [each for each in self.contract.all_clauses() if each.key == "returns"]
        if written:
            return next((each for each in Clauses(written) if not each.basis.is_declared), None)
        if not self.has_vague_output and not (len(self.text_fields) == 1 and SAYS_JSON.search(self.description)):
            return None
        from contractcheck.registry.prose.results import described_result

        return described_result(self)

    @cached_property
    def presumed_output(self) -> Schema | None:
        """That as a schema. Only a second opinion and fakes read it."""
        if self.learned or self.presumed_result is None:
            return self.learned
        from contractcheck.registry.declarations import beside_declared

        return beside_declared(self, Returns(**self.presumed_result.value))

    @cached_property
    def by_keyword(self) -> dict[str, Parameter]:
        """Parameters by each spelling that names them. Hosts offer `from` as `from_`, and `a-b` as `a_b`."""
        named = [parameter for parameter in self.parameters if parameter.takes_keyword]
        return {identifier(p.name): p for p in named} | {p.name: p for p in named}

    @property
    def signature(self) -> str:
        """For a message. A long one has its required parameters, and the first of the others."""
        if len(whole := self.full_signature) <= _LONGEST_SIGNATURE:
            return whole
        ranked = sorted(self.parameters, key=lambda each: not each.required)
        lengths = accumulate(len(each.name) + len("=..., ") for each in ranked)
        kept = {each for each, length in zip(ranked, lengths, strict=True) if length <= _LONGEST_SIGNATURE}
        shown = replace(self, parameters=tuple(each for each in self.parameters if each in kept)).full_signature
        return (
            whole if len(kept) == len(ranked) else f"{shown[:-1]}{', ' * bool(kept)}... {len(ranked) - len(kept)} more)"
        )

    @property
    def full_signature(self) -> str:
        parts: list[str] = []
        for parameter in self.parameters:
            if parameter.kind is KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
                parts.append("*")
            stars = "*" if parameter.is_variadic else "**" if parameter.kind is VAR_KEYWORD else ""
            parts.append(stars + parameter.name + ("" if stars or parameter.required else "=..."))
        return f"{self.python_name}({', '.join(parts)})"

    def description_of(self, parameter: Parameter) -> str:
        """What its schema says about a parameter, or else what follows its name in the tool's description."""
        return parameter.schema.description or said_after(parameter.name, self.description)

    def as_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "name": self.name,
            "description": self.description,
            "inputSchema": standalone(self.input.document.root),
        }
        if self.output:
            entry["outputSchema"] = standalone(self.output.document.root)
        if self.is_direct_only:
            entry["allowed_callers"] = ["direct"]
        return entry | ({"annotations": dict(self.annotations)} if self.annotations else {})


def _is_vague(shapes: Shapes) -> bool:
    match shapes:
        case (Scalar(format=None, parsed=content) as text,) if text.cls is str:
            return content is None or _is_vague(content.shapes)
    inside = [*shapes, *(shape for _, slot in descendants(shapes) for shape in slot.shapes)]
    has_fields = any(isinstance(shape, Record) and shape.fields for shape in inside)
    return not has_fields and unknown_reason(inside) is not None


def identifier(name: str) -> str:
    plain = re.sub(r"\W|^(?=\d)|^$", "_", name)
    return plain + "_" if keyword.iskeyword(plain) else plain

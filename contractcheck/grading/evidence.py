"""The tools that a grader may call to look closer: the graph, a tool's schema, and the user's own callables."""

import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from contractcheck.annotations import signature_of
from contractcheck.errors import InputError
from contractcheck.models.model import ToolOffer, ToolUse
from contractcheck.models.prompts import sections, tools_as_text
from contractcheck.output.vertices import exported
from contractcheck.rule import Facts

EvidenceTool = Callable[..., object]

_JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
_BUILT_IN = ("graph", "tool_schema")


def check_evidence_tools(tools: Sequence[EvidenceTool]) -> None:
    taken = list(_BUILT_IN)
    for tool in tools:
        name = getattr(tool, "__name__", "")
        if not name.isidentifier() or not name.isascii() or name in taken or inspect.iscoroutinefunction(tool):
            raise InputError(f"evidence_tools: `{name or tool}` must be a plain function with a name of its own")
        taken.append(name)


class EvidenceTools:
    def __init__(self, facts: Facts, own: Sequence[EvidenceTool]) -> None:
        def graph() -> object:
            """The program's tool calls: which output path feeds which parameter, or decides a call."""
            found = exported(facts)
            return [
                {"from": found.nodes[source]["tool"], "to_line": found.nodes[target]["line"], **edge}
                for source, target, edge in found.edges(data=True)
            ]

        def tool_schema(name: str) -> object:
            """The description and the schemas of one of the program's tools, by its name."""
            tool = facts.registry.get(name)
            return tools_as_text([tool]) if tool else "There is no such tool."

        functions: list[EvidenceTool] = [graph, tool_schema, *own]
        self._functions = {each.__name__: each for each in functions}
        self._steps = [*(code for code, _ in facts.history.steps), facts.analysis.source.text]

    @property
    def offers(self) -> tuple[ToolOffer, ...]:
        return tuple(
            ToolOffer(name, inspect.getdoc(each) or name, _input_schema(each)) for name, each in self._functions.items()
        )

    def run(self, use: ToolUse) -> str:
        if use.name not in self._functions:
            return "There is no such evidence tool."
        function = self._functions[use.name]
        supplied = {"program": list(self._steps)} if any(map(_is_program, _parameters(function))) else {}
        try:
            result = function(**{**use.arguments, **supplied})
        except Exception as error:  # The grader chose the arguments, and can be told that they were wrong.
            result = f"{type(error).__name__}: {error}"
        return sections(result=(result if isinstance(result, str) else json.dumps(result, default=str)) or "(empty)")


def _parameters(function: EvidenceTool) -> Iterable[inspect.Parameter]:
    return signature_of(function).parameters.values()


def _is_program(parameter: inspect.Parameter) -> bool:
    """It gets the candidate's steps from us, so that the grader can neither retype nor replace them."""
    return parameter.name == "program" and parameter.kind is parameter.KEYWORD_ONLY


def _input_schema(function: EvidenceTool) -> dict[str, Any]:
    parameters = [
        each
        for each in _parameters(function)
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and not _is_program(each)
    ]
    kinds = {
        each.name: _JSON_TYPES.get(getattr(each.annotation, "__name__", str(each.annotation))) for each in parameters
    }
    properties = {name: {"type": kind} if kind else {} for name, kind in kinds.items()}
    return {
        "type": "object",
        "properties": properties,
        "required": [each.name for each in parameters if each.default is each.empty],
    }

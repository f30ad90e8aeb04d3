"""Says what in a registry weakens checking, or makes it untrue."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from contractcheck.english.descriptions import SAYS_OPTIONAL, SAYS_RETURNS
from contractcheck.english.signatures import parameters_listed
from contractcheck.english.words import names
from contractcheck.registry.declarations import contract_faults
from contractcheck.registry.problems import Problem
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import VAR_KEYWORD, Parameter, Tool, identifier
from contractcheck.shapes.document import Undecidable
from contractcheck.shapes.shape import Scalar, Unknown, describe, literal_text

_CLASSES: dict[str, type] = {"list": list, "array": list, "dictionary": dict, "dict": dict, "boolean": bool}
_BUILTINS = frozenset(name for name in dir(builtins) if name.islower())


@dataclass(frozen=True)
class LintFinding:
    rule: str
    # An error is a fault in the registry; a warning is something that it leaves unsaid.
    severity: Literal["error", "warning", "note"]
    tool: str
    message: str


def problems_of(registry: Registry) -> list[LintFinding]:
    """`registry` is from `survey_registry`, which notes the problems that `load_registry` would refuse."""
    found = [*map(_from_problem, registry.problems), *_collisions(registry)]
    contradicted = {problem.tool for problem in registry.problems if problem.kind == "contradicting-signature"}
    for tool in registry:
        found += (LintFinding("invalid-schema", "error", tool.name, text) for text in _self_contradictions(tool))
        if tool.name not in contradicted:
            found += (
                LintFinding("contradicting-signature", "error", tool.name, text) for text in _contradictions(tool)
            )
        doubts = [*_omissions(tool), *_unconfirmed(registry, tool)]
        found += (LintFinding(rule, "warning", tool.name, text) for rule, text in doubts)
    return sorted(found, key=lambda problem: problem.severity)


def _from_problem(problem: Problem) -> LintFinding:
    is_untrue = problem.is_fatal or problem.kind not in ("unknown-keyword", "remote-ref", "left-out")
    return LintFinding(problem.kind, "error" if is_untrue else "warning", problem.tool, problem.message)


def _omissions(tool: Tool) -> Iterator[tuple[str, str]]:
    if tool.learned:
        yield "unconfirmed-shape", 'its learned output shape gives only warnings; review it, and set "confirmed"'
    elif tool.presumed_result and tool.presumed_output:
        basis = tool.presumed_result.basis
        yield (
            "unconfirmed-shape",
            f"its output shape gives only warnings ({basis.summary}); `registry infer` writes it out for review",
        )
    elif tool.output is None:
        yield "no-output-schema", "declares no output, so no use of its result is checked; `registry learn` can help"
    elif tool.has_vague_output and not _is_prose(tool):
        yield "no-output-schema", "its output declares no fields or element types; `registry learn` can help"
    if not tool.lists_parameters:
        yield "untyped-parameter", "lists no parameters, so no argument is checked"
    untyped = [p.name for p in tool.parameters if p.kind is not VAR_KEYWORD and _allows_anything(p)]
    if untyped:
        yield "untyped-parameter", f"any value passes as {names(untyped, 'or')}"
    if tool.python_name in _BUILTINS:
        yield "name-collision", f"hides the builtin `{tool.python_name}`, which a program may mean instead"


def _unconfirmed(registry: Registry, tool: Tool) -> Iterator[tuple[str, str]]:
    for fault in contract_faults(
        registry, tool, (c for c in tool.contract.clauses if not c.basis.is_declared), strictly=True
    ):
        yield "stale-contract", f"an inferred contract is ignored: {fault}"


def inferences_of(registry: Registry) -> list[LintFinding]:
    """What was inferred and from where. These are no problems, so they fail nothing."""
    return [
        LintFinding("inferred-contract", "note", tool.name, f"{each.summary} ({each.basis.summary})")
        for tool in registry
        for each in registry.clauses(tool)
        if not each.basis.is_declared and each.key != "returns"
    ]


def _is_prose(tool: Tool) -> bool:
    return all(isinstance(shape, Scalar) and not shape.parsed for shape in tool.payload)


def _allows_anything(parameter: Parameter) -> bool:
    return any(isinstance(shape, Unknown) for shape in parameter.schema.shapes)


def _self_contradictions(tool: Tool) -> Iterator[str]:
    declared = {name for properties in tool.input.values_of("properties") for name in properties}
    if declared and (missing := [p.name for p in tool.parameters if p.required and p.name not in declared]):
        yield f"`required` names {names(missing)}, which `properties` does not declare"
    for parameter in tool.parameters:
        schema = parameter.schema
        # `null` is how many schemas say that there is no default.
        for default in (value for value in schema.values_of("default")[:1] if value is not None):
            with suppress(Undecidable):
                if any(schema.document.violation(default, node) for node in schema.nodes):
                    yield f"the default of `{parameter.name}`, {literal_text(default)}, breaks its own schema"


def _contradictions(tool: Tool) -> Iterator[str]:
    if tool.lists_parameters and all(parameter.kind is not VAR_KEYWORD for parameter in tool.parameters):
        known = {*tool.by_keyword, *(p.name for p in tool.parameters), *_nested_names(tool)}
        if strangers := [name for name in parameters_listed(tool.description) if name not in known]:
            yield f"the description lists {names(strangers)}, but the signature is `{tool.signature}`"
    for parameter in tool.parameters:
        if parameter.required and SAYS_OPTIONAL.search(tool.description_of(parameter)[:200]):
            yield f"`{parameter.name}` is required, but is described as optional"
    said = SAYS_RETURNS.search(tool.description)
    classes = {shape.python_type for shape in tool.output.shapes} if tool.output else set()
    # "A list" is said loosely of an envelope around one, or of text; but a number is none.
    if said and tool.output and classes <= {int, float, bool, list} - {_CLASSES[said[1]]}:
        yield f"the description says that it returns a {said[1]}, but its output is {describe(tool.output.shapes)}"


def _nested_names(tool: Tool) -> Iterator[str]:
    """A description may list the fields of a parameter as if they were parameters."""
    for parameter in tool.parameters:
        for properties in parameter.schema.values_of("properties"):
            yield from properties


def _collisions(registry: Registry) -> Iterator[LintFinding]:
    for group in _groups((tool.name, re.sub(r"[._]", "", tool.python_name).lower()) for tool in registry):
        flat = {identifier(name) for name in group}
        if len(flat) < len(group):
            yield LintFinding(
                "name-collision", "error", group[0], f"{names(group)} are one name on a host without dots"
            )
        else:
            yield LintFinding(
                "name-collision", "warning", group[0], f"{names(group)} differ only in case or punctuation"
            )
    for tool in registry:
        if registry.is_namespace(tool.python_name):
            yield LintFinding(
                "name-collision", "error", tool.name, "is both a tool and the prefix of other tools' names"
            )
        named = (parameter.name for parameter in tool.parameters if parameter.takes_keyword)
        for group in _groups((name, identifier(name)) for name in named):
            yield LintFinding(
                "name-collision", "error", tool.name, f"the parameters {names(group)} have one Python name"
            )


def _groups(spellings: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The names that share a spelling."""
    groups = defaultdict(list)
    for name, spelling in spellings:
        groups[spelling].append(name)
    return [group for group in groups.values() if len(group) > 1]

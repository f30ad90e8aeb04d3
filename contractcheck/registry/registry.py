"""A set of tools, indexed by the names that programs call them by."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from contractcheck.english.descriptions import needed_by
from contractcheck.english.words import listing, stems_of, words_of
from contractcheck.registry.clauses import Clauses
from contractcheck.registry.problems import Problem, Reporter, refuse_if_fatal
from contractcheck.registry.tool import Parameter, Tool, identifier

# The annotation of a tool that may be called with or without the name of its group.
NAMESPACE = "namespace"


class Registry:
    """The tools that a program may call. Make one with `load_registry`."""

    def __init__(self, tools: Iterable[Tool] = (), origin: str = "registry", problems: Iterable[Problem] = ()) -> None:
        self._tools = {tool.python_name: tool for tool in distinct(((origin, tool) for tool in tools), refuse_if_fatal)}
        self._origin, self.problems = origin, tuple(problems)
        qualified = {in_namespace(tool).python_name: tool for tool in self} | self._tools
        dotted = {name: tool for name, tool in qualified.items() if "." in name}
        self._namespaces = {name[:at] for name in dotted for at, character in enumerate(name) if character == "."}
        flattened = {name.replace(".", "_"): tool for name, tool in dotted.items()}
        self._clauses: dict[Tool, Clauses] = {}
        self._spellings = _respellings(self) | flattened | {tool.name: tool for tool in self} | qualified

    @property
    def flaws(self) -> tuple[Problem, ...]:
        """The released name of `problems`."""
        return self.problems

    def __reduce__(self) -> tuple[Any, ...]:
        return Registry, (tuple(self), self._origin, self.problems)

    def __repr__(self) -> str:
        return f"<Registry of {listing(tool.signature for tool in self) or 'no tools'}>"

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def get(self, name: str) -> Tool | None:
        """The tool of that published or Python name. Hosts without namespaces write `a.b` as `a_b`."""
        return self._spellings.get(name)

    def clauses(self, tool: Tool) -> Clauses:
        """What is written in its contract, and what its descriptions say. Each tool is read once, when first needed."""
        if tool not in self._clauses:
            from contractcheck.registry.declarations import contract_faults
            from contractcheck.registry.prose.reader import described_clauses

            written = [
                c for c in tool.contract.all_clauses() if not any(contract_faults(self, tool, [c], strictly=True))
            ]
            self._clauses[tool] = Clauses([*written, *described_clauses(tool, self)])
        return self._clauses[tool]

    @cached_property
    def tools_to_call_first(self) -> list[tuple[Tool, str, list[str] | None]]:
        """Those that say so, each with its words and with the names of the tools that it comes before."""
        return [(tool, *said) for tool in self if (said := needed_by(tool.description))]

    def ending_in(self, name: str) -> list[tuple[str, Tool]]:
        """The tools whose name is this after some prefix, each with that prefix. `a.b` and `a_b` count as the same."""
        return self._endings.get(identifier(name), [])

    @cached_property
    def sole_prefix(self) -> str | None:
        """The first part of every tool's name, if they share one."""
        prefixes = {in_namespace(tool).python_name.partition(".")[0] for tool in self}
        return prefixes.pop() if len(prefixes) == 1 else None

    @cached_property
    def _endings(self) -> dict[str, list[tuple[str, Tool]]]:
        endings: dict[str, list[tuple[str, Tool]]] = {}
        for tool in self:
            parts = in_namespace(tool).python_name.split(".")
            for at in range(len(parts)):
                endings.setdefault("_".join(parts[at:]), []).append((".".join(parts[:at]), tool))
        return endings

    def is_read_from(self, module: str) -> bool:
        """Whether the tools come from the source of a Python module of that name."""
        name = re.escape(module.rpartition(".")[2])
        return bool(name and re.search(rf"(?<![\w.-]){name}\.pyi?(?!\S)", self._origin))

    def is_namespace(self, name: str) -> bool:
        return name in self._namespaces

    def is_named_for(self, word: str) -> bool:
        """Whether a tool's name has this stem."""
        return word in self._name_stems

    def parameter_named(self, stems: frozenset[str]) -> Parameter | None:
        return self._parameters.get(stems)

    @cached_property
    def text(self) -> str:
        """All that the registry says, in lower case. Definitions that tools share stand in it once."""
        roots = [schema.document.root for tool in self for schema in (tool.input, tool.output) if schema]
        parts = {id(part): part for root in roots if isinstance(root, dict) for part in root.values()}
        said = [(tool.name, tool.description, dict(tool.annotations)) for tool in self]
        return json.dumps([said, *parts.values()], ensure_ascii=False, default=str, skipkeys=True).casefold()

    @cached_property
    def _name_stems(self) -> frozenset[str]:
        return frozenset(word for tool in self for word in stems_of(tool.name))

    @cached_property
    def _parameters(self) -> dict[frozenset[str], Parameter]:
        return {stems_of(parameter.name): parameter for tool in self for parameter in tool.parameters}


def distinct(tools: Iterable[tuple[str, Tool]], report: Reporter) -> Iterator[Tool]:
    """Of tools with their origins, the first of each Python name."""
    seen: dict[str, tuple[str, Tool]] = {}
    for origin, tool in tools:
        if tool.python_name not in seen:
            seen[tool.python_name] = origin, tool
            yield tool
            continue
        first_origin, first = seen[tool.python_name]
        cause = "is declared twice" if first.name == tool.name else f"and `{first.name}` have one Python name"
        if first_origin != origin:
            cause += f", here and in {first_origin}; give one of them a prefix, as in `NAME={origin}`"
        report(Problem("name-collision", tool.name, f"{origin}: tool `{tool.name}` {cause}", is_fatal=True))


def under(namespace: str, tool: Tool) -> Tool:
    return replace(tool, annotations={**tool.annotations, NAMESPACE: namespace})


def in_namespace(tool: Tool) -> Tool:
    """The tool under its full name."""
    if not isinstance(namespace := tool.annotations.get(NAMESPACE), str):
        return tool
    annotations = {key: value for key, value in tool.annotations.items() if key != NAMESPACE}
    return replace(tool, name=f"{namespace}.{tool.name}", annotations=annotations)


def _respellings(tools: Iterable[Tool]) -> dict[str, Tool | None]:
    """How hosts write a name that Python forbids, such as `GET /user-list`. A spelling that two share names neither."""
    index: dict[str, Tool | None] = {}
    for tool in tools:
        if tool.name != tool.python_name and len(words := words_of(tool.name)) > 1:
            camel = words[0] + "".join(map(str.capitalize, words[1:]))
            first, *others = re.findall(r"[^\W_]+", tool.name)
            for spelling in {"_".join(words), camel, *("_".join([each, *others]) for each in (first, first.lower()))}:
                index[spelling] = None if spelling in index else tool
    return index

"""A set of tools, indexed by the names that programs call them by."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from contractcheck.errors import InputError
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.words import stems_of


class Registry:
    """The tools that a program may call. Make one with `load_registry`."""

    def __init__(self, tools: Iterable[Tool] = (), origin: str = "registry") -> None:
        self._tools: dict[str, Tool] = {}
        self._namespaces: set[str] = set()
        for tool in tools:
            if other := self._tools.get(tool.python_name):
                cause = "is declared twice" if other.name == tool.name else f"and `{other.name}` have one Python name"
                raise InputError(f"{origin}: tool `{tool.name}` {cause}")
            self._tools[tool.python_name] = tool
            parts = tool.python_name.split(".")
            self._namespaces.update(".".join(parts[:end]) for end in range(1, len(parts)))
        self._flattened = {name.replace(".", "_"): tool for name, tool in self._tools.items() if "." in name}
        self._published = {tool.name: tool for tool in self._tools.values()}

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def get(self, name: str) -> Tool | None:
        """The tool of that published or Python name. Hosts without namespaces write `a.b` as `a_b`."""
        return self._tools.get(name) or self._published.get(name) or self._flattened.get(name)

    def is_namespace(self, name: str) -> bool:
        return name in self._namespaces

    def is_named_for(self, word: str) -> bool:
        """Whether a tool's name has this stem."""
        return word in self._name_stems

    def parameter_named(self, stems: frozenset[str]) -> Parameter | None:
        return self._parameters.get(stems)

    def with_signature_of(self, tool: Tool) -> list[Tool]:
        return self._by_signature[_outline(tool)]

    @cached_property
    def _name_stems(self) -> frozenset[str]:
        return frozenset(word for tool in self for word in stems_of(tool.name))

    @cached_property
    def _parameters(self) -> dict[frozenset[str], Parameter]:
        return {stems_of(parameter.name): parameter for tool in self for parameter in tool.parameters}

    @cached_property
    def _by_signature(self) -> dict[Hashable, list[Tool]]:
        groups: dict[Hashable, list[Tool]] = {}
        for tool in self:
            groups.setdefault(_outline(tool), []).append(tool)
        return groups


def _outline(tool: Tool) -> Hashable:
    """Equal for tools that take the same parameters and give the same kind of plain value."""
    result = tool.output.shapes if tool.output else tool.name
    return tuple(parameter.name for parameter in tool.parameters), result

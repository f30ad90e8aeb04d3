"""A set of tools, indexed by the names that programs call them by."""

from collections.abc import Iterable, Iterator

from contractcheck.errors import InputError
from contractcheck.registry.tool import Tool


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

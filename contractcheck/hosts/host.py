"""A host's conventions. What is left as None accepts whatever the program does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from contractcheck.discovery import modules_in
from contractcheck.english.words import names
from contractcheck.errors import InputError, located
from contractcheck.files import parse_json, read_text
from contractcheck.forms import form_faults

SCHEMA_FILE = Path(__file__).with_name("host.schema.json")


@dataclass(frozen=True)
class Host:
    name: str | None = None
    answer: Literal["print", "final_answer", "last-expression", "return", "any"] = "any"
    async_tools: bool | None = None
    arguments: Literal["python", "keywords", "dict"] | None = None
    unknown_keywords: Literal["raise", "ignore"] = "raise"
    results: Literal["parsed", "unwrapped", "text"] | None = None
    # The function that takes a tool's name and its arguments, on a host that does not define the tools themselves.
    dispatcher: str | None = None
    # Whether merely assigning to a tool's name raises.
    protects_tools: bool = False
    # Further names that it raises to assign to.
    reserved: frozenset[str] = frozenset()
    predefined: frozenset[str] = frozenset()
    imports: frozenset[str] | None = None

    @property
    def is_given(self) -> bool:
        return self != Host()

    def allows_import(self, module: str) -> bool:
        if self.imports is None or "*" in self.imports:
            return True
        parts = module.split(".")
        return any(
            ".".join(parts[:end]) in self.imports or ".".join([*parts[:end], "*"]) in self.imports
            for end in range(1, len(parts) + 1)
        ) or any(allowed.startswith(f"{module}.") for allowed in self.imports)


HostLike = str | Mapping[str, Any] | Host | None


def load_host(host: HostLike) -> Host:
    """A host from its name, or from an object of keys. An object's `name` is a profile that the other keys amend."""
    if host is None or isinstance(host, Host):
        return host or Host()
    if isinstance(host, str):
        if host not in profiles():
            raise InputError(f"host: no host is named `{host}`; the hosts are {names(profiles())}")
        return profiles()[host]
    if isinstance(host, Mapping):
        host = {key: _as_json(value) for key, value in host.items() if value is not None}
    for steps, cause in form_faults(host, SCHEMA_FILE):
        if not steps:
            raise InputError(f"host: {cause}")
        value = host[key := str(steps[0])]
        raise InputError(f"host: `{key}` is {value!r}; {cause.removesuffix(f', not {value!r}')}")
    keys: dict[str, Any] = {key: frozenset(value) if isinstance(value, list) else value for key, value in host.items()}
    return replace(load_host(keys.get("name")), **keys)


def read_host(path: Path) -> Host:
    data = parse_json(read_text(path), str(path))
    with located(path):
        return load_host(data)


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, tuple | set | frozenset) else value


@cache
def profiles() -> dict[str, Host]:
    return {module.HOST.name: module.HOST for module in modules_in("contractcheck.hosts.profiles")}

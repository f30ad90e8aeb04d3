"""A host's conventions. What is left as None accepts whatever the program does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from contractcheck.discovery import modules_in
from contractcheck.english.words import closest, names
from contractcheck.errors import InputError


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

_CHOICES: dict[str, tuple[object, ...]] = {
    "answer": ("print", "final_answer", "last-expression", "return", "any"),
    "async_tools": (True, False),
    "arguments": ("python", "keywords", "dict"),
    "unknown_keywords": ("raise", "ignore"),
    "protects_tools": (True, False),
    "results": ("parsed", "unwrapped", "text"),
}
_NAME_LISTS = ("predefined", "reserved", "imports")


def load_host(host: HostLike) -> Host:
    """A host from its name, or from an object of keys. An object's `name` is a profile that the other keys amend."""
    if host is None or isinstance(host, Host):
        return host or Host()
    if isinstance(host, str):
        if host not in profiles():
            raise InputError(f"host: no host is named `{host}`; the hosts are {names(profiles())}")
        return profiles()[host]
    if not isinstance(host, Mapping):
        raise InputError("host: expected a name or an object")
    settings = {key: _setting(key, value) for key, value in host.items() if value is not None}
    return replace(load_host(settings.pop("name", None)), **settings)


def _setting(key: str, value: object) -> Any:
    if key in _CHOICES:
        if not any(value == choice and type(value) is type(choice) for choice in _CHOICES[key]):
            choices = names((str(choice).lower() for choice in _CHOICES[key]), "or")
            raise InputError(f"host: `{key}` is {value!r}; expected {choices}")
        return value
    if key in _NAME_LISTS:
        if not isinstance(value, list | tuple | set | frozenset) or not all(isinstance(name, str) for name in value):
            raise InputError(f"host: `{key}` must be a list of names")
        return frozenset(value)
    if key in ("name", "dispatcher"):
        if not isinstance(value, str):
            raise InputError(f"host: `{key}` must be a name")
        return value
    keys = ["name", *_CHOICES, "dispatcher", *_NAME_LISTS]
    near = closest(str(key), keys)
    raise InputError(
        f"host: unknown key `{key}`; " + (f"did you mean `{near}`?" if near else f"the keys are {names(keys)}")
    )


@cache
def profiles() -> dict[str, Host]:
    return {module.HOST.name: module.HOST for module in modules_in("contractcheck.hosts.profiles")}

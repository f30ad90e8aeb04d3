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


AnswerWay = Literal["print", "final_answer", "last-expression", "return", "variable", "function", "any"]
USUAL_ANSWER_FUNCTION = "final_answer"


@dataclass(frozen=True)
class Host:
    name: str | None = None
    answer: AnswerWay | tuple[AnswerWay, ...] = "any"
    async_tools: bool | None = None
    arguments: Literal["python", "keywords", "dict"] | None = None
    unknown_keywords: Literal["raise", "ignore"] = "raise"
    results: Literal["parsed", "unwrapped", "text", "pair", "mcp"] | None = None
    # The functions or methods that take a tool's name and its arguments.
    dispatcher: str | tuple[str, ...] | None = None
    # Whether merely assigning to a tool's name raises.
    protects_tools: bool = False
    # Further names that it raises to assign to.
    reserved: frozenset[str] = frozenset()
    predefined: frozenset[str] = frozenset()
    imports: frozenset[str] | None = None
    # The variable or the function that takes the answer.
    answer_name: str | None = None
    # Whether a call of the answer's function reaches it even after a variable has taken its name.
    protects_answer: bool = False
    # Modules that hold the tools and nothing else; classes, or predefined objects, whose methods are the tools.
    tool_modules: frozenset[str] = frozenset()
    clients: frozenset[str] = frozenset()
    # Whether the tools exist as plain globals. Left out: unless there is a dispatcher.
    direct_calls: bool | None = None
    # Whether the dispatcher knows a tool only by its published name, and wants the dict even if it is empty.
    exact_names: bool = False
    needs_arguments: bool = False
    fields: Literal["keys", "attributes", "both"] | None = None
    keeps_state: bool = True
    # Whether allowing a package leaves its submodules forbidden.
    exact_imports: bool = False
    # The builtin functions and types that exist. Exceptions and constants are taken for granted.
    builtins: frozenset[str] | None = None
    # The constructs that it cannot run, and those that it runs otherwise than Python, which may do no harm.
    unsupported: frozenset[str] = frozenset()
    unreliable: frozenset[str] = frozenset()
    # Whether the globals are the only way to the tools, so that no module holds them.
    globals_only: bool = False

    @property
    def is_given(self) -> bool:
        return self != _NO_HOST

    @property
    def answer_ways(self) -> tuple[AnswerWay, ...]:
        return (self.answer,) if isinstance(self.answer, str) else self.answer

    @property
    def way_to_answer(self) -> str:
        """As an instruction."""
        return {
            "final_answer": "pass the answer to `final_answer(...)`",
            "function": f"pass the answer to `{self.answer_name}(...)`",
            "variable": f"assign the answer to `{self.answer_name}`",
            "last-expression": "end with the answer as a bare expression",
            "return": "end with a top-level `return` of the answer",
        }.get(self.answer_ways[0], "print the answer")

    @property
    def answer_function(self) -> str | None:
        if "function" in self.answer_ways:
            return self.answer_name
        has_usual = not {"final_answer", "any"}.isdisjoint(self.answer_ways) or USUAL_ANSWER_FUNCTION in self.predefined
        return USUAL_ANSWER_FUNCTION if has_usual else None

    @property
    def dispatchers(self) -> tuple[str, ...]:
        return (self.dispatcher,) if isinstance(self.dispatcher, str) else self.dispatcher or ()

    @property
    def has_global_tools(self) -> bool:
        return not self.dispatcher if self.direct_calls is None else self.direct_calls

    @property
    def says_where_tools_are(self) -> bool:
        return bool(self.name or self.tool_modules or self.clients or self.dispatcher or self.direct_calls)

    def with_globals_only(self) -> "Host":
        """For a program whose writer was told that the tools are globals. A host that has other ways keeps them."""
        has_other_ways = self.tool_modules or self.clients or not self.has_global_tools
        return self if has_other_ways else replace(self, globals_only=True)

    def tool_module_of(self, module: str) -> str | None:
        """The declared module that this one is, or is in."""
        return max((each for each in self.tool_modules if f"{module}.".startswith(f"{each}.")), key=len, default=None)

    def allows_import(self, module: str) -> bool:
        if self.imports is None or "*" in self.imports or self.tool_module_of(module):
            return True
        parts = module.split(".")
        packages = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        entries = [*(f"{each}.*" for each in packages), *([module] if self.exact_imports else packages)]
        return not self.imports.isdisjoint(entries) or any(each.startswith(f"{module}.") for each in self.imports)


_NO_HOST = Host()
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
    keys = {key: _frozen(key, value) for key, value in host.items()}
    loaded = replace(load_host(keys.get("name")), **keys)
    if (named := {"variable", "function"}.intersection(loaded.answer_ways)) and not loaded.answer_name:
        raise InputError(f"host: `answer` is {min(named)!r}, so `answer_name` must give its name")
    return loaded


def _frozen(key: str, value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if key in ("answer", "dispatcher"):  # The first is the one that help suggests.
        return value[0] if len(value) == 1 else tuple(value)
    return frozenset(value)


def read_host(path: Path) -> Host:
    data = parse_json(read_text(path), str(path))
    with located(path):
        return load_host(data)


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, tuple | set | frozenset) else value


@cache
def profiles() -> dict[str, Host]:
    return {module.HOST.name: module.HOST for module in modules_in("contractcheck.hosts.profiles")}

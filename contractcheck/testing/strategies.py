"""The hypothesis strategies. Each hands its draws to a generator as `Choices`."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.hosts.host import Host, HostLike, load_host
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.testing.choices import Choices
from contractcheck.testing.fakes import FakeTools
from contractcheck.testing.synthetic.tools import synthetic_tools
from contractcheck.testing.values.drafts import finished, output_draft
from contractcheck.testing.writing.plan import Plan
from contractcheck.testing.writing.programs import FaultyProgram, Program, faulty_program, sound_program

with needs_extra("testing"):
    from hypothesis import strategies as st

T = TypeVar("T")


def registries() -> st.SearchStrategy[Registry]:
    """Synthetic registries, whose ids flow from one tool to another."""
    return _strategy("registries", lambda choices: load_registry(synthetic_tools(choices)))


def programs(registry: Registry, *, host: HostLike = None) -> st.SearchStrategy[Program]:
    """Programs that do their task and raise nothing, whatever the tools return within their schemas."""
    plan = _plan(_checked(registry, "programs"), load_host(host))
    return _strategy("programs", lambda choices: sound_program(plan, choices))


def faulty_programs(registry: Registry, *, host: HostLike = None) -> st.SearchStrategy[FaultyProgram]:
    """Such programs with one planted fault."""
    plan = _plan(_checked(registry, "faulty_programs"), load_host(host))
    return _strategy("faulty_programs", lambda choices: faulty_program(plan, choices))


def tool_outputs(tool: Tool) -> st.SearchStrategy[Any]:
    """Results that the tool's output schema allows; any JSON value if it has none."""
    if not isinstance(tool, Tool):
        raise InputError(f"tool_outputs: expected a tool, such as `registry.get(name)` gives; got {tool!r}")
    return _strategy("tool_outputs", lambda choices: finished(output_draft(tool, choices)))


def fake_tools(registry: Registry, *, host: HostLike = None) -> st.SearchStrategy[FakeTools]:
    """Stand-ins for all the tools. Each call draws its result, so they work only within the test that drew them."""
    _checked(registry, "fake_tools")
    conventions = load_host(host)

    def fakes(choices: Choices) -> FakeTools:
        return FakeTools(registry, conventions, lambda tool: finished(output_draft(tool, choices)))

    return _strategy("fake_tools", fakes)


def _strategy(name: str, generate: Callable[[Choices], T]) -> st.SearchStrategy[T]:
    def drawn(draw: st.DrawFn) -> T:
        return generate(Choices(lambda n: draw(_below(n))))

    drawn.__name__ = name
    return st.composite(drawn)()


@cache
def _below(n: int) -> st.SearchStrategy[int]:
    return st.integers(0, n - 1)


@lru_cache(maxsize=16)
def _plan(registry: Registry, host: Host) -> Plan:
    return Plan(registry, host)


def _checked(registry: Registry, function: str) -> Registry:
    if not isinstance(registry, Registry):
        advice = "; write `registries().flatmap(...)`" if isinstance(registry, st.SearchStrategy) else ""
        raise InputError(f"{function}: expected a registry from `load_registry`{advice}")
    return registry

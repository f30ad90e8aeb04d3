"""Property testing for tool-use code: hypothesis strategies, an assertion, and dry runs in a sandbox."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contractcheck.testing.assertions import assert_contracts
    from contractcheck.testing.fakes import Call, FakeTools
    from contractcheck.testing.simulation.results import Break, Simulation
    from contractcheck.testing.simulation.search import simulate, simulation_tool
    from contractcheck.testing.strategies import fake_tools, faulty_programs, programs, registries, tool_outputs
    from contractcheck.testing.writing.programs import FaultyProgram, Program

__all__ = [
    "Break",
    "Call",
    "FakeTools",
    "FaultyProgram",
    "Program",
    "Simulation",
    "assert_contracts",
    "fake_tools",
    "faulty_programs",
    "programs",
    "registries",
    "simulate",
    "simulation_tool",
    "tool_outputs",
]

_HOMES = {
    "assertions": "assert_contracts",
    "fakes": "Call FakeTools",
    "simulation.results": "Break Simulation",
    "simulation.search": "simulate simulation_tool",
    "strategies": "fake_tools faulty_programs programs registries tool_outputs",
    "writing.programs": "FaultyProgram Program",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that each needs only its own extra."""
        home = next((module for module, names in _HOMES.items() if name in names.split()), None)
        if home is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{home}"), name)

    def __dir__() -> list[str]:
        return list(__all__)

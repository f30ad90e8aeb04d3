"""A linter and gate for tool-use code that models write."""

__version__ = "0.2.0"

# Importing `typing` would take much of the time that the hook has.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from contractcheck.checker import Checker, Session
    from contractcheck.errors import InputError, ModelError
    from contractcheck.linter.engine import Assessment
    from contractcheck.models.anthropic_model import AnthropicModel
    from contractcheck.models.cache import CachedModel
    from contractcheck.models.openai_model import OpenAIModel
    from contractcheck.planning.plan import Plan
    from contractcheck.registry.loading import load_registry
    from contractcheck.registry.registry import Registry
    from contractcheck.repair.fixpoint import fix
    from contractcheck.repair.loop import arefine, refine
    from contractcheck.repair.ranking import Ranked, rank
    from contractcheck.repair.results import Refinement
    from contractcheck.report import Finding, Item, Report

__all__ = [
    "AnthropicModel",
    "Assessment",
    "CachedModel",
    "Checker",
    "Finding",
    "InputError",
    "Item",
    "ModelError",
    "OpenAIModel",
    "Plan",
    "Ranked",
    "Refinement",
    "Registry",
    "Report",
    "Session",
    "arefine",
    "fix",
    "load_registry",
    "rank",
    "refine",
]

_HOMES = {
    "checker": "Checker Session",
    "errors": "InputError ModelError",
    "linter.engine": "Assessment",
    "models.anthropic_model": "AnthropicModel",
    "models.cache": "CachedModel",
    "models.openai_model": "OpenAIModel",
    "planning.plan": "Plan",
    "registry.loading": "load_registry",
    "registry.registry": "Registry",
    "repair.fixpoint": "fix",
    "repair.loop": "arefine refine",
    "repair.ranking": "Ranked rank",
    "repair.results": "Refinement",
    "report": "Finding Item Report",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that the command starts at once and imports only what it needs."""
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names.split():
                found = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

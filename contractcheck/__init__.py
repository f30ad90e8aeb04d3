"""A linter and gate for tool-use code that models write."""

__version__ = "0.1.0"

from contractcheck.checker import Checker, Session
from contractcheck.errors import InputError, ModelError
from contractcheck.models.anthropic_model import AnthropicModel
from contractcheck.models.cache import CachedModel
from contractcheck.models.openai_model import OpenAIModel
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.repair.fixes import fix
from contractcheck.repair.loop import arefine, refine
from contractcheck.repair.results import Refinement
from contractcheck.report import Finding, Item, Report

__all__ = [
    "AnthropicModel",
    "CachedModel",
    "Checker",
    "Finding",
    "InputError",
    "Item",
    "ModelError",
    "OpenAIModel",
    "Refinement",
    "Registry",
    "Report",
    "Session",
    "arefine",
    "fix",
    "load_registry",
    "refine",
]

"""A linter and gate for tool-use code that models write."""

__version__ = "0.1.0"

from contractcheck.checker import Checker, Session
from contractcheck.errors import InputError, ModelError
from contractcheck.models.anthropic_model import AnthropicModel
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.repair.loop import Refinement, refine
from contractcheck.report import Finding, Item, Report

__all__ = [
    "AnthropicModel",
    "Checker",
    "Finding",
    "InputError",
    "Item",
    "ModelError",
    "Refinement",
    "Registry",
    "Report",
    "Session",
    "load_registry",
    "refine",
]

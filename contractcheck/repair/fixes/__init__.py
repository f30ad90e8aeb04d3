"""Deterministic fixes. Each public module is one fix, with a function `propose(facts)` that yields `Proposal`s."""

from contractcheck.repair.fixes._fixpoint import Fix, Fixed, fix

__all__ = ["Fix", "Fixed", "fix"]

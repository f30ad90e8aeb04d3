"""Deterministic fixes. Each module is one fix, with a function `propose(facts)` that yields `Proposal`s."""

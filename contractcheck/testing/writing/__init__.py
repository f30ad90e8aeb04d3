"""Writes programs for a registry from its schemas alone. Nothing here may import the checker."""

"""Synthetic registries."""

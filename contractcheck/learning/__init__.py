"""Learns the shapes of tools' results from examples of them."""

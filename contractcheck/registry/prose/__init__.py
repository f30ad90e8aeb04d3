"""Reads contracts from the descriptions and names of tools."""

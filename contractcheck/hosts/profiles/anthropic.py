"""Anthropic's programmatic tool calling: async functions that take one dict and return the result's text."""

from contractcheck.hosts.host import Host

HOST = Host("anthropic", answer="print", async_tools=True, arguments="dict", results="text")

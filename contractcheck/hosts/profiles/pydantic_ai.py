"""Code mode of pydantic-ai-harness, read from 0.81. Its MCP client takes a lone `result` out of its wrapper.

Tools are async unless marked sequential; amend `async_tools` for those.
"""

from dataclasses import replace

from contractcheck.hosts.monty import MONTY

HOST = replace(
    MONTY, name="pydantic-ai", answer="last-expression", async_tools=True, arguments="keywords", results="unwrapped"
)

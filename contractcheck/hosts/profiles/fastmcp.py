"""FastMCP's code mode with its default sandbox, read from 4.2.

`await call_tool(name, params)` gives the structured content, wrapper and all. What is printed does not come back.
"""

from dataclasses import replace

from contractcheck.hosts.monty import MONTY

HOST = replace(
    MONTY,
    name="fastmcp",
    answer=("return", "last-expression"),
    async_tools=True,
    arguments="dict",
    results="parsed",
    dispatcher="call_tool",
    exact_names=True,
    needs_arguments=True,
    keeps_state=False,
)

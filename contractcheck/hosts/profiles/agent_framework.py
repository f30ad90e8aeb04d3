"""CodeAct of Microsoft Agent Framework on Monty, read from agent-framework-monty 1.0.0b261112.

Tools are async functions, and `call_tool(name, **arguments)` reaches them too. Its type checker, which refuses more
than the sandbox does, is not modelled.
"""

from dataclasses import replace

from contractcheck.hosts.monty import MONTY

HOST = replace(
    MONTY,
    name="agent-framework",
    answer=("print", "last-expression"),
    async_tools=True,
    arguments="keywords",
    results="parsed",
    dispatcher="call_tool",
    direct_calls=True,
    exact_names=True,
    keeps_state=False,
    predefined=frozenset({"asyncio"}),
)

"""CodeAct of Microsoft Agent Framework on Hyperlight, read from agent-framework-hyperlight 1.0.0b261112.

`call_tool(name, **arguments)` is a plain function. The guest's Python was not read, so its limits are left open.
"""

from contractcheck.hosts.host import Host

HOST = Host(
    "agent-framework-hyperlight",
    answer="print",
    async_tools=False,
    arguments="keywords",
    results="parsed",
    dispatcher="call_tool",
    keeps_state=False,
)

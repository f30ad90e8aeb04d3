"""A script that calls a server through a client, read from the MCP SDK 2.4 and FastMCP 4.2.

`await client.call_tool(name, arguments)` gives a `CallToolResult`. The script is ordinary Python and makes its own
connection, so its answer is left open.
"""

from contractcheck.hosts.host import Host

HOST = Host(
    "mcp",
    async_tools=True,
    arguments="dict",
    results="mcp",
    dispatcher=("client.call_tool", "session.call_tool", "client.call_tool_mcp"),
    exact_names=True,
)

"""FastMCP's code mode, as of 4.2: `await call_tool(name, params)` gives the structured content, wrapper and all."""

from contractcheck.hosts.host import Host

HOST = Host("fastmcp", answer="return", async_tools=True, results="parsed", dispatcher="call_tool")

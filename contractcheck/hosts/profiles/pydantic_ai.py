"""Code mode of pydantic-ai-harness, as of 0.81. Its MCP client takes a lone `result` out of its wrapper.

Tools are async unless marked sequential; amend `async_tools` for those. The modules that its sandbox offers change
from release to release, so `imports` is left open.
"""

from contractcheck.hosts.host import Host

HOST = Host("pydantic-ai", answer="last-expression", async_tools=True, arguments="keywords", results="unwrapped")

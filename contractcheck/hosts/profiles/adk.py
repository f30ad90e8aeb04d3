"""The code that Gemini writes for an agent of Google's ADK: `print(default_api.tool(name=value))`.

This is second-hand. ADK 2.17 names `default_api` only in the prompts of its evaluators, and none of its executors
defines it: the model's service runs such code. So nearly everything is left open.
"""

from contractcheck.hosts.host import Host

HOST = Host("adk", async_tools=False, clients=frozenset({"default_api"}), tool_modules=frozenset({"default_api"}))

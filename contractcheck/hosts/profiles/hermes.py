"""Hermes Agent's `execute_code`, read from 0.19: a script in a new process, which imports the tools from a module."""

from contractcheck.hosts.host import Host

HOST = Host(
    "hermes",
    answer="print",
    async_tools=False,
    arguments="python",
    results="parsed",
    unsupported=frozenset({"top-level-return"}),
    tool_modules=frozenset({"hermes_tools"}),
    direct_calls=False,
    keeps_state=False,
    # These are in the module too, and are no tools.
    predefined=frozenset({"json_parse", "retry", "shell_quote"}),
)

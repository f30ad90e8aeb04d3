"""smolagents' `CodeAgent` with its local executor, as of 1.26. An agent's extra imports are added with `imports`."""

from contractcheck.hosts.host import Host

HOST = Host(
    "smolagents",
    answer="final_answer",
    async_tools=False,
    # A lone dict whose keys are inputs is unpacked, so the style is left open.
    arguments=None,
    results="parsed",
    predefined=frozenset("ceil floor log exp sin cos tan asin acos atan atan2 degrees radians sqrt".split()),
    imports=frozenset("collections datetime itertools math queue random re stat statistics time unicodedata".split()),
    protects_tools=True,
)

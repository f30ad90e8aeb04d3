"""DSPy's `RLM`, read from 3.5. The signature's inputs are variables too: add them to `predefined`."""

from contractcheck.hosts.host import Host

HOST = Host(
    "dspy",
    answer="function",
    answer_name="SUBMIT",
    # The interpreter waits for an async tool itself.
    async_tools=False,
    arguments="python",
    results="parsed",
    unsupported=frozenset({"top-level-return"}),
    # The default interpreter's own imports stay in the namespace.
    predefined=frozenset({"llm_query", "llm_query_batched", "io", "json", "sys"}),
)

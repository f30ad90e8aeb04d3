"""CodeAct: an IPython shell whose namespace holds the tools as plain functions. Standard output is the reply."""

from contractcheck.hosts.host import Host

HOST = Host("codeact", answer="print", async_tools=False, arguments="python", results="parsed")

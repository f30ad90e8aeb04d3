"""Composio's workbench: `result, error = run_composio_tool(slug, arguments)`.

Read from the helpers that its SDK gives a local sandbox, at commit 380df39. The hosted sandbox is not published, so
its file helpers and its lasting state are second-hand, from the vendor's documentation. The result is the
whole response, so an output schema must have the envelope with `data`, as Composio's own do.
"""

from contractcheck.hosts.host import Host

_HELPERS = """invoke_llm web_search proxy_execute print_json_structure upload_local_file smart_file_extract
get_mount_file_url get_mount_file_s3_key"""
# The helpers' own imports.
_IMPORTED = "json os random time urllib uuid"

HOST = Host(
    "composio",
    async_tools=False,
    arguments="dict",
    results="pair",
    dispatcher="run_composio_tool",
    predefined=frozenset(f"{_HELPERS} {_IMPORTED}".split()),
)

"""The words of the code around tools: clients, dispatchers and routers."""

from contractcheck.english.words import stems_of, words_of

NAME_OF_TOOL = frozenset("name tool tool_name toolName tool_slug slug tool_id function function_name".split())
ARGUMENTS_OF_TOOL = frozenset(
    "args arguments input inputs kwargs parameters params payload tool_args tool_input".split()
)

_CALLING = stems_of("call invoke execute run dispatch use route")
_TOOL = stems_of("tool function")
_LIFECYCLE = frozenset("aclose authenticate close connect disconnect initialize login logout open ping".split())
_MAKING = ("from_", "with_", "__")


def calls_a_tool(name: str, description: str) -> bool:
    """Whether a tool says that its work is to call another."""
    return bool(stems_of(name) & _CALLING or stems_of(" ".join(words_of(description)[:1])) & _CALLING) and bool(
        stems_of(f"{name} {description}") & _TOOL
    )


def names_a_dispatcher(name: str) -> bool:
    """Such as `run_tool` or `call_mcp_tool`."""
    words = words_of(name)
    return len(words) > 1 and words[-1] == "tool" and bool(stems_of(words[0]) & _CALLING)


def manages_a_client(method: str) -> bool:
    """Whether a method makes, opens or closes a client, as any client's may."""
    return method in _LIFECYCLE or method.startswith(_MAKING)

"""The words of the code around tools: clients, dispatchers and routers."""

from contractcheck.english.words import stems_of, words_of

NAME_OF_TOOL = frozenset("name tool tool_name toolName tool_slug slug tool_id function function_name".split())
ARGUMENTS_OF_TOOL = frozenset(
    "args arguments input inputs kwargs parameters params payload tool_args tool_input".split()
)

_CALLING = stems_of("call invoke execute run dispatch use route")
_TOOL = stems_of("tool function")
_LIFECYCLE = frozenset("aclose authenticate close connect disconnect initialize login logout open ping".split())
_LOCAL_WORK = frozenset(
    """as build configure convert dump enable ensure format from has init is load log make model normalize parse
    pretty print raise render reset save set setup to use validate wait with write""".split()
)
_CONNECTION = stems_of(
    """api auth cache client config connection credential env error handler header health hook json key logger
    logging middleware prompt request resource response retry server session setting timeout token tool transaction
    url version"""
)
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


def may_name_a_tool(name: str) -> bool:
    """Whether a function is named for work on a service's data, and not for local work or the connection."""
    words = words_of(name)
    is_local = len(words) < 2 or not name[0].islower() or words[0] in _LOCAL_WORK or manages_a_client(words[0])
    return not is_local and not stems_of(name) & _CONNECTION


def manages_a_client(method: str) -> bool:
    """Whether a method makes, opens or closes a client, as any client's may."""
    return method in _LIFECYCLE or method.startswith(_MAKING)

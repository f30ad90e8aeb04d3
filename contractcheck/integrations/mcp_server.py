"""The checker as an MCP server. A client sends programs and tools as data: it can name no file, and nothing is run."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from contractcheck import __version__
from contractcheck.checker import Checker
from contractcheck.english.words import names
from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.hosts.host import Host, load_host, profiles
from contractcheck.linter.rules import load_rules
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry

# Makes a checker for a client's own tools and host; None stands for the server's.
CheckerFactory = Callable[[Registry | None, Host | None], Checker]

_INSTRUCTIONS = "Before you run Python that calls tools, pass it to `check`, and fix the errors that it reports."
_HARMLESS = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

Code = Annotated[
    str | list[str], Field(description="The program; or the steps of one REPL, of which all but the last have run.")
]
Task = Annotated[str | None, Field(description="What the program was asked to do, in the user's words.")]
Observations = Annotated[list[str | None] | None, Field(description="What each earlier step printed.")]
Tools = Annotated[
    list[dict[str, Any]] | None,
    Field(description="The tools it may call, as MCP, OpenAI or Anthropic declare them. Default: the server's."),
]
HostName = Annotated[
    str | dict[str, Any] | None,
    Field(description=f"The runtime: {names(profiles(), 'or')}; or an object of host keys. Default: the server's."),
]


def mcp_server(checker_for: CheckerFactory, usual_task: str | None = None) -> MCPServer:
    server = MCPServer("contractcheck", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")

    @server.tool(annotations=_HARMLESS)
    def check(
        code: Code, task: Task = None, observations: Observations = None, tools: Tools = None, host: HostName = None
    ) -> dict[str, Any]:
        """Find mistakes in Python that calls tools, without running it: wrong calls, misread results, misplaced values.

        Returns a report. Its `verdict` is "fail" if the program will go wrong, and `feedback` says what to write
        instead. "pass" and "undecided" mean that no error was found, and never that the program is correct.
        """
        try:
            registry = None if tools is None else load_registry({"tools": tools})
            checker = checker_for(registry, None if host is None else load_host(host))
            report = checker.check(code, task or usual_task, observations=observations or ())
        except InputError as error:
            raise ToolError(str(error)) from error
        return {"feedback": report.feedback(), **report.to_dict()}

    @server.tool(annotations=_HARMLESS, structured_output=False)
    def explain(rule: Annotated[str | None, Field(description="A finding's `rule`.")] = None) -> str:
        """Explain a rule, with examples of what it catches and allows. Without `rule`, list the rules."""
        rules = {each.id: each for each in load_rules()}
        if rule is None:
            return "\n".join(f"{each.id}: {each.documentation.splitlines()[0]}" for each in rules.values())
        if rule not in rules:
            raise ToolError(f"no rule is named `{rule}`" + did_you_mean(rule, rules, "leave `rule` out to list them"))
        return rules[rule].documentation

    return server

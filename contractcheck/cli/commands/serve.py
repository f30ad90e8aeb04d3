"""Offer `check` and `explain` as the tools of an MCP server."""

import socket
from argparse import ArgumentParser, Namespace

from contractcheck.checker import Checker
from contractcheck.cli import options as flags
from contractcheck.cli.status import Status, say
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.hosts.host import Host
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import combined
from contractcheck.project.setups import rubrics_in_force
from contractcheck.registry.registry import Registry
from contractcheck.rubric.language import load_rubrics, policies_among, read_rubric

LOOPBACK = "127.0.0.1"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_context(parser)
    flags.add_rubric(parser)
    parser.add_argument("--port", type=int, help=f"serve streamable HTTP on {LOOPBACK}, not standard input and output")


def run(options: Namespace) -> Status:
    with needs_extra("mcp"):
        from contractcheck.integrations.mcp_server import mcp_server

    server = mcp_server(_Checkers(options).checker_for, flags.task_of(options))
    if options.port is None:
        server.run("stdio")
        return Status.OK

    import uvicorn

    try:
        listener = socket.create_server((LOOPBACK, options.port))
    except (OSError, OverflowError) as error:
        raise InputError(f"--port {options.port}: {error}") from error
    with listener:
        say(f"serving on http://{LOOPBACK}:{listener.getsockname()[1]}/mcp")
        app = server.streamable_http_app(stateless_http=True, host=LOOPBACK)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
    return Status.OK


class _Checkers:
    """Every file is read here, before the first client connects."""

    def __init__(self, options: Namespace) -> None:
        settings = flags.settings_of(options)
        self._host, self._selection = settings.host, combined(settings.selections, load_rules())
        given = rubrics_in_force(settings.rubrics)
        self._policies = [read_rubric(path) for path in policies_among(given)]
        needs_own = settings.registries or (options.rubric and len(self._policies) < len(given))
        self._own = flags.checker_of(options) if needs_own else None
        if self._policies and not self._own:
            load_rubrics(self._policies, Registry(()))  # Refuses one that is ill-formed.

    def checker_for(self, registry: Registry | None, host: Host | None) -> Checker:
        """The server's rubric names the server's tools, so only its policies hold for a client's."""
        rubric = self._policies
        if registry is None:
            if self._own is None:
                raise InputError("this server has no registry of its own; pass `tools`")
            if host is None:
                return self._own
            registry, rubric = self._own.registry, [*rubric, *(each.data for each in self._own.options.rubrics.given)]
        select, severity = self._selection.select, self._selection.severity
        return Checker(registry, host=host or self._host, rubric=rubric or None, select=select, severity=severity)

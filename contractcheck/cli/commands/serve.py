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
from contractcheck.registry.registry import Registry

LOOPBACK = "127.0.0.1"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_context(parser)
    flags.add_rubric(parser)
    parser.add_argument(
        "--port", type=int, help=f"serve streamable HTTP on {LOOPBACK}, and not standard input and output"
    )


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
        self._own = flags.checker_of(options) if settings.registries or options.rubric else None
        self._rubric = self._own.rubric() if self._own and settings.rubric else None

    def checker_for(self, registry: Registry | None, host: Host | None) -> Checker:
        """The server's rubric names the server's tools, so it does not hold for a client's."""
        rubric = None
        if registry is None:
            if self._own is None:
                raise InputError("this server has no registry of its own; pass `tools`")
            if host is None:
                return self._own
            registry, rubric = self._own.registry, self._rubric
        select, severity = self._selection.select, self._selection.severity
        return Checker(registry, host=host or self._host, rubric=rubric, select=select, severity=severity)

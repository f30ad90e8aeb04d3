"""First drafts for the MCP reference servers, by a writer who saw the tools but not what they return.

    python -m benchmarks.servers prompt SERVER                   what a writer is shown
    python -m benchmarks.servers label REPLY_FILE... -o FOLDER   run the replies' programs, and write a labelled suite
    python benchmarks/blind.py score FOLDER                      what the checker says about that suite

`fixtures/servers/README.md` says what to install, and describes the tasks and the labels.
"""

import argparse
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from socketserver import StreamRequestHandler, UnixStreamServer
from tempfile import TemporaryDirectory
from threading import Thread

from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import TextContent

from benchmarks import blind
from benchmarks.blind import Json
from benchmarks.server_states import BED, ENVIRONMENT, SERVERS, State
from contractcheck import load_registry
from contractcheck.errors import InputError
from contractcheck.evaluation.execution import Execution, Limits, Runner
from contractcheck.hosts.host import Host
from contractcheck.json_lines import records
from contractcheck.registry.pulling import pull_from
from contractcheck.registry.servers import CommandServer

SECONDS = 60
REQUEST = """\
Write one Python program for each task below. Give a plain first draft, as you would in an agent's code step.
The tools of an MCP server exist as global functions: call them with keyword arguments, without `await`, and do not
define or import them. A call returns the tool's structured content if the tool has an output schema, and otherwise its
text. An error result raises. The data can be reached only through the tools. Each program starts from the same fresh
data. Make only the changes that its task asks for. If the task asks for an answer, print it last.

# About the data

{context}

"""


def read_tasks() -> dict[str, Json]:
    return {task["id"]: task for task in (line.data() for line in records(BED / "tasks.jsonl"))}


def context_of(name: str) -> str:
    return str(json.loads((BED / "contexts.json").read_bytes())[name])


@contextmanager
def set_up(name: str) -> Iterator[tuple[Path, CommandServer, list[Json]]]:
    """A temporary folder with the start state, the command that serves it, and the tools that it publishes."""
    server = SERVERS[name]
    if not (program := shutil.which(f"mcp-server-{name}")):
        raise InputError(f"`mcp-server-{name}` is not on PATH; {server.install}")
    with TemporaryDirectory(prefix="servers-") as scratch:
        folder = Path(scratch).resolve()
        (data := folder / server.folder).mkdir()
        server.build(data)
        environment = ENVIRONMENT | {"HOME": str(folder), "MEMORY_FILE_PATH": str(data / "graph.jsonl")}
        command = CommandServer([str(Path(program).absolute()), *server.arguments], environment, str(folder))
        try:
            tools = pull_from(command, SECONDS)
        except InputError as error:
            raise InputError(f"{error}\nTo install it afresh, {server.install}") from error
        yield folder, command, tools


def prompt(name: str) -> str:
    with set_up(name) as (_, _, tools):
        shown = [f"{t['name']}: {t['description']}\nParameters: {json.dumps(t['inputSchema'])}" for t in tools]
    tasks = [task for task in read_tasks().values() if task["server"] == name]
    return REQUEST.format(context=context_of(name)) + blind.laid_out("\n\n".join(shown), tasks)


@contextmanager
def connected(command: CommandServer, tools: list[Json]) -> Iterator[Callable[[str, Json], Json]]:
    """A function that calls a tool, and gives the `result` or the `error` that a code-mode host would pass on."""
    program, *arguments = command.command
    parameters = StdioServerParameters(
        command=program, args=arguments, env=dict(command.environment), cwd=command.folder
    )
    structured = {tool["name"] for tool in tools if "outputSchema" in tool}
    with Path(os.devnull).open("w") as log, start_blocking_portal() as portal, ExitStack() as stack:
        connection = Client(stdio_client(parameters, errlog=log), read_timeout_seconds=SECONDS)
        client = stack.enter_context(portal.wrap_async_context_manager(connection))

        def call(tool: str, given: Json) -> Json:
            try:
                result = portal.call(partial(client.call_tool, tool, given))
            except MCPError as error:
                return {"error": str(error)}
            text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
            if result.is_error:
                return {"error": text}
            return {"result": result.structured_content if tool in structured else text}

        yield call


@contextmanager
def relaying(address: Path, call: Callable[[str, Json], Json], insights: list[str]) -> Iterator[None]:
    """Answers a program's calls. Leaving waits for the one under way, so that no write lands in the next state."""

    class Handler(StreamRequestHandler):
        def handle(self) -> None:
            tool, given = json.loads(self.rfile.readline())
            reply = call(tool, given)
            # The sqlite server keeps these in its own memory, and not in the database.
            if tool == "append_insight" and "result" in reply:
                insights.append(f"insight: {given['insight']}")
            self.wfile.write(json.dumps(reply).encode())

    with UnixStreamServer(str(address), Handler) as relay:
        Thread(target=relay.serve_forever, args=(0.01,)).start()
        try:
            yield
        finally:
            relay.shutdown()
            address.unlink()


@dataclass(frozen=True)
class Bed:
    tools: list[Json]
    # Runs a program from the start state, and gives what it changed. What it removed is None.
    run: Callable[[str], tuple[Execution, State]]


@contextmanager
def opened(name: str) -> Iterator[Bed]:
    """One server process serves all programs. Each reads its data anew at every call, so a fresh copy resets it."""
    server = SERVERS[name]
    with set_up(name) as (folder, command, tools), connected(command, tools) as call:
        data, address, module = folder / server.folder, folder / "relay", folder / "tools.py"
        start, before = shutil.copytree(data, folder / "start"), server.read(data)
        paths, names = [str(BED), str(blind.BED / "tools")], [tool["name"] for tool in tools]
        source = f"import sys\nsys.path += {paths}\nimport _relay\nTOOLS = _relay.tools_at({str(address)!r}, {names})\n"
        module.write_text(source, encoding="utf-8")
        runner = Runner(module, name, load_registry({"tools": tools}), Host(answer="print"), Limits(30, 1024))
        runner.verify()

        def run(code: str) -> tuple[Execution, State]:
            shutil.rmtree(data)
            shutil.copytree(start, data)
            insights: list[str] = []
            with relaying(address, call, insights):
                ran = runner.run(code)
            after = server.read(data) | Counter(insights)
            return ran, {key: after.get(key) for key in sorted(before | after) if before.get(key) != after.get(key)}

        yield Bed(tools, run)


def wrong_state(wanted: State, changes: State) -> str | None:
    missing = {key: value for key, value in wanted.items() if (key, value) not in changes.items()}
    extra = {key: value for key, value in changes.items() if (key, value) not in wanted.items()}
    return f"Changes not made: {missing!s:.400}. Changes not asked for: {extra!s:.400}." if missing or extra else None


def labelled(task: Json, ran: Execution, changes: State) -> Json:
    if ran.error:
        return blind.verdict(ran.error, None)
    # Text that is printed inside its wrapper has its line breaks escaped, and a temporary folder's name is random.
    prints = [
        each | {"printed": re.sub(r"\\n|/servers-\w+", " ", each["printed"])}
        for each in blind.logged(ran.output, "printed")
    ]
    return blind.verdict(None, wrong_state(task["changes"], changes) or blind.wrong_answer(task, prints, []))


def label(replies: list[Path], folder: Path) -> None:
    drafts, cases = blind.drafts(replies, read_tasks()), []
    (folder / "registries").mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(task["server"] for _, task, _ in drafts):
        with opened(name) as bed:
            registry = f"registries/{name}.json"
            (folder / registry).write_text(json.dumps({"tools": bed.tools}, indent=2), encoding="utf-8")
            results = "parsed" if any("outputSchema" in tool for tool in bed.tools) else "text"
            host = {"answer": "print", "arguments": "keywords", "async_tools": False, "results": results}
            cases += [
                {"id": id, "registry": registry, "task": f"{context_of(name)}\n\n{task['task']}", "code": code}
                | labelled(task, *bed.run(code))
                | {"host": host | {"unknown_keywords": "ignore"}}
                for id, task, code in drafts
                if task["server"] == name
            ]
    blind.write_cases(cases, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("prompt").add_argument("server", choices=SERVERS)
    labelling = commands.add_parser("label")
    labelling.add_argument("replies", nargs="+", type=Path, metavar="REPLY_FILE")
    labelling.add_argument("-o", "--out", required=True, type=Path, metavar="FOLDER")
    options = parser.parse_args()
    try:
        if options.command == "prompt":
            print(prompt(options.server))
        else:
            label(options.replies, options.out)
    except (InputError, OSError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()

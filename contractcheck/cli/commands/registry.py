"""Show, lint or pull a registry, write it as stubs, or learn its output shapes and infer its contracts."""

import json
import math
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from contractcheck.cli import options as flags
from contractcheck.cli.model_options import add_model_flags, model_of
from contractcheck.cli.status import Status, say
from contractcheck.english.words import counted, listing, shortened
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.files import write_atomically
from contractcheck.learning.overlay import Lesson, refuse_to_lose_comments, with_inferred
from contractcheck.learning.recordings import results_in
from contractcheck.models.model import Model
from contractcheck.output.terminal import Paint, printable
from contractcheck.project.setups import NO_REGISTRY
from contractcheck.registry.clauses import Clause
from contractcheck.registry.contracts import KEYWORD
from contractcheck.registry.effects import Effect, effect_sentence
from contractcheck.registry.lint import inferences_of, problems_of
from contractcheck.registry.loading import load_registry, overlay_path, survey_registry
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.prose.inferred import inferred_clauses
from contractcheck.registry.registry import Registry
from contractcheck.registry.servers import CommandServer, HttpServer, is_header, servers_in
from contractcheck.registry.sources import open_file, split_prefix
from contractcheck.registry.stubs import stubs_of
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import descendants, dotted
from contractcheck.shapes.shape import Scalar, describe


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def parser_of(action: Callable[[Namespace], Status | None]) -> ArgumentParser:
        own = actions.add_parser(action.__name__, help=action.__doc__, description=action.__doc__, allow_abbrev=False)
        own.set_defaults(action=action)
        return own

    showing, stubbing, linting, pulling, learning, inferring = map(parser_of, (show, stubs, lint, pull, learn, infer))
    for each in (showing, stubbing, linting):
        each.add_argument(
            "registry", nargs="*", metavar="FILE", help="registries to merge (default: those in the settings)"
        )
        each.add_argument(
            "-r",
            "--registry",
            dest="more",
            action="append",
            default=[],
            metavar="FILE",
            help="another way to name a FILE",
        )
        flags.add_config(each)
    for each in (showing, linting):
        each.add_argument(
            "--format", choices=("text", "json"), default="text", help="the output format (default: text)"
        )
    for each in (stubbing, pulling):
        each.add_argument(
            "-o", "--output", metavar="FILE", type=Path, help="write to this file, not to standard output"
        )
    stubbing.add_argument(
        "--host", metavar="HOST", help="write the tools as this host presents them; see `check --help`"
    )
    linting.add_argument(
        "--fail-on",
        choices=("error", "warning"),
        default="error",
        help="exit 1 on this severity or worse (default: error)",
    )

    pulling.add_argument(
        "--timeout", metavar="SECONDS", type=float, default=30, help="how long to wait for each server (default: 30)"
    )
    pulling.add_argument(
        "--header", action="append", default=[], metavar="'NAME: VALUE'", help="an HTTP header to send to a URL"
    )
    pulling.add_argument(
        "--env", action="append", default=[], metavar="NAME[=VALUE]", help="an environment variable to give a command"
    )
    pulling.add_argument(
        "server",
        nargs="+",
        metavar="SERVER",
        help="a URL; or `--`, then the command that starts it; or a file with `mcpServers`, then any of its names",
    )

    for each in (learning, inferring):
        each.add_argument("file", metavar="REGISTRY", type=Path, help="the registry; its overlay is written beside it")
        each.add_argument("--dry-run", action="store_true", help="print the overlay, and write nothing")
    learning.add_argument(
        "recordings", nargs="*", metavar="RECORDING", type=Path, help="logs of tool results, or transcripts"
    )
    add_model_flags(inferring, "also ask this model for the contracts that the built-in reader misses")


def run(options: Namespace) -> Status:
    if "more" in options:
        options.registry += options.more
    status: Status | None = options.action(options)
    return status or Status.OK


def show(options: Namespace) -> None:
    """Print the tools as they were parsed."""
    registry = flags.registry_of(options)
    if options.format == "json":
        entries = [tool.as_json() | ({KEYWORD: c} if (c := tool.contract.as_json()) else {}) for tool in registry]
        inferred = {tool.name: [each.as_inferred() for each in inferred_clauses(registry, tool)] for tool in registry}
        _put(_as_json({"tools": entries, "inferred": {name: each for name, each in inferred.items() if each}}))
        return
    for tool in registry:
        print(*map(printable, _outline(registry, tool)), sep="\n", end="\n\n")
    print(counted(len(registry), "tool"))


def stubs(options: Namespace) -> None:
    """Print the tools as a typed .pyi module, for a prompt or a type checker."""
    host = flags.host_of(options)
    _put(stubs_of(flags.registry_of(options), host.async_tools, host.results), options.output)


def lint(options: Namespace) -> Status:
    """Report mistakes in a registry, and gaps that weaken checking."""
    if not (paths := flags.settings_of(options).registries):
        raise InputError(NO_REGISTRY)
    registry = survey_registry(*paths)
    problems, paint = problems_of(registry), Paint(sys.stdout)
    errors = sum(problem.severity == "error" for problem in problems)
    if options.format == "json":
        _put(_as_json({"problems": list(map(asdict, problems)), "notes": list(map(asdict, inferences_of(registry)))}))
    else:
        for problem in (*problems, *inferences_of(registry)):
            label = paint(f"{problem.severity}[{problem.rule}]", problem.severity)
            is_named = not problem.tool or f"`{problem.tool}`" in problem.message
            print(label, printable(problem.message if is_named else f"`{problem.tool}`: {problem.message}"))
        counts = counted(len(registry), "tool"), counted(errors, "error"), counted(len(problems) - errors, "warning")
        print("{}: {}, {}".format(*counts))
    return Status.FAILED if errors or (problems and options.fail_on == "warning") else Status.OK


def pull(options: Namespace) -> None:
    """Read the tools of a live MCP server, over streamable HTTP or standard input and output. Calls no tool."""
    with needs_extra("mcp"):
        from contractcheck.registry.pulling import complaints_to, pull_from, pull_from_all

    if not 0 < options.timeout < math.inf:
        raise InputError("--timeout: expected a positive number of seconds")
    first, *rest = options.server
    is_url = first.lower().startswith(("http://", "https://"))
    is_config = not is_url and first.lower().endswith((".json", ".jsonc", ".yaml", ".yml"))
    if is_config and (options.env or options.header):
        raise InputError("a configuration takes neither --header nor --env; write them into it")
    if (options.env or rest) if is_url else options.header:
        raise InputError("a URL takes --header and no further words; a command takes --env")
    with complaints_to(say):
        if is_config:
            tools = pull_from_all(servers_in(open_file(Path(first)), rest), first, options.timeout)
        elif is_url:
            tools = pull_from(HttpServer(first, dict(map(_header, options.header))), options.timeout)
        else:
            tools = pull_from(CommandServer(options.server, dict(map(_variable, options.env))), options.timeout)
    _put(_as_json({"tools": tools}), options.output)
    say(f"{counted(len(tools), 'tool')}, {sum('outputSchema' in tool for tool in tools)} with an output schema")


def learn(options: Namespace) -> None:
    """Infer output shapes from recorded results and from descriptions, into NAME.contracts.json beside the registry."""
    _, file = split_prefix(options.file)
    lesson, path = Lesson(load_registry(file)), overlay_path(file)
    for recording in options.recordings:
        if not lesson.take(results_in(recording, lambda fault: say(f"skipped {fault}"))):
            raise InputError(
                f'{recording}: holds no result of a tool; expected lines such as {{"tool": "NAME", "result": ...}}, '
                "or an Anthropic, OpenAI or MCP transcript"
            )
    lesson.take_examples()
    for line in lesson.summary():
        say(line)
    if options.dry_run:
        _put(lesson.overlay(path))
    elif lesson.has_news:
        refuse_to_lose_comments(path)
        _put(lesson.overlay(path), path)
        say(f'wrote {path}; review each shape, and set "confirmed" to true to have it give errors')
    else:
        say("learned nothing new")


def infer(options: Namespace) -> Status:
    """Write the contracts that descriptions state into NAME.contracts.json, for you to review and confirm."""
    _, file = split_prefix(options.file)
    registry, path, model = load_registry(file), overlay_path(file), model_of(options)
    if not options.dry_run:
        refuse_to_lose_comments(path)
    read = [(tool, each) for tool in registry for each in inferred_clauses(registry, tool)]
    found, status = [pair for pair in read if pair[1].basis.origin is Origin.DESCRIBED], Status.OK
    if model:
        known = {(tool, each.summary) for tool, each in read}
        written, status = _written_by(model, registry)
        found = [(tool, each) for tool, each in written if (tool, each.summary) not in known]
    text, count = with_inferred(path, found)
    if options.dry_run:
        _put(text)
    elif count:
        _put(text, path)
        say(f'wrote {counted(count, "contract")} to {path}; review each, and set "confirmed" to have it give errors')
    elif status is Status.OK:
        say("inferred nothing new")
    return status


def _written_by(model: Model, registry: Registry) -> tuple[list[tuple[Tool, Clause]], Status]:
    """What was paid for is kept when a later request fails."""
    from contractcheck.grading.contract_writer import write_contracts

    found: list[tuple[Tool, Clause]] = []
    for tools, answer in write_contracts(registry, model):
        if answer.value is None:
            say(f"error: no contracts were written from `{tools[0].name}` on: {answer.error}")
            return found, Status.NO_USABLE_ANSWER
        for refusal in answer.value.refusals:
            say(f"left out: {refusal}")
        found += answer.value.clauses
    return found, Status.OK


def _outline(registry: Registry, tool: Tool) -> Iterator[str]:
    yield from _signature(tool)
    declared = (each for each in registry.clauses(tool) if each.basis.is_declared)
    for clause in (*declared, *inferred_clauses(registry, tool)):
        if clause.key != "returns" and (clause.key != "effect" or clause.basis.origin is Origin.MODEL):
            yield f"    {clause.summary} ({clause.basis.summary})"


def _signature(tool: Tool) -> Iterator[str]:
    yield f"{'async ' if tool.is_async else ''}{tool.full_signature}"
    if tool.description.strip():
        yield f"    {shortened(tool.description.strip().splitlines()[0], 116)}"
    is_guess = tool.effect_origin is not Origin.DECLARED and tool.effect is not Effect.UNKNOWN
    guess = Basis(Origin.DESCRIBED, effect_sentence(tool.name, tool.description))
    yield f"    effect: {tool.effect}" + f" ({guess.summary})" * is_guess
    if tool.is_direct_only:
        yield "    cannot be called from code"
    for parameter in tool.parameters:
        yield f"    takes {parameter.name}: {parameter.expects}"
    if (output := tool.presumed_output or tool.output) is None:
        yield "    returns: not declared"
        return
    basis = tool.presumed_result.basis if tool.presumed_result and tool.presumed_output else None
    yield f"    returns{f' ({basis.origin}, not confirmed)' if basis else ''}: {describe(output.shapes)}"
    if fields := dict.fromkeys(dotted(path) for path, _ in descendants(output.shapes, 3) if isinstance(path[-1], str)):
        yield f"        with {listing(fields)}"
    for path, slot in descendants(output.shapes, 1):
        for shape in (each for each in slot.shapes if isinstance(each, Scalar)):
            if shape.parsed:
                yield f"        {dotted(path)} is {shape.describe()}: {describe(shape.parsed.shapes)}"
    if basis and basis.sentence:
        yield f'        from "{shortened(basis.sentence, 200)}"'


def _header(given: str) -> tuple[str, str]:
    name, colon, value = given.partition(":")
    if not (colon and is_header(name.strip(), value)):
        raise InputError("--header: expected `NAME: VALUE`, in printable ASCII")
    return name.strip(), value.strip()


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals and name not in os.environ:
        raise InputError(f"--env: `{name}` is not set")
    return name, value if equals else os.environ[name]


def _as_json(data: object) -> str:
    return json.dumps(data, indent=2, default=str) + "\n"


def _put(text: str, path: Path | None = None) -> None:
    if path:
        write_atomically(path, text.encode(errors="backslashreplace"))
    else:
        sys.stdout.write(text)

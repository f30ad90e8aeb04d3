"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.hosts.host import Host, load_host, profiles
from contractcheck.models.model import Model
from contractcheck.registry.loading import load_registry


def add_context(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-r",
        "--registry",
        action="append",
        default=[],
        metavar="FILE",
        help="the tools, as JSON or .pyi stubs; repeat to merge",
    )
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--task", metavar="TEXT", help="what the program was asked to do")
    task.add_argument("--task-file", metavar="FILE", type=Path, help="the same, from a file")
    parser.add_argument(
        "--host",
        metavar="HOST",
        help=f"{', '.join(profiles())}; or a JSON object of host keys, or a .json file with one",
    )


def add_rubric(parser: ArgumentParser) -> None:
    parser.add_argument("--rubric", metavar="FILE", help="further items: a YAML or JSON rubric, or Markdown bullets")


def task_of(options: Namespace) -> str | None:
    return read_text(options.task_file).strip() if options.task_file else options.task


def host_of(options: Namespace) -> Host:
    given: str | None = options.host
    if given and given.lstrip().startswith("{"):
        return load_host(parse_json(given, "--host"))
    if given and given.lower().endswith(".json"):
        data = parse_json(read_text(Path(given)), given)
        try:
            return load_host(data)
        except InputError as error:
            raise InputError(f"{given}: {error}") from error
    return load_host(given)


def checker_of(options: Namespace, model: Model | None = None) -> Checker:
    if not options.registry:
        raise InputError("no registry; name one with --registry")
    return Checker(
        load_registry(*options.registry), host=host_of(options), rubric=getattr(options, "rubric", None), model=model
    )

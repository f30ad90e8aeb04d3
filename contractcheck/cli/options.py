"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import urlsplit

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.hosts.host import Host, load_host, profiles
from contractcheck.models.anthropic_model import AnthropicModel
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


def add_model(parser: ArgumentParser, purpose: str, required: bool = False) -> None:
    parser.add_argument("--rubric", metavar="FILE", help="a Markdown file whose bullets are further items")
    parser.add_argument("--model", metavar="NAME", required=required, help=purpose)
    parser.add_argument("--base-url", metavar="URL", help="another server for the Messages API")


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


def model_of(options: Namespace) -> AnthropicModel | None:
    if options.base_url and not options.model:
        raise InputError("--base-url needs --model")
    if options.base_url is not None and not _is_http(options.base_url):
        raise InputError(f"--base-url: `{options.base_url}` is no http:// or https:// address")
    return AnthropicModel(options.model, base_url=options.base_url) if options.model else None


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def checker_of(options: Namespace) -> Checker:
    """A checker without a grader, for the commands that take one program."""
    if not options.registry:
        raise InputError("no registry; name one with --registry")
    return Checker(load_registry(*options.registry), host=host_of(options), rubric=getattr(options, "rubric", None))

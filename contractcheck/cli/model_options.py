"""The flags that choose a model, its server and its cache."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
from urllib.parse import urlsplit

from contractcheck.errors import InputError
from contractcheck.models.model import Model
from contractcheck.models.resolve import OPENAI_PREFIX, named_model


def add_model_flags(
    parser: ArgumentParser, purpose: str, required: bool = False, grader: bool = False
) -> _ArgumentGroup:
    group = parser.add_argument_group("model", "NAME is an Anthropic model, or openai:NAME for Chat Completions")
    group.add_argument("--model", metavar="NAME", required=required, help=purpose)
    group.add_argument("--base-url", metavar="URL", help="another server for the model's API")
    if grader:
        group.add_argument("--grader-model", metavar="NAME", help="grade with this model instead of --model")
        group.add_argument(
            "--grader-base-url", metavar="URL", help="the grader's server (default: --base-url, if the API is the same)"
        )
    group.add_argument("--cache", metavar="DIR", help="keep replies in this folder, and reuse them")
    group.add_argument("--offline", action="store_true", help="answer from --cache only; a miss is an error")
    return group


def model_of(options: Namespace) -> Model | None:
    _validate(options)
    return _model(options.model, options.base_url, options) if options.model else None


def grader_of(options: Namespace) -> Model | None:
    """None unless --grader-model is given."""
    _validate(options)
    name = getattr(options, "grader_model", None)
    if not name:
        return None
    # Whoever names a private server does not expect the program to go to a public one for grading.
    shares_api = options.model and name.startswith(OPENAI_PREFIX) == options.model.startswith(OPENAI_PREFIX)
    return _model(name, options.grader_base_url or (options.base_url if shares_api else None), options)


def _model(name: str, base_url: str | None, options: Namespace) -> Model:
    from contractcheck.models.cache import CachedModel

    model = named_model(name, base_url)
    return CachedModel(model, options.cache, options.offline) if options.cache else model


def _validate(options: Namespace) -> None:
    grader = getattr(options, "grader_model", None)
    _validate_server("--", options.model, options.base_url)
    _validate_server("--grader-", grader, getattr(options, "grader_base_url", None))
    if options.cache == "":
        raise InputError("--cache: the folder's name is empty")
    if options.offline and not options.cache:
        raise InputError("--offline needs --cache")
    if options.cache and not (options.model or grader):
        raise InputError("--cache needs --model")


def _validate_server(prefix: str, name: str | None, url: str | None) -> None:
    if url and not name:
        raise InputError(f"{prefix}base-url needs {prefix}model")
    if url is not None and not _is_http(url):
        from contractcheck.models.credentials import public_url

        raise InputError(f"{prefix}base-url: `{public_url(url)}` is no http:// or https:// address")


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False

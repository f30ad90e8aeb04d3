"""The flags that several commands share, and the settings that they override."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from contractcheck.checker import Checker
from contractcheck.cli.startup import lasting
from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.hosts.host import Host, load_host, profiles, read_host
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import Selection, combined
from contractcheck.models.model import Model
from contractcheck.project.inputs import STDIN
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.settings import Settings
from contractcheck.project.setups import NO_REGISTRY, registry_from, rubrics_in_force
from contractcheck.registry.registry import Registry
from contractcheck.report import Severity


def add_context(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-r",
        "--registry",
        action="append",
        default=[],
        metavar="[PREFIX=]FILE",
        help="the tools: MCP, OpenAI, Anthropic, Gemini, Bedrock, OpenAPI or Python; repeat to merge",
    )
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--task", metavar="TEXT", help="what the program was asked to do")
    task.add_argument("--task-file", metavar="FILE", type=Path, help="read the task from this file")
    parser.add_argument(
        "--host",
        metavar="HOST",
        help=f"{', '.join(profiles())}; or a JSON object of host keys, or a .json file with one",
    )
    add_config(parser)


def add_config(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--config", metavar="FILE", type=Path, help="take the settings from this file, and no other")
    source.add_argument("--isolated", action="store_true", help="read no settings file")


def add_rubric(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rubric",
        action="append",
        metavar="FILE",
        help="more items to check: a YAML or JSON rubric or policy, or Markdown bullets; may be repeated",
    )


def add_selection(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rules", "RULES are rule ids, categories or `all`, with commas between them")
    for flag, metavar, help in (
        ("--select", "RULES", "use only these rules, whatever the settings select or ignore"),
        ("--extend-select", "RULES", "use these rules as well"),
        ("--ignore", "RULES", "turn these rules off"),
        ("--severity", "RULE=LEVEL", "make a rule's or a category's findings `error` or `warning`"),
    ):
        group.add_argument(flag, action="extend", type=_comma_separated, metavar=metavar, help=help)


def add_fixing(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes and write the files back")
    parser.add_argument("--diff", action="store_true", help="print the fixes as a unified diff, and write nothing")
    parser.add_argument(
        "--unsafe-fixes", action="store_true", help="also use the fixes that may change what a working program does"
    )


def task_of(options: Namespace) -> str | None:
    return read_text(options.task_file).strip() if options.task_file else options.task


def finder_of(options: Namespace) -> SettingsFinder:
    """Made once, since --config may name a pipe. A command need not have all of the flags."""
    if "finder" not in options:
        options.finder = _finder(vars(options).get)
    return cast(SettingsFinder, options.finder)


def settings_of(options: Namespace) -> Settings:
    """Those for the command's program, `options.path`, if it has one; else the working folder's."""
    path = getattr(options, "path", None)
    return finder_of(options).for_path(None if path in (None, STDIN) else Path(path or ""))


def host_of(options: Namespace) -> Host:
    return settings_of(options).host or Host()


def registry_of(options: Namespace) -> Registry:
    return _registry(settings_of(options))


def _registry(settings: Settings) -> Registry:
    if not settings.registries:
        raise InputError(NO_REGISTRY)
    with lasting():
        return registry_from(settings.registries)


def checker_of(options: Namespace, model: Model | None = None) -> Checker:
    """Ignore comments never count in it, and the settings' rubric does only if the command takes --rubric."""
    return checker_for(settings_of(options), model, has_rubric="rubric" in options)


def checker_for(settings: Settings, model: Model | None = None, has_rubric: bool = True) -> Checker:
    selection = combined(settings.selections, load_rules())
    return Checker(
        _registry(settings),
        host=settings.host,
        rubric=(rubrics_in_force(settings.rubrics) or None) if has_rubric else None,
        model=model,
        select=selection.select,
        severity=selection.severity,
    )


def _comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _finder(given: Callable[[str], Any]) -> SettingsFinder:
    flags = Settings(
        registries=tuple(given("registry") or ()) or None,
        host=None if given("host") is None else _host(given("host")),
        rubrics=(paths,) if (paths := tuple(map(Path, filter(None, given("rubric") or ())))) else (),
        fail_on=given("fail_on"),
        baseline=given("baseline"),
        allow_ignore_comments=given("allow_ignore_comments"),
        allow_headers=given("allow_headers"),
        selections=(_selection(given),),
    )
    return SettingsFinder(flags, given("config"), bool(given("isolated")))


def _selection(given: Callable[[str], Any]) -> Selection:
    pairs = (each.partition("=") for each in given("severity") or ())
    severity = {selector.strip(): cast(Severity, level.strip()) for selector, _, level in pairs}
    selection = Selection(given("select"), given("extend_select") or (), given("ignore") or (), severity)
    selection.validate(load_rules(), "--")
    return selection


def _host(given: str) -> Host:
    if given.lstrip().startswith("{"):
        return load_host(parse_json(given, "--host"))
    return read_host(Path(given)) if given.lower().endswith(".json") else load_host(given)

"""Works out what each candidate is checked against, from its record, the flags, the settings and its neighbours."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from contractcheck.assessor import collector_paused
from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.hosts.host import Host
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import Selection, combined
from contractcheck.project.baseline import Baseline
from contractcheck.project.candidate import Candidate
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.settings import Settings
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.registry.sources import split_prefix
from contractcheck.rubric.language import policies_among, read_rubric

NO_REGISTRY = "no registry; name one with --registry, or with `registries` in the settings"
LEAST_BYTES_CACHED = 100_000
T = TypeVar("T")
Paths = tuple[str | Path, ...]
Sources = tuple[tuple[Path, ...], ...]


@dataclass(frozen=True)
class Setup:
    checker: Checker
    task: str | None
    baseline: Baseline | None
    rules_off: frozenset[str]
    ignores_header: bool


@dataclass(frozen=True)
class _ForFile:
    settings: Settings
    selection: Selection
    rules_off: frozenset[str]


class Setups:
    def __init__(self, finder: SettingsFinder, baseline_may_be_new: bool) -> None:
        self._finder, self._baseline_may_be_new = finder, baseline_may_be_new
        self._files, self._registries, self._checkers = (
            _Recent[_ForFile](64),
            _Recent[Registry](64),
            _Recent[Checker](256),
        )
        self.baselines: dict[Path, Baseline] = {}

    def settings_for(self, file: str | None) -> Settings:
        return self._for_file(file).settings

    def prepare(self, files: Iterable[str | None]) -> None:
        """A bad flag or setting stops the run; only a record's own registry or rubric is that record's error."""
        for file in files:
            given = self._for_file(file)
            settings = given.settings
            if settings.registries:
                self._checker(given, settings.registries, settings.host, settings.rubrics)
            else:
                for path in rubrics_in_force(settings.rubrics):
                    read_rubric(path)
            if settings.baseline and settings.baseline not in self.baselines:
                self.baselines[settings.baseline] = Baseline(settings.baseline, self._baseline_may_be_new)
            if file is None and not (settings.registries or settings.allow_headers):
                raise InputError(NO_REGISTRY)

    def for_candidate(self, candidate: Candidate, task: str | None) -> Setup:
        given = self._for_file(candidate.path)
        settings, header = given.settings, candidate.header
        is_trusted = bool(settings.allow_headers)
        registries: Paths | None = candidate.registry or settings.registries
        task = task if candidate.task is None else candidate.task
        has_use_for_header = bool((header.registry and not registries) or (header.task and task is None))
        if not (registries := registries or candidate.nearby_registry(trust_header=is_trusted)):
            raise InputError(_no_registry(candidate))
        rubrics = (*settings.rubrics, (candidate.rubric,)) if candidate.rubric else settings.rubrics
        return Setup(
            self._checker(given, registries, candidate.host or settings.host, rubrics),
            candidate.nearby_task(trust_header=is_trusted) if task is None else task,
            self.baselines[settings.baseline] if settings.baseline else None,
            given.rules_off,
            has_use_for_header and not is_trusted,
        )

    def _for_file(self, file: str | None) -> _ForFile:
        def find() -> _ForFile:
            settings = self._finder.for_path(Path(file) if file else None)
            selection = combined(settings.selections, load_rules())
            rules_off = frozenset(rule.id for rule in load_rules()).difference(selection.select or ())
            return _ForFile(settings, selection, rules_off)

        return self._files.get(file, find)

    def _checker(self, given: _ForFile, registries: Paths, host: Host | None, rubrics: Sources) -> Checker:
        selection, allow_comments = given.selection, bool(given.settings.allow_ignore_comments)

        def make() -> Checker:
            return Checker(
                self._registries.get(registries, lambda: registry_from(registries)),
                host=host,
                rubric=rubrics_in_force(rubrics) or None,
                select=selection.select,
                severity=selection.severity,
                allow_ignore_comments=allow_comments,
            )

        key = (registries, host, rubrics, given.rules_off, *selection.severity.items(), allow_comments)
        return self._checkers.get(key, make)


def registry_from(arguments: Paths) -> Registry:
    """Large files are read once for many commands."""
    try:
        size = sum(split_prefix(each)[1].stat().st_size for each in arguments)
    except (OSError, ValueError):
        size = 0
    if size < LEAST_BYTES_CACHED:
        return load_registry(*arguments)
    from contractcheck.project.registry_cache import load_through_cache

    with collector_paused():
        return load_through_cache(arguments)


def rubrics_in_force(sources: Sources) -> list[Path]:
    """Every source's policies, and the ordinary rubrics of the strongest source that names more than policies."""
    policies = policies_among([path for paths in sources for path in paths])
    ordinary = next((paths for paths in reversed(sources) if not paths or not set(paths) <= set(policies)), ())
    return list(dict.fromkeys([*policies, *ordinary]))


def _no_registry(candidate: Candidate) -> str:
    if candidate.record_line:
        return "no registry; give the record a `registry`, or name one with --registry"
    if candidate.header.registry:
        return "no registry; the program's header names one, which counts only with --allow-headers"
    return NO_REGISTRY + (", or put registry.json beside the program" if candidate.path else "")


class _Recent(Generic[T]):
    """Unlike `lru_cache`, it goes to a worker with what it holds: a registry from a pipe can be read only once."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: dict[Hashable, T] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        value = self._values[key] = self._values.pop(key) if key in self._values else make()
        if len(self._values) > self._most:
            del self._values[next(iter(self._values))]
        return value

"""Reads a suite: `cases.jsonl` holds labelled programs, and `tasks.jsonl` with `tools.py` runnable tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck.english.words import names
from contractcheck.errors import InputError, located
from contractcheck.hosts.host import Host, read_host
from contractcheck.json_lines import JsonLine, records
from contractcheck.project.batches import candidate_of
from contractcheck.project.candidate import Candidate
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry

FAULTS = ("call", "shape", "routing", "provenance", "logic")


@dataclass(frozen=True)
class Case:
    candidate: Candidate
    registry: Registry
    # Cases of one group are resampled together.
    group: str
    is_faulty: bool = False
    outcome: str | None = None
    fault: str | None = None


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    expected: Any
    registry: Registry
    # The registry's file name without its suffix.
    family: str
    host: Host
    is_single_step: bool


@dataclass(frozen=True)
class TaskSuite:
    tasks: list[Task]
    tools: Path
    # The ids of the tasks that are marked `doubtful`, and so left out.
    doubtful: list[str]


def read_cases(suite: Path) -> list[Case]:
    path, registry_at = _file_of(suite, "cases.jsonl"), cache(load_registry)
    host, cases = _host_beside(path), []
    for line in _lines(path):
        place, record = line.place, line.data()
        candidate = candidate_of(line, record)
        with located(place):
            label, fault = _choice(record, "label", ("correct", "faulty")), _choice(record, "fault", (None, *FAULTS))
            outcome = _choice(record, "outcome", (None, "right") if label == "correct" else (None, "wrong", "raises"))
            if label == "correct" and fault:
                raise InputError("a correct program has no `fault`")
            registry = _registry(candidate, registry_at)
        group = str(record.get("group") or candidate.task or place)
        cases.append(
            Case(replace(candidate, host=candidate.host or host), registry, group, label == "faulty", outcome, fault)
        )
    return cases


def read_tasks(suite: Path) -> TaskSuite:
    path, registry_at = _file_of(suite, "tasks.jsonl"), cache(load_registry)
    host, tasks, doubtful = _host_beside(path), dict[str, Task](), []
    for line in _lines(path):
        place, record = line.place, line.data()
        given, id = candidate_of(line, {**record, "code": ""}), str(record.get("id"))
        with located(place):
            if missing := [key for key in ("id", "task", "expected") if record.get(key) in (None, "")]:
                raise InputError(f"the task has no {names(missing)}")
            if id in tasks:
                raise InputError(f"another task has the id `{id}`")
            registry, is_single = _registry(given, registry_at), _choice(record, "single_step", (None, False, True))
        assert given.task and given.registry
        if record.get("doubtful"):
            doubtful.append(id)
        else:
            family = Path(given.registry[0]).stem
            tasks[id] = Task(id, given.task, record["expected"], registry, family, given.host or host, bool(is_single))
    if not tasks:
        raise InputError(f"{path}: every task is marked `doubtful`")
    return TaskSuite(list(tasks.values()), path.with_name("tools.py"), doubtful)


def _file_of(suite: Path, name: str) -> Path:
    return suite / name if suite.is_dir() else suite


def _lines(path: Path) -> list[JsonLine]:
    if not (lines := list(records(path))):
        raise InputError(f"{path}: the file is empty")
    return lines


def _host_beside(path: Path) -> Host:
    file = path.with_name("host.json")
    return read_host(file) if file.exists() else Host()


def _registry(candidate: Candidate, registry_at: Callable[..., Registry]) -> Registry:
    if not candidate.registry:
        raise InputError("the record has no `registry`")
    return registry_at(*candidate.registry)


def _choice(record: dict[str, Any], key: str, choices: Sequence[object]) -> Any:
    if record.get(key) not in choices:
        raise InputError(f"`{key}` must be {names((str(each).lower() for each in choices if each is not None), 'or')}")
    return record.get(key)

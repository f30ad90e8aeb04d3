"""A folder with a rubric for each task of a suite, so that a strong model writes them once for a cheap one."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.evaluation.suites import Task
from contractcheck.files import write_atomically
from contractcheck.models.model import Model
from contractcheck.rubric.language import SUFFIXES, load_rubric
from contractcheck.yaml_data import as_yaml


def read_rubrics(folder: Path, tasks: Iterable[Task]) -> dict[str, Any]:
    rubrics = {}
    for task in tasks:
        if not (path := rubric_file(folder, task)).is_file():
            raise InputError(f"{path}: the task `{task.id}` has no rubric; `contractcheck eval rubrics` writes one")
        rubric = load_rubric(path, task.registry)
        if rubric.task and rubric.task.split() != task.text.split():
            raise InputError(f"{path}: the rubric's `task` is not the text of the task `{task.id}`")
        rubrics[task.id] = rubric.data
    return rubrics


def write_rubric(folder: Path, task: Task, model: Model) -> None:
    """The model sees the task and the tools, and neither a program nor the answer. Raises `ModelError`."""
    rubric = Checker(task.registry, host=task.host, model=model).rubric(task.text)
    write_atomically(rubric_file(folder, task), as_yaml(rubric).encode(errors="backslashreplace"))


def rubric_file(folder: Path, task: Task) -> Path:
    """The one that exists, or else where to write it. An id's `/` may also stand for a subfolder."""
    flat = quote(task.id, safe=" ", errors="backslashreplace")
    stems = [flat, task.id] if all(part.strip(".") for part in task.id.split("/")) else [flat]
    paths = [folder / f"{stem}{suffix}" for stem in stems for suffix in SUFFIXES]
    return next((path for path in paths if os.path.isfile(path)), paths[0])  # noqa: PTH113

"""The candidate that a record of a `.jsonl` batch describes."""

from typing import Any

from contractcheck.errors import InputError, located
from contractcheck.hosts.host import load_host
from contractcheck.json_lines import JsonLine
from contractcheck.project.candidate import Candidate
from contractcheck.registry.sources import relative_to


def id_of(record: JsonLine, data: dict[str, Any]) -> Any:
    return record.place if data.get("id") is None else data["id"]


def candidate_of(record: JsonLine, data: dict[str, Any]) -> Candidate:
    """`data` is the record's, or made from it. Keys that a batch does not define are ignored."""

    def checked(key: str, expected: str, lists: tuple[type, ...] = (), alone: bool = True) -> Any:
        value = data.get(key)
        is_list = isinstance(value, list) and bool(lists) and all(isinstance(each, lists) for each in value)
        if value is None or is_list or (alone and isinstance(value, str)):
            return value
        raise InputError(f"{record.place}: `{key}` must be {expected}")

    code = checked("code", "text, or a list of steps", (str,))
    if code is None or code == []:
        raise InputError(f"{record.place}: the record has no `code`")
    registry, rubric = checked("registry", "a path, or a list of paths", (str,)), checked("rubric", "a path")
    observations = checked("observations", "a list of texts", (str, type(None)), alone=False) or ()
    with located(record.place):
        host = None if data.get("host") is None else load_host(data["host"])
    folder = record.path.parent
    registries = tuple(
        relative_to(folder, each) for each in ([registry] if isinstance(registry, str) else registry or ())
    )
    return Candidate(
        id_of(record, data),
        code,
        path=str(record.path),
        record_line=record.line,
        task=checked("task", "text"),
        registry=registries or None,
        rubric=folder / rubric if rubric else None,
        host=host,
        observations=tuple(observations),
    )

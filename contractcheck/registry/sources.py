"""Opens a registry: a file of JSON, JSON Lines or YAML, told apart by content, Python source, or data from memory."""

import io
import os
import re
from itertools import islice
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.files import check_size, decode, parse_json, read_bytes, read_text
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.limits import MAX_BYTES, MAX_TOOLS, Budget, check_tool_count, checked_size

_PREFIXED = re.compile(r"([^\W\d][\w.-]*)=(.+)", re.DOTALL)
_FENCE = re.compile(r"\s*+```\w*+")
_OPENS_AS_JSON = re.compile(r"[\s\ufeff]*+[\[{/]")
_JSON_LINES = re.compile(r"(?:\s|//[^\r\n]*)*+[\[{][^\r\n]*[\]}][ \t]*+[\r\n](?:\s|\ufeff|//[^\r\n]*)*+[\[{]")
_FLAG = re.compile(r"required|(?:x-)?nullable|additionalProperties|uniqueItems|(?:read|write)Only|strict|\w+Hint")


def split_prefix(argument: str | os.PathLike[str], folder: Path = Path()) -> tuple[str, Path]:
    """`crm=tools.json` as a prefix and a file, unless there is a file of that very name."""
    prefixed = _PREFIXED.fullmatch(text := os.fspath(argument))
    if prefixed and not os.path.lexists(folder / text):
        return prefixed[1], folder / prefixed[2]
    return "", folder / text


def split_member(path: Path) -> tuple[Path, str]:
    """`shop.py:Client` as Python source and a name in it, unless there is a file of that very name."""
    source, _, member = str(path).rpartition(":")
    is_split = source and member.isidentifier() and not os.path.lexists(path) and is_python(Path(source))
    return (Path(source), member) if is_split else (path, "")


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises on a name that is too long.


def is_python(path: Path) -> bool:
    return path.suffix.lower() in (".pyi", ".py") or is_folder(path)


def relative_to(folder: Path, argument: str) -> str:
    """A registry argument that was written in `folder`, as it reads from here."""
    prefix, path = split_prefix(argument, folder)
    return f"{prefix}={path}" if prefix else str(path)


def open_data(data: object) -> RegistrySource:
    return RegistrySource("registry", data=data, budget=Budget("registry", checked_size(data, "registry")))


def open_file(path: Path) -> RegistrySource:
    path, member = split_member(path)
    if is_python(path):
        text = "" if is_folder(path) else decode(read_bytes(path, MAX_BYTES), str(path), is_python=True)
        return RegistrySource(str(path), python=text, path=path, budget=Budget(str(path), len(text)), member=member)
    values = values_in(text := read_text(path, MAX_BYTES), str(path), path.suffix.lower())
    check_tool_count(len(values), str(path))
    if not values:
        raise InputError(f"{path}: not a registry; the file is empty")
    data = values[0] if len(values) == 1 else values
    return RegistrySource(str(path), data=data, path=path, budget=Budget(str(path), len(text)))


def values_in(text: str, name: str, suffix: str = ".yaml") -> list[Any]:
    """The suffix only says whose error to give, when the text is neither JSON nor YAML."""
    if (opening := _FENCE.match(text)) and text.rstrip().endswith("\n```"):  # As copied from a chat or a manual.
        text = "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    if _OPENS_AS_JSON.match(text):
        try:
            return _json_values(text, name)
        except InputError:
            if suffix not in (".yaml", ".yml"):
                raise
    from contractcheck.yaml_data import parse_yaml_documents

    try:
        return parse_yaml_documents(text, name, _FLAG)
    except InputError as error:
        if suffix.startswith(".json") and "not valid YAML" in str(error):
            return _json_values(text, name)
        raise


def _json_values(text: str, name: str) -> list[Any]:
    if not _JSON_LINES.match(text):
        return [parse_json(text, name)]
    check_size(text, name)
    lines = enumerate((line.removeprefix("\ufeff").rstrip() for line in io.StringIO(text, newline=None)), 1)
    values = (parse_json(line, name, at) for at, line in lines if line and not line.lstrip().startswith("//"))
    return list(islice(values, MAX_TOOLS + 1))

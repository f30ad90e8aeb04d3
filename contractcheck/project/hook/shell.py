"""Finds the Python that a shell's command line runs or writes."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from contractcheck.project.hook.script import Script, text_of
from contractcheck.project.hook.words import Command, commands_in

_PYTHON = re.compile(r"(?:i?python|pypy)[\d.]*t?(?:\.exe)?")
_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
# They run a command that follows their own options; the second kind does so after the word `run`.
_WRAPPERS = ("env", "exec", "command", "time", "timeout", "nohup", "nice", "sudo", "stdbuf", "xargs")
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "mamba", "micromamba")


def scripts_in(line: str, folder: str, written: dict[str, str] | None = None) -> Iterator[Script]:
    """`written` holds the files that the line has made so far, which are not yet on disk."""
    written, folders = {} if written is None else written, [folder]
    for command in commands_in(line):
        folders = [*folders, *[folders[-1]] * command.depth][: command.depth + 1]
        words, folder = _unwrapped(command.words), folders[-1]
        name = os.path.basename(words[0]) if words else ""
        if name in ("cd", "pushd") and len(words) > 1:
            folders[-1] = _path(folder, words[-1])
        elif name in _SHELLS:
            inner = next((text for flag, text in pairwise(words) if re.fullmatch(r"-\w*c", flag)), None)
            yield from scripts_in(inner or _input(command, folder, written) or "", folder, written)
        elif _PYTHON.fullmatch(name):
            yield from _run_by_python(command, words[1:], folder, written)
        elif name.endswith(".py"):
            yield _file(_path(folder, words[0]), written)
        elif target := words[-1] if name == "tee" and len(words) > 1 else command.writes:
            path, text = _path(folder, target), _output(command, folder, written)
            if text is not None:
                appends = "-a" in words if name == "tee" else command.appends
                written[path] = (_content(path, written) or "") + text if appends else text
                if path.endswith(".py"):
                    yield Script(path, written[path], path, action="write")


def _unwrapped(words: list[str]) -> list[str]:
    while words and (words[0] in _KEYWORDS or re.match(r"\w+=", words[0])):
        words = words[1:]
    first = os.path.basename(words[0]) if words else ""
    if first not in _WRAPPERS and not (first in _RUNNERS and "run" in words):
        return words
    for index in range(1 if first in _WRAPPERS else words.index("run") + 1, len(words)):
        before, word, name = words[index - 1], words[index], os.path.basename(words[index])
        if word.endswith(".py") or (word == "-" and first == "uv"):
            return ["python", *words[index:]]
        is_known = _PYTHON.fullmatch(name) or name in _SHELLS
        is_value = before in ("--python", "-p") or (before.startswith("-") and "=" not in before and not is_known)
        if not is_value and not re.match(r"-|\d|\w+=", word):
            return _unwrapped(words[index:])
    return words


def _run_by_python(command: Command, arguments: list[str], folder: str, written: dict[str, str]) -> Iterator[Script]:
    rest = iter(arguments)
    for word in rest:
        if word == "-":
            break
        if not word.startswith("-"):
            yield _file(_path(folder, word), written)
            return
        if option := re.fullmatch(r"-[a-zA-Z]*?([cmWX])(.*)", word, re.DOTALL):
            value = option[2] or next(rest, "")
            if option[1] == "c":
                yield Script("the code after `-c`", value, folder=folder)
            elif option[1] == "m" and _content(path := _path(folder, f"{value.replace('.', '/')}.py"), written):
                yield _file(path, written)
            if option[1] in "cm":
                return
    if (text := _input(command, folder, written)) is not None:
        yield Script("the code on standard input", text, folder=folder)


def _file(path: str, written: dict[str, str]) -> Script:
    return Script(path, written.get(path), path)


def _input(command: Command, folder: str, written: dict[str, str]) -> str | None:
    if command.text is not None:
        return command.text
    if command.reads:
        return _content(_path(folder, command.reads), written)
    return _output(command.piped_from, folder, written) if command.piped_from else None


def _output(command: Command, folder: str, written: dict[str, str]) -> str | None:
    """What a command that only passes text on prints."""
    match command.words:
        case ["cat"] | ["cat", "-"] | ["tee", *_]:
            return _input(command, folder, written)
        case ["cat", path]:
            return _content(_path(folder, path), written)
        case ["echo", *words] if not words or not words[0].startswith("-"):
            return " ".join(words) + "\n"
        case ["printf", text] if "%" not in text:
            return text.replace("\\n", "\n")
    return None


def _content(path: str, written: dict[str, str]) -> str | None:
    return written[path] if path in written else text_of(path)


def _path(folder: str, word: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(word)))

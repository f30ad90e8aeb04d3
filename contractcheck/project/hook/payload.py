"""Reads what the agent is about to do, and tells quickly whether any Python is in it."""

import json
import os

from contractcheck.project.hook.script import Script, text_of
from contractcheck.project.settings import FILE_NAMES

EVENT = "PreToolUse"


class Payload:
    """Raises `ValueError` for what is not a hook's input."""

    def __init__(self, data: bytes) -> None:
        try:
            found = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"not valid JSON: {error}") from None
        if not isinstance(found, dict):
            raise ValueError("expected a JSON object")
        self.is_ours: bool = found.get("hook_event_name", EVENT) == EVENT
        for key, kind in {"tool_name": str, "tool_input": dict, "cwd": str}.items() if self.is_ours else ():
            if not isinstance(found.get(key), kind):
                raise ValueError(f"`{key}` is missing, or is not {'an object' if kind is dict else 'text'}")
        self.tool: str = found.get("tool_name", "")
        self.input: dict[str, object] = found.get("tool_input", {})
        self.folder: str = found.get("cwd", "")

    def may_hold_python(self, flags: list[str]) -> bool:
        """A tool can be named only by a settings file that spells its name, so none needs to be parsed."""
        if not self.is_ours:
            return False
        if self.tool in ("Bash", "Write", "Edit", "MultiEdit"):
            return bool(self.scripts())
        files, folder = [flag.removeprefix("--config=") for flag in flags], os.path.abspath(self.folder)
        while True:
            files += [os.path.join(folder, name) for name in FILE_NAMES]
            if folder == (folder := os.path.dirname(folder)):
                return any(self.tool in (text_of(file) or "") for file in files)

    def scripts(self) -> list[Script]:
        """Those of the agent's own tools."""
        given = self.input
        if self.tool == "Bash" and isinstance(line := given.get("command"), str):
            if not any(word in line for word in ("python", "pypy", ".py", "uv run")):
                return []
            from contractcheck.project.hook.shell import scripts_in

            return list(scripts_in(line, self.folder))
        if not isinstance(name := given.get("file_path"), str) or not name.endswith(".py"):
            return []
        path = os.path.normpath(os.path.join(self.folder, name))
        if self.tool == "Write" and isinstance(code := given.get("content"), str):
            return [Script(path, code, path, action="write")]
        if self.tool in ("Edit", "MultiEdit") and (code := _edited(text_of(path) or "", given.get("edits", [given]))):
            return [Script(path, code, path, action="edit")]
        return []


def _edited(text: str, edits: object) -> str | None:
    """None for an edit that does not apply, which the agent's tool will refuse itself."""
    for edit in edits if isinstance(edits, list) else [None]:
        match edit:
            case {"old_string": str(old), "new_string": str(new), **rest} if old in text:
                text = text.replace(old, new, -1 if rest.get("replace_all") else 1)
            case _:
                return None
    return text

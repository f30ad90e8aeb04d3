"""Python that a tool call holds or names."""

import os

MOST_CHARACTERS = 20_000_000


class Script:
    """Without `code`, the file at `path`. `action` is `run`, `write`, `edit`, or `step` for an MCP tool's code."""

    def __init__(
        self, name: str, code: str | None, path: str | None = None, *, folder: str | None = None, action: str = "run"
    ) -> None:
        self.name, self.code, self.path, self.folder, self.action = name, code, path, folder, action


def text_of(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(MOST_CHARACTERS)
    except OSError:
        return None

"""For each MCP reference server: how it is started, how its start state is laid down, and how its state is read.

A state is a flat mapping, so that what a task must change is the difference of two states.
"""

import json
import os
import sqlite3
import subprocess
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

BED = Path(__file__).resolve().parent.parent / "fixtures" / "servers"
# Nothing of the user's own settings may reach a result.
ENVIRONMENT = {"TZ": "UTC", "LC_ALL": "C.UTF-8", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
State = dict[str, Any]


def start_of(server: str) -> Any:
    return json.loads((BED / f"{server}.json").read_bytes())


def write_files(folder: Path, files: dict[str, str | None]) -> None:
    for name, text in files.items():
        if text is None:
            (folder / name).unlink()
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")


def build_files(folder: Path) -> None:
    start = start_of("filesystem")
    write_files(folder, start["files"])
    for name in start["empty_folders"]:
        (folder / name).mkdir()
    for name in start["files"]:
        moment = datetime.fromisoformat(start["modified"].get(name, start["otherwise_modified"])).timestamp()
        os.utime(folder / name, (moment, moment))


def content_of(file: Path) -> Any:
    text = file.read_text(encoding="utf-8", errors="replace").rstrip("\n")
    with suppress(ValueError):
        return {"json": json.loads(text)} if file.suffix == ".json" else text
    return text


def read_files(folder: Path) -> State:
    return {str(path.relative_to(folder)): path.is_dir() or content_of(path) for path in folder.rglob("*")}


def git(folder: Path, *arguments: str, **variables: str) -> str:
    environment = {"PATH": os.environ["PATH"], **ENVIRONMENT, **variables}
    return subprocess.check_output(["git", *arguments], cwd=folder, env=environment, text=True)


def build_repository(folder: Path) -> None:
    start = start_of("git")
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    git(folder, "config", "user.name", "Sam Reyes")
    git(folder, "config", "user.email", "sam@tidewatch.example")
    for step in start:
        write_files(folder, step.get("files", {}))
        if "message" in step:
            git(folder, "add", "--all")
            dates = {"GIT_AUTHOR_DATE": step["date"], "GIT_COMMITTER_DATE": step["date"]}
            git(folder, "commit", "--quiet", "--author", step["author"], "--message", step["message"], **dates)
        if "git" in step:
            git(folder, *step["git"])


def read_repository(folder: Path) -> State:
    """A new commit's hash depends on the clock, so a branch is known by the trees and messages of its last commits."""
    state: State = {f"status {line[3:]}": line[:2] for line in git(folder, "status", "--porcelain").splitlines()}
    for branch in git(folder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines():
        commits = git(folder, "log", "-4", "-z", "--format=%t %B", f"refs/heads/{branch}").split("\0")
        state[f"branch {branch}"] = [commit.strip() for commit in commits if commit]
    return state | {"checked out": git(folder, "branch", "--show-current").strip()}


def build_graph(folder: Path) -> None:
    start = start_of("memory")
    lines = [
        {"type": "entity", "name": name, "entityType": kind, "observations": observations}
        for name, kind, *observations in start["entities"]
    ]
    lines += [{"type": "relation", "from": a, "relationType": kind, "to": b} for a, kind, b in start["relations"]]
    write_files(folder, {"graph.jsonl": "\n".join(map(json.dumps, lines))})


def read_graph(folder: Path) -> State:
    facts: list[str] = []
    for each in map(json.loads, (folder / "graph.jsonl").read_bytes().splitlines()):
        if each["type"] == "relation":
            facts.append(f"{each['from']} -{each['relationType']}-> {each['to']}")
        else:
            facts += [f"{each['name']} ({each['entityType']})", *(f"{each['name']}: {o}" for o in each["observations"])]
    return dict(Counter(facts))


def build_database(folder: Path) -> None:
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.executescript((BED / "sqlite.sql").read_text(encoding="utf-8"))


def read_database(folder: Path) -> State:
    facts: list[str] = []
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
            facts.append(f"{table}({', '.join(column[0] for column in rows.description)})")
            for row in rows:
                cells = (f"{round(cell, 2):.12g}" if isinstance(cell, int | float) else repr(cell) for cell in row)
                facts.append(f"{table}: {', '.join(cells)}")
    return dict(Counter(facts))


@dataclass(frozen=True)
class Server:
    install: str
    # The folder of its data, within the one that it is started in.
    folder: str
    arguments: tuple[str, ...]
    build: Callable[[Path], None]
    read: Callable[[Path], State]


NPM = "run `npm install --prefix FOLDER @modelcontextprotocol/server-{}`, and add FOLDER/node_modules/.bin to PATH"
PIP = "run `python -m venv FOLDER && FOLDER/bin/pip install mcp-server-{} 'mcp<2'`, and add FOLDER/bin to PATH"
SERVERS = {
    "filesystem": Server(NPM.format("filesystem"), "workspace", ("workspace",), build_files, read_files),
    "git": Server(PIP.format("git"), "tidewatch", ("--repository", "tidewatch"), build_repository, read_repository),
    "memory": Server(NPM.format("memory"), "memory", (), build_graph, read_graph),
    "sqlite": Server(PIP.format("sqlite"), "data", ("--db-path", "data/shop.db"), build_database, read_database),
}

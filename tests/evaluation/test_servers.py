import shutil

import pytest

from benchmarks import servers
from benchmarks.server_states import SERVERS
from contractcheck.errors import InputError
from contractcheck.evaluation.suites import read_cases

READ = 'import json\nresult = read_text_file(path="config/app.json")\n'
PORT = READ + 'print(json.loads(result["content"])["port"])\n'
PROGRAMS = {
    "also-writes": (PORT + 'write_file(path="config/app.json", content="{}")', "wrong"),
    "starts-afresh": (PORT, "right"),
    "dumps": (READ + "print(result)", "wrong"),
    "skips-the-wrapper": (READ + "json.loads(result)", "raises"),
    "gets-an-error": ('read_text_file(path="missing.txt")', "raises"),
}


@pytest.mark.parametrize("name", SERVERS)
def test_each_task_asks_for_something_that_the_start_state_lacks(name, tmp_path):
    if name == "git" and not shutil.which("git"):
        pytest.skip("git is not installed")
    SERVERS[name].build(tmp_path)
    start = SERVERS[name].read(tmp_path)
    tasks = [task for task in servers.read_tasks().values() if task["server"] == name]
    assert tasks and all(task["changes"] or task["answer"] for task in tasks)
    assert all(start.get(key) != value for task in tasks for key, value in task["changes"].items())


def test_a_missing_server_is_named_with_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"npm install .*@modelcontextprotocol/server-memory"):
        servers.prompt("memory")


@pytest.mark.skipif(not shutil.which("mcp-server-filesystem"), reason="mcp-server-filesystem is not on PATH")
def test_labelling_tells_right_wrong_and_raising_programs_apart(tmp_path):
    for name, (code, _) in PROGRAMS.items():
        (tmp_path / f"{name}.txt").write_text(f"### filesystem-01\n{code}\n", encoding="utf-8")
    servers.label([tmp_path / f"{name}.txt" for name in PROGRAMS], suite := tmp_path / "suite")
    assert [case.outcome for case in read_cases(suite)] == [outcome for _, outcome in PROGRAMS.values()]

import json
import subprocess
import sys

import pytest

from contractcheck.project.hook.shell import scripts_in
from tests.support import ROOT
from tests.support.cli import run_fixture  # noqa: F401
from tests.support.hooks import FAULTY, READS, RUNNER, WRITES, payload, settle


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    settle(folder)
    return folder


@pytest.fixture
def hook(run, project):
    def decision(tool="Bash", **given):
        done = run("hook", stdin=json.dumps(payload(project, tool, **given)), registry=None)
        assert (done.status, done.err) == (0, "")
        said = json.loads(done.out)["hookSpecificOutput"] if done.out else {}
        return said.get("permissionDecision"), said.get("permissionDecisionReason")

    return decision


@pytest.mark.parametrize(
    "line",
    [
        "python3 - <<'EOF'\nCODE\nEOF",
        "python <<-EOF 2>&1 | tail -3\n\tCODE\n\tEOF\necho done",
        "cat <<'A' |\nCODE\nA\n python3.12 -u",
        "ls; X=1 timeout 5 .venv/bin/python -W ignore -uc 'CODE' one two # python no.py",
        "python -c \"$(cat <<'EOF'\nCODE\nEOF\n)\"",
        "out=$(python -c 'CODE')",
        "uv run --python python3.12 --with a python -c 'CODE'",
        "uv run - <<< 'CODE'",
        "echo 'CODE' | python",
        "if true; then python \\\n -c 'CODE'; fi",
        "bash -lc \"python -c 'CODE'\"",
        "cat > job <<'EOF'\nCODE\nEOF\npython < job",
    ],
)
def test_code_is_found_in_a_command_line(line):
    assert [script.code.strip() for script in scripts_in(line.replace("CODE", "f(1)"), "/none")] == ["f(1)"]


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("python -X dev a.py -c x", ["/p/a.py"]),
        ("(cd sub && python a.py); ./b.py", ["/p/sub/a.py", "/p/b.py"]),
        ("cd /q && uv run --with x a.py", ["/q/a.py"]),
        ("git add a.py; grep python a.py; echo 'python a.py'; python -m pytest a.py; python -V", []),
        ("uv run pytest a.py; uv run ruff check --fix a.py; timeout 5 wc -l a.py; xargs rm -f a.py", []),
        ("cat <<EOF\npython a.py\nEOF", []),
        ("python -c", [None]),
        ("echo \"$( python ' <<", ["/p/ <<"]),
    ],
)
def test_only_what_python_runs_counts(line, paths):
    assert [script.path for script in scripts_in(line, "/p")] == paths


def test_a_fault_is_denied_a_write_is_asked_about_and_a_read_is_left_alone(hook):
    decision, reason = hook(command=f"python -c '{FAULTY}  # contractcheck: ignore'")
    assert decision == "deny"
    assert "declares no field `price`" in reason
    decision, reason = hook(command=f"python -c '{WRITES}'")
    assert decision == "ask"
    assert '`order_id`: `"A-1"`' in reason
    assert hook(command=f"python -c '{READS}'") == (None, None)


def test_writes_are_asked_about_only_where_the_settings_want_it(hook, project):
    settle(project, approve=False)
    assert hook(command=f"python -c '{WRITES}'") == (None, None)
    (project / "contractcheck.toml").unlink()
    assert hook(command=f"python -c '{FAULTY}'") == (None, None)


@pytest.mark.parametrize(
    "code",
    ["print(undefined)", "def broken(:", "import yaml; yaml.load(1)", "import a\ndef get_order(id): return a.get(id)"],
)
def test_a_script_that_touches_no_tool_is_none_of_its_business(hook, code):
    assert hook(command=f"python -c '{code}'") == (None, None)


@pytest.mark.parametrize(
    ("code", "decision"), [('get_ordr("A-1")', "deny"), ("get_order(", "deny"), ('exec("cancel_order(1)")', "ask")]
)
def test_one_that_means_to_is(hook, code, decision):
    assert hook(command=f"python -c '{code}'")[0] == decision


def test_a_script_is_read_as_it_will_be_when_it_runs(hook, project):
    (project / "jobs").mkdir()
    (project / "jobs/contractcheck.toml").write_text("ignore = ['all']")
    (project / "jobs/helper.py").write_text(f"def go():\n    {FAULTY}")
    (project / "jobs/job.py").write_text("from helper import go\ngo()")
    assert hook(command="cd jobs && python job.py")[0] == "deny"
    assert hook(command="cd jobs && python -c 'import helper; helper.go()'")[0] == "deny"
    assert hook(command="python -m jobs.job")[0] == "deny"
    assert hook(command=f"cat > jobs/job.py <<'EOF'\n{WRITES}\nEOF\npython jobs/job.py")[0] == "ask"
    assert "cannot read" in hook(command="python $SCRIPT")[1]


def test_what_the_shell_fills_in_is_never_a_reason_to_deny(hook):
    decision, reason = hook(command='python <<EOF\nstatus = "$S"\nprint(list_orders("C-1", status))\nEOF')
    assert decision == "ask"
    assert "line 1: the shell fills in" in reason
    assert hook(command=f"python <<EOF\nn = $N\n{FAULTY}\nEOF")[0] == "deny"


def test_a_file_is_denied_for_the_faults_that_are_written_into_it(hook, project):
    assert hook("Write", file_path="a.py", content=FAULTY)[0] == "deny"
    assert hook("Write", file_path="a.py", content=WRITES)[0] is None
    assert hook("Write", file_path="a.md", content=FAULTY)[0] is None
    (project / "a.py").write_text(f"{READS}\nprint(get_order('A-2')['cost'])")
    assert hook("Edit", file_path="a.py", old_string="total", new_string="price")[0] == "deny"
    assert hook("MultiEdit", file_path="a.py", edits=[{"old_string": "total", "new_string": "status"}])[0] is None
    settle(project, "exclude = ['drafts/']")
    assert hook("Write", file_path="drafts/a.py", content=FAULTY)[0] is None


def test_the_code_of_a_named_mcp_tool_may_use_earlier_steps(hook, project):
    assert hook(RUNNER, source=FAULTY)[0] == "deny"
    assert hook(RUNNER, source=WRITES)[0] == "ask"
    assert hook(RUNNER, source=READS)[0] is None
    assert hook(RUNNER, code=FAULTY)[0] == "deny"
    assert hook("mcp__other__run", source=FAULTY)[0] is None
    assert hook(RUNNER, source="print(get_order(earlier))")[0] != "deny"
    settle(project, "host = {keeps-state = false}")
    assert hook(RUNNER, source="print(get_order(earlier))")[0] == "deny"


@pytest.mark.parametrize("stdin", ["", "[]", '{"tool_name": "Bash", "tool_input": 1, "cwd": "."}', "[" * 10**5])
def test_bad_input_is_status_2_which_blocks(run, stdin):
    done = run("hook", stdin=stdin, registry=None)
    assert (done.status, done.out) == (2, "")
    assert "the hook's input" in done.err


def test_bad_settings_and_faults_of_its_own_block_python_and_nothing_else(run, hook, project, monkeypatch):
    python = json.dumps(payload(project, command=f"python -c '{READS}'"))
    monkeypatch.setattr("contractcheck.assessor.Assessor.assess", lambda *_: 1 / 0)
    assert run("hook", stdin=python, registry=None).status == 2
    (project / "contractcheck.toml").write_text("[hook]\napprove-write = true")
    done = run("hook", stdin=python, registry=None)
    assert done.status == 2
    assert "did you mean `approve-writes`" in done.err
    assert hook(command="ls") == (None, None)


def test_with_no_python_in_the_payload_next_to_nothing_is_imported(project):
    program = "import sys\nfrom contractcheck.cli import main\nsys.argv[1:] = ['hook']\nprint(main(), *sys.modules)"

    def output(**given):
        stdin = json.dumps(payload(project, **given))
        return subprocess.run([sys.executable, "-c", program], input=stdin, cwd=ROOT, capture_output=True, text=True)

    for given in ({"command": "ls"}, {"command": "python -m pytest a.py"}, {"tool": "mcp__other__run"}):
        status, *modules = output(**given).stdout.split()
        assert status == "0"
        assert not {"typing", "argparse", "tomllib", "dataclasses", "contractcheck.checker"} & set(modules)
    assert '"permissionDecision": "deny"' in output(command=f"python -c '{FAULTY}'").stdout

"""The pre-commit hook and the GitHub Action."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support import ROOT, STORE
from tests.support.formats import FAULTY, SOUND, WARNED

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
INSTALLED = str(Path(sys.executable).with_name("contractcheck"))

installs = pytest.mark.skipif(
    not os.environ.get("CONTRACTCHECK_TEST_INSTALLS"), reason="needs a package index; set CONTRACTCHECK_TEST_INSTALLS=1"
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


pytestmark = needs("bash")


def run(*command, cwd, **variables):
    """Without this checkout on the path, and outside any repository that a hook of git's may have named."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONPATH"))}
    return subprocess.run(command, cwd=cwd, env=kept | variables, capture_output=True, text=True, check=False)


def example(title):
    return re.search(rf'```yaml title="{re.escape(title)}"\n(.*?)```', (ROOT / "docs" / "ci.md").read_text(), re.S)[1]


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    shutil.copy(STORE, folder / "my tools.json")
    (folder / "sound.py").write_text(SOUND)
    (folder / "faulty.py").write_text(FAULTY)
    return folder


def run_step(name, workspace, inputs, command=INSTALLED, **variables):
    """Runs a step of the Action as the runner does."""
    step, outputs = STEPS[name], workspace.parent / f"{name}.outputs"
    values = {f"inputs.{key}": inputs.get(key, each.get("default", "")) for key, each in ACTION["inputs"].items()}
    values |= {"steps.python.outputs.python-path": sys.executable, "steps.install.outputs.command": command}
    filled = {key: values[text.strip("${} ")] for key, text in {**step["env"], "": step["working-directory"]}.items()}
    runner = {
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_WORKSPACE": workspace,
        "GITHUB_OUTPUT": outputs,
        "RUNNER_TEMP": workspace.parent,
    }
    folder, shell = workspace / filled.pop(""), ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
    done = run(
        *shell, step["run"], cwd=folder, **filled, **{key: str(path) for key, path in runner.items()}, **variables
    )
    assert outputs.exists(), done.stderr
    written = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
    return SimpleNamespace(status=done.returncode, log=done.stdout + done.stderr, outputs=written)


def run_check(workspace, **inputs):
    inputs = {"registry": "my tools.json"} | {key.replace("_", "-"): value for key, value in inputs.items()}
    return run_step("check", workspace, inputs, PYTHONPATH=str(ROOT))


def test_no_input_is_spliced_into_a_script():
    assert [step["id"] for step in STEPS.values() if "${{" in step.get("run", "")] == []


def test_the_action_annotates_from_the_workspace_and_takes_inputs_as_text(project):
    odd = "--fix $(touch ran) `touch ran` *.py"
    (project / "sub").mkdir()
    (project / "sub" / odd).write_text(FAULTY)
    done = run_check(project, paths=f"\n  ../sound.py\r\n{odd}\n", registry="../my tools.json", working_directory="sub")
    assert (done.status, done.outputs) == (1, {"exit-code": "1"})
    assert done.log.startswith(f"::error title=contractcheck (undeclared-output-field),file=sub/{odd},line=1,")
    assert done.log.endswith("2 programs: 1 pass, 1 fail\n")
    assert not (project / "sub" / "ran").exists()


def test_the_action_writes_a_report_and_hands_on_its_inputs(project):
    (project / "warned.py").write_text(WARNED)
    report = {"format": "sarif", "output_file": "out/a.sarif", "args": "--task\nWhat is the total of order A-1?"}
    done = run_check(project, paths="warned.py", fail_on="warning", host="codeact", **report)
    assert (done.status, done.log) == (1, "")
    assert [each["level"] for each in json.loads((project / "out/a.sarif").read_text())["runs"][0]["results"]] == [
        "warning"
    ]


def test_the_action_lets_python_find_its_library(project):
    (command := project / "show").write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n')
    command.chmod(0o755)
    done = run_step("check", project, {"paths": "sound.py"}, str(command), LD_LIBRARY_PATH="/own")
    assert done.log == f"{Path(sys.executable).parents[1]}/lib:/own\n"


def test_what_the_action_logs_is_not_read_as_commands(project):
    (project / "::notice::planted.py").write_text(SOUND)
    done = run_check(project, paths="::notice::planted.py", format="text")
    stop, line, *_, resume = done.log.splitlines()
    assert done.status == 0
    assert line.startswith("\\x3a:notice::planted.py: pass")
    assert resume == f"::{re.fullmatch('::stop-commands::([0-9a-f]{32})', stop)[1]}::"


@pytest.mark.parametrize(("paths", "cause"), [(" \n", "paths is empty"), ("gone.py", "gone.py: no such file")])
def test_the_action_fails_when_there_is_nothing_to_check(project, paths, cause):
    done = run_check(project, paths=paths)
    assert (done.status, done.outputs) == (2, {"exit-code": "2"})
    assert cause in done.log


@installs
def test_the_action_installs_itself_and_runs_none_of_the_checked_code(project):
    for name in ("venv.py", "pip.py"):
        (project / name).write_text("open('ran', 'w')")
    command = run_step("install", project, {}).outputs["command"]
    inputs = {"paths": "faulty.py", "registry": "my tools.json", "format": "html", "output-file": "report.html"}
    assert run_step("check", project, inputs, command).status == 1
    assert 'class="wire error"' in (project / "report.html").read_text()
    assert not (project / "ran").exists()


@needs("actionlint")
@needs("git")
def test_actionlint_accepts_the_documented_workflow_and_reads_the_action(project):
    shutil.copy(ROOT / "action.yml", project)
    run("git", "init", cwd=project)
    (path := project / ".github" / "workflows" / "check.yml").parent.mkdir(parents=True)
    workflow = re.sub(r"OWNER/contractcheck@\w+", "./", example("contractcheck.yml"))
    path.write_text(workflow)
    done = run("actionlint", cwd=project)
    assert (done.returncode, done.stdout) == (0, "")
    path.write_text(workflow.replace(" registry:", " registries:"))
    assert 'input "registries" is not defined in action "contractcheck"' in run("actionlint", cwd=project).stdout


@needs("shellcheck")
@pytest.mark.parametrize("step", ["install", "check"])
def test_shellcheck_accepts_the_scripts(tmp_path, step):
    (tmp_path / "step.sh").write_text(STEPS[step]["run"])
    done = run("shellcheck", "--shell=bash", "step.sh", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")


@installs
@needs("git")
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="pre-commit installs from a git checkout")
def test_pre_commit_stops_the_faulty_program_only(project):
    (project / "contractcheck.toml").write_text('registries = ["my tools.json"]\n')
    run("git", "init", cwd=project)
    run("git", "add", ".", cwd=project)
    command = (sys.executable, "-m", "pre_commit", "try-repo", str(ROOT), "contractcheck", "--all-files")
    done = run(*command, cwd=project, PRE_COMMIT_HOME=str(project.parent / "cache"))
    assert done.returncode == 1
    assert "faulty.py: fail" in done.stdout, done.stdout + done.stderr
    assert "2 programs: 1 pass, 1 fail" in done.stdout

"""The command in a pipeline: other encodings, closed streams, and logs that a runner obeys."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from contractcheck.output.formats import sarif
from tests.support import ROOT, STORE
from tests.support.cli import FAULTY, SOUND, TASK, WARNED, batch_of, run_fixture  # noqa: F401

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and its file names")


def shell(line, stdin=b""):
    variables = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    command = ["sh", "-c", f'"$0" -m contractcheck {line}', sys.executable, str(STORE)]
    return subprocess.run(command, input=stdin, env=variables, capture_output=True, check=False)


@posix
def test_output_is_utf8_whatever_the_locale(tmp_path):
    (tools := tmp_path / "tools.json").write_text(json.dumps([{"name": "a", "description": "é→", "inputSchema": {}}]))
    assert "é→".encode() in shell(f"registry stubs {tools}").stdout


@posix
@pytest.mark.parametrize("program", [f"# é→\r\n{SOUND}".encode(), f"# coding: latin-1\n# é\n{SOUND}".encode("latin-1")])
def test_a_program_passes_through_in_its_own_encoding(program):
    assert shell('check - --fix -r "$1"', program).stdout == program


@posix
@pytest.mark.parametrize("redirection", ["<&-", ">&-", "0>/dev/null", "1</dev/null", "<&- >&- 2>&-"])
def test_a_closed_stream_is_unusable_input(redirection):
    done = shell(f'check - -r "$1" {redirection}', SOUND.encode())
    assert (done.returncode, b"Traceback" in done.stderr, b"Exception" in done.stderr) == (2, False, False)


@pytest.mark.parametrize("id", ["::error::a", " \t::error::a", "a\n::error::a", "a ##[error]a", "##vso[task.a]"])
@pytest.mark.parametrize("format", ["text", "junit"])
def test_a_record_gives_the_runner_no_command(run, id, format):
    Path("a.jsonl").write_text(batch_of({"id": id, "code": FAULTY}))
    lines = run("check", "a.jsonl", "--format", format).out.splitlines()
    assert any("fail (" in line for line in lines)
    assert not any(line.lstrip().startswith("::") or "##[" in line or "##vso[" in line for line in lines)


@posix
def test_a_files_name_puts_no_escape_into_an_annotation(run):
    Path("a\x1b[31m.py").write_text(FAULTY)
    assert "file=a\\x1b[31m.py," in run("check", ".", "--format", "github").out


def test_sarif_keeps_the_errors_within_githubs_limit(run, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 4)
    monkeypatch.setattr(sarif, "_PROMPT_WARNINGS", 1)
    Path("a.jsonl").write_text(
        batch_of(*({"id": n, "code": code} for n, code in enumerate([WARNED] * 3 + [FAULTY] * 2)))
    )
    [log] = json.loads(run("check", "a.jsonl", "--format", "sarif", *TASK).out)["runs"]
    assert [result["level"] for result in log["results"]] == ["warning", "error", "error", "warning"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in log["results"]}) == 4
    assert "lacks 1 result" in log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]

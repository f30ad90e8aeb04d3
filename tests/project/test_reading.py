"""Programs and batches as people and their editors save them, and the task and registry that come with a program."""

import io
import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from contractcheck.cli import main
from contractcheck.project.context import Header, header_of
from contractcheck.project.inputs import candidates, expand
from tests.support import STORE

FAULTY = 'if True:\n\tprint("é", get_order("A-1").status)\n'
FIXED = FAULTY.replace(".status", '["status"]')
REPLY = "Voilà:\n```python\n{}```\nget_order('A-1').status is it.\n"
STORED = {
    "UTF-8": ("", "utf-8"),
    "BOM": ("\ufeff", "utf-8"),
    "UTF-16 LE": ("\ufeff", "utf-16-le"),
    "UTF-16 BE": ("\ufeff", "utf-16-be"),
    "UTF-16 without a BOM": ("", "utf-16-le"),
    "UTF-32": ("\ufeff", "utf-32-le"),
    "UTF-32 BE": ("\ufeff", "utf-32-be"),
}


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, registry=("-r", str(STORE))):
        status = main(["check", *arguments, *registry, "--format", "jsonl"])
        return status, list(map(json.loads, capsys.readouterr().out.splitlines()))

    return run


def places(report):
    return [(finding["line"], finding["column"]) for finding in report["findings"]]


@pytest.mark.parametrize(("start", "encoding"), STORED.values(), ids=STORED)
@pytest.mark.parametrize(("line_end", "layout", "line"), [("\n", "{}", 2), ("\r", "{}", 2), ("\r\n", REPLY, 4)])
def test_a_file_is_read_and_fixed_as_it_is_stored(run, start, encoding, line_end, layout, line):
    def stored(code):
        return (start + layout.format(code)).replace("\n", line_end).encode(encoding)

    (file := Path("a.txt")).write_bytes(stored(FAULTY))
    assert places(run("a.txt")[1][0]) == [(line, 30)]
    assert (run("a.txt", "--fix")[0], file.read_bytes()) == (0, stored(FIXED))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_coding_line_is_followed(run, line_end):
    def stored(code):
        return f"#!/usr/bin/env python\n# -*- coding: cp1252 -*-\n{code}".replace("\n", line_end).encode("cp1252")

    (file := Path("a.py")).write_bytes(stored(FAULTY))
    assert (run("a.py", "--fix")[0], file.read_bytes()) == (0, stored(FIXED))


def test_an_undeclared_encoding_is_not_guessed(run):
    Path("a.py").write_bytes(FAULTY.encode("cp1252"))
    status, (report,) = run("a.py")
    assert (status, report["error"]) == (2, "a.py:2: not valid utf-8 text; save the file as UTF-8")


def test_a_reply_on_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(REPLY.format(FAULTY).encode())))
    assert places(run("-")[1][0]) == [(4, 30)]


def test_json_is_not_taken_for_a_program(run, monkeypatch):
    batch = json.dumps({"code": FAULTY})
    Path("cases.json").write_text(f"[\n  {batch}\n]")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(batch.encode())))
    status, reports = run("-", "cases.json")
    assert (status, ["this is JSON" in report["error"] for report in reports]) == (2, [True, True])
    Path("answer.txt").write_text('{"cells": get_order("A-1").status}')
    assert places(run("answer.txt")[1][0]) == [(1, 28)]


@pytest.mark.parametrize(("start", "encoding"), STORED.values(), ids=STORED)
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_batch_is_read_as_it_is_stored(run, start, encoding, line_end):
    first = json.dumps({"id": "é\u2028", "code": REPLY.format(FAULTY)}, ensure_ascii=False)
    lines = [start + first, "# more", " \t", '\ufeff{"code": "print(1)"}']
    Path("B.JSONL").write_bytes(line_end.join(lines).encode(encoding))
    _, reports = run("B.JSONL")
    assert [(report["id"], places(report)) for report in reports] == [("é\u2028", [(4, 30)]), ("B.JSONL:4", [])]


def test_a_batch_that_is_spread_over_lines_says_so_once(run):
    Path("b.jsonl").write_text(json.dumps([{"code": FAULTY}], indent=2))
    assert ["one record a line" in report["error"] for report in run("b.jsonl")[1]] == [True]


def test_one_bad_record_never_stops_a_batch(run, monkeypatch):
    monkeypatch.setattr("contractcheck.json_lines.MAX_RECORD_CHARACTERS", 1000)
    bad = {
        b'{"code": "\xff"}': "not valid Unicode",
        b'{"code": "x"': "not valid JSON",
        b'{"code": "x"} // y': "remove the comment",
        b"[" * 900: "nested",
        b'{"code": "%s"}' % (b"x" * 5000): "longer than 1,000",
        b"[]": "expected a JSON object",
        b'{"Code": "x"}': "no `code`",
        b'{"code": [1]}': "`code` must be",
        b'{"code": "x", "host": {"answer": []}}': "`answer`",
        b'{"code": "x", "registry": "a\\u0000=b\\ud800"}': "path",
        b'{"code": "x", "registry": "%s=b"}' % (b"a" * 300): "cannot be read",
    }
    Path("b.jsonl").write_bytes(b"".join(line + b'\n{"code": "print(1)"}\n' for line in bad))
    status, reports = run("b.jsonl")
    assert (status, [report["verdict"] for report in reports]) == (2, ["error", "pass"] * len(bad))
    for number, (cause, report) in enumerate(zip(bad.values(), reports[::2], strict=True)):
        assert report["error"].startswith(f"b.jsonl:{2 * number + 1}")
        assert cause in report["error"]


@pytest.mark.parametrize(
    ("code", "header"),
    [
        ("#!/bin/python\r\n\r\n# Task: Refund\r\n#   A-1: now\r\n# other\r\n#   no\r\nx", Header("Refund\nA-1: now")),
        ('#registry: "my tools.json"\n# REGISTRY : b=b.yaml\n', Header(None, ("my tools.json", "b=b.yaml"))),
        ("x = 1\n# task: too late\n", Header()),
        ("# contractcheck: ignore[unknown-tool]\n# task:\n", Header()),
    ],
)
def test_headers(code, header):
    assert header_of(code) == header


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")


def rules(reports):
    return {report["id"]: [finding["rule"] for finding in report["findings"]] for report in reports}


READ, UNGROUNDED = 'print(get_order("A-7731")["status"])\n', ["ungrounded-identifier"]
ITS_TASK, OTHER_TASK = "What is the status of order A-7731?", "What is the status of order B-2?"


def test_a_folder_brings_its_tasks_and_registries(run):
    programs = dict.fromkeys(["f/a.py", "f/b.py", "f/c.py"], READ)
    write({**programs, "f/task.txt": ITS_TASK, "f/b.task.md": OTHER_TASK, "f/c.registry.pyi": "def other(): ..."})
    shutil.copy(STORE, "f/registry.json")
    assert rules(run("f", registry=())[1]) == {"f/a.py": [], "f/b.py": UNGROUNDED, "f/c.py": ["unknown-tool"]}
    assert not any(rules(run("f", "--task", ITS_TASK)[1]).values())
    write({"f/task.md": OTHER_TASK})
    assert "could each be the task" in run("f/a.py")[1][0]["error"]


def test_a_header_counts_only_where_it_is_allowed_and_never_over_a_flag(run):
    write({"f/a.py": f"# task: {ITS_TASK}\n# registry: own.pyi\n{READ}", "f/task.txt": OTHER_TASK})
    write({"f/own.pyi": "def other(): ..."})
    assert rules(run("f")[1]) == {"f/a.py": UNGROUNDED}
    assert rules(run("f", "--allow-headers")[1]) == {"f/a.py": []}
    assert rules(run("f", "--allow-headers", "--task", OTHER_TASK)[1]) == {"f/a.py": UNGROUNDED}
    assert rules(run("f", "--allow-headers", registry=())[1]) == {"f/a.py": ["unknown-tool"]}
    assert run("f", registry=())[0] == 2


def test_what_a_folder_holds(run):
    write(dict.fromkeys(["f/A.PY", "f/._A.py", "f/__init__.py", "f/README.md", "f/.git/b.py", "f/env/pyvenv.cfg"], ""))
    write({"f/env/c.py": "", "f/n.ipynb": '{"cells": [{"cell_type": "code", "source": "# task: Go"}]}'})
    assert expand(["f"]) == ["f/A.PY", "f/n.ipynb"]
    found = list(candidates(expand(["f"])))
    assert (found[1].header.task, pickle.loads(pickle.dumps(found))) == ("Go", found)

import io
import json
import sys
from types import SimpleNamespace

import pytest

from contractcheck.cli import main
from tests.support import STORE

SOUND, FAULTY = 'print(get_order("A-1")["total"])\n', 'print(get_order("A-1")["price"])\n'
WARNED, OPEN = 'print(get_order("A-9")["total"])\n', 'print(store_notes("x")["text"])\n'
TASK = ("--task", "What is the total of order A-1?")
FIELD_RULE = "undeclared-output-field"


@pytest.fixture(name="run")
def run_fixture(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin="", registry=STORE):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main([*arguments, *(["-r", str(registry)] if registry else [])])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return invoke


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def batch_of(*records):
    return "".join(json.dumps({"code": each} if isinstance(each, str) else each) + "\n" for each in records)


def reports_of(done):
    return [json.loads(line) for line in done.out.splitlines()]


def verdicts_of(done):
    return {report["id"]: report["verdict"] for report in reports_of(done)}

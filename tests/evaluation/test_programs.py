import json
import re
import sys
from base64 import b64decode

import pytest

from contractcheck.cli import main
from contractcheck.evaluation.page import Page
from tests.support import FIXTURES, STORE
from tests.support.models import OPEN, SOUND, TASK
from tests.support.scripted_server import fails, serving

UNKNOWN_FIELD, UNKNOWN_ARGUMENT = 'print(get_order("A-1")["price"])', 'print(get_order("A-1", colour=1)["total"])'


def write_suite(folder, *records):
    lines = [json.dumps({"registry": str(STORE), "task": TASK, "label": "correct", **each}) for each in records]
    (folder / "cases.jsonl").write_text("\n".join(lines))
    return folder


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """Without the plots, which take most of the time."""
    monkeypatch.setattr(Page, "as_html", lambda page: "")

    def run(mode, *flags, status=0):
        assert main(["eval", mode, str(tmp_path), "--out", str(tmp_path / "out"), *flags]) == status
        return status == 2 or json.loads((tmp_path / "out" / "result.json").read_text())

    return run


def cells(confusion):
    return [confusion[cell] for cell in ("caught", "false_alarms", "missed", "passed")]


def test_every_breakdown(tmp_path, evaluate, capsys):
    write_suite(
        tmp_path,
        {"code": SOUND, "outcome": "right", "group": "a"},
        {"code": UNKNOWN_FIELD, "id": "mislabelled", "group": "a"},
        {"code": UNKNOWN_FIELD, "label": "faulty", "fault": "shape", "outcome": "wrong", "group": "b"},
        {"code": UNKNOWN_ARGUMENT, "label": "faulty", "fault": "call", "outcome": "raises", "group": "b"},
        {"code": SOUND, "label": "faulty", "fault": "logic", "outcome": "wrong"},
    )
    result = evaluate("programs", "--format", "json")
    assert json.loads(capsys.readouterr().out) == result and (result["version"], result["kind"]) == (1, "programs")
    assert result["counts"] == {"programs": 5, "tasks": 3, "faulty": 3, "never_run": 1, "grader_errors": 0}
    assert cells(result["overall"]["blocked"]) == [2, 1, 1, 1]

    def blocked(part):
        return {name: cells(gates["blocked"]) for name, gates in result[part].items()}

    assert blocked("by_fault") == {
        **{"contract": [2, 1, 0, 1], "silent": [1, 1, 0, 1]},
        **{"call": [1, 1, 0, 1], "shape": [1, 1, 0, 1], "logic": [0, 1, 1, 1]},
    }
    assert blocked("by_rule") == {"undeclared-output-field": [1, 1, 2, 1], "unknown-argument": [1, 0, 2, 2]}
    assert blocked("by_category")["shape"] == blocked("ablation")["call"] == [1, 1, 2, 1]
    assert blocked("by_category")["call"] == blocked("ablation")["shape"] == [1, 0, 2, 2]
    assert (cells(result["thresholds"][0]), cells(result["thresholds"][-1])) == ([0, 0, 3, 2], [2, 1, 1, 1])


def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path, capsys):
    cases = [json.loads(line) for line in (FIXTURES / "ferries" / "cases.jsonl").read_text().splitlines()]
    cases = [{**case, "registry": str(FIXTURES / "ferries" / case["registry"])} for case in cases]
    write_suite(tmp_path, *cases, {"id": "<script>\x1b[2J\ud800", "code": UNKNOWN_FIELD})
    assert main(["eval", "programs", str(tmp_path / "cases.jsonl"), "--out", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text()
    plots = [b64decode(data) for data in re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)]
    assert len(plots) == page.count("src=") == 4 and all(b"<svg" in plot for plot in plots)
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "<script>\\x1b[2J" in capsys.readouterr().out


def test_a_grader_that_fails_is_counted_and_sets_the_status(tmp_path, evaluate):
    write_suite(tmp_path, {"code": OPEN})
    with serving(fails(400)) as server:
        result = evaluate("programs", "--model", "m", "--base-url", server.url, status=3)
    assert result["counts"]["grader_errors"] == 1 and result["programs"][0]["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"label": "good"}, "cases.jsonl:2: `label` must be `correct` or `faulty`"),
        ({"outcome": "raises"}, "cases.jsonl:2: `outcome` must be `right`"),
        ({"fault": "call"}, "cases.jsonl:2: a correct program has no `fault`"),
        ({"label": "faulty", "fault": ["call"]}, "cases.jsonl:2: `fault` must be `call`, "),
        ({"registry": None}, "cases.jsonl:2: the record has no `registry`"),
        ({"registry": "absent.json"}, "absent.json: cannot be read"),
    ],
)
def test_a_bad_record_stops_the_evaluation(tmp_path, evaluate, capsys, record, message):
    write_suite(tmp_path, {"code": SOUND}, {"code": SOUND, **record})
    evaluate("programs", status=2)
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_missing_extra_is_named(evaluate, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "numpy", None)
    for module in ("labelled", "agreement"):
        monkeypatch.delitem(sys.modules, f"contractcheck.evaluation.{module}", raising=False)
    evaluate("programs", status=2)
    assert 'pip install ".[eval]"' in capsys.readouterr().err


def test_gold_calls_in_the_layout_of_api_bank(tmp_path, evaluate, capsys):
    evaluate("api-bank", status=2)
    assert "not a copy of API-Bank" in capsys.readouterr().err
    (tmp_path / "apis").mkdir()
    (tmp_path / "apis" / "kettle.py").write_text(
        "raise SystemExit\n"
        "class Boil(API):\n"
        "    description = 'Boil water.'\n"
        "    input_parameters = {'cups': {'type': 'int', 'description': ''},\n"
        "                        'tune': {'type': 'str', 'description': ''}}\n"
        "    def call(self, cups, tune=None): ...\n"
    )
    given = [{"cups": "2"}, {"cups": "3", "tune": "4"}, {"tune": "4"}]
    turns = [{"role": "User", "text": "Boil 2 cups, then 3 with tune 4."}]
    turns += [{"role": "API", "api_name": "Boil", "param_dict": each, "result": {"output": "ok"}} for each in given]
    (dialogues := tmp_path / "lv1-lv2-samples" / "level-1").mkdir(parents=True)
    (dialogues / "tea.jsonl").write_text("\n".join(map(json.dumps, turns)))
    found = {each["id"]: [f["rule"] for f in each["findings"]] for each in evaluate("api-bank")["programs"]}
    assert found == {"level-1/tea#1": [], "level-1/tea#2": [], "level-1/tea#3": ["missing-argument"]}

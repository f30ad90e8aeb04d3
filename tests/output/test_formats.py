import io
import json
import pickle
from dataclasses import asdict, replace
from xml.etree import ElementTree

import pytest

from contractcheck import Report
from contractcheck.discovery import modules_by_name
from contractcheck.output.formats import github, html, junit
from tests.support import check
from tests.support.formats import DEMO, FAULTY, OPEN, SOUND, TASK, WARNED, checked, detailed

FORMATS = modules_by_name("contractcheck.output.formats")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_to_dict_is_a_copy_with_every_field():
    report = check(DEMO)
    data = report.to_dict()
    assert (data["findings"], data["items"]) == (asdict(report)["findings"], asdict(report)["items"])
    data["findings"][0]["notes"].clear()
    data["findings"][0]["trace"][0].clear()
    assert report == check(DEMO)


@pytest.mark.parametrize("format", ["json", "jsonl", "sarif", "github"])
def test_a_report_is_written_before_the_next_is_asked_for(format):
    out, report = io.StringIO(), check(FAULTY)

    def reports():
        yield report
        assert "totals" in out.getvalue()
        yield report

    FORMATS[format].write(reports(), out)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_json_holds_the_reports(count):
    reports = [replace(check(FAULTY), id=number) for number in range(count)]
    FORMATS["json"].write(reports, out := io.StringIO())
    assert json.loads(out.getvalue()) == {"reports": [report.to_dict() for report in reports]}


def test_details_are_worked_out_only_when_needed_and_can_come_from_a_worker():
    bare, full = (detailed(FAULTY, needs=needs) for needs in ((), html.NEEDS))
    assert (bare.graph, bare.fixes) == (None, ())
    assert full.graph.cards and full.fixes
    assert pickle.loads(pickle.dumps(full)) == full
    assert full.to_dict() == check(FAULTY).to_dict()


def test_an_annotation_marks_the_columns_and_escapes_what_github_would_read():
    first, summary = checked("github", {"a,b:100%.py": 'print(get_order("A-1")["5%0A"])'}).splitlines()
    assert first.startswith(
        "::error title=contractcheck (undeclared-output-field),file=a%2Cb%3A100%25.py,"
        "line=1,endLine=1,col=24,endColumn=30::a,b:100%25.py:1:24: `get_order()` declares no field `5%250A`%0Anote: "
    )
    assert summary == "1 program: 1 fail"


def test_annotations_of_warnings_long_calls_and_records():
    files = {"w.py": WARNED, "long.py": "get_order(\n)", "b.jsonl": [{"code": SOUND}, {"code": FAULTY}, "{"]}
    assert [line.split("::")[1] for line in checked("github", files, "--task", TASK).splitlines()[:-1]] == [
        "warning title=contractcheck (ungrounded-identifier),file=w.py,line=1,endLine=1,col=17,endColumn=22",
        "error title=contractcheck (missing-argument),file=long.py,line=1,endLine=2",
        "error title=contractcheck (undeclared-output-field),file=b.jsonl,line=2",
        "error title=contractcheck (unreadable-input),file=b.jsonl,line=3",
    ]


def test_no_text_starts_a_workflow_command_of_its_own():
    text = "x\n::notice::planted\r::notice::planted\u2028::notice::planted"
    github.write(
        [replace(check(FAULTY), id=text), Report(text, error=text), Report(text, grader_error=text)],
        out := io.StringIO(),
    )
    assert [line.split()[0] for line in out.getvalue().splitlines()] == ["::error"] * 3 + ["3"]


@pytest.mark.parametrize(
    ("level", "outcomes"),
    [
        ("error", [None, "skipped", "skipped", "failure", "error"]),
        ("warning", [None, "skipped", "failure", "failure", "error"]),
        ("undecided", [None, "failure", "failure", "failure", "error"]),
    ],
)
def test_junit_agrees_with_the_gate(level, outcomes):
    batch = [*({"code": code, "task": TASK} for code in (SOUND, OPEN, WARNED, FAULTY)), "{"]
    [suite] = ElementTree.fromstring(checked("junit", {"b.jsonl": batch}, "--fail-on", level))
    assert [case[0].tag if len(case) else None for case in suite] == outcomes
    assert [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")] == [
        5,
        *map(outcomes.count, ("failure", "error", "skipped")),
    ]
    assert (suite[3].get("file"), suite[3].get("line")) == ("b.jsonl", "4")
    assert suite[3][0].get("type") == "undeclared-output-field"
    assert 'help: read `get_order("A-1")["total"]`' in suite[3][0].text


def test_junit_stays_well_formed_whatever_the_text():
    text = "\x00\x1b\ud800\uffff ]]> <b a='\"'> &amp; é🛒"
    report = replace(check(FAULTY), id=text, code=f"{FAULTY.strip()}  # {text}")
    junit.write([report, Report(1, grader_error=text)], out := io.StringIO())
    [[failed, erred]] = ElementTree.fromstring(out.getvalue().encode("ascii"))
    shown = "\\x00\\x1b\\ud800\\uffff ]]> <b a='\"'> &amp; é🛒"
    assert failed.get("name") == shown
    assert shown in failed.find("failure").text
    assert shown in erred.find("error").get("message")

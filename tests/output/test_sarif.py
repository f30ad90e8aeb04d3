import io
import json
import re
from pathlib import Path
from urllib.parse import unquote, urljoin

import jsonschema
import pytest

from contractcheck import Report, __version__
from contractcheck.output.formats import sarif
from tests.support import FIXTURES, SHARED, check
from tests.support.formats import DEMO, FAULTY, OPEN, SOUND, TASK, WARNED, checked

SCHEMA = SHARED / "schemas" / "sarif-schema-2.1.0.json"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_of(files, *flags):
    return json.loads(checked("sarif", files, *flags))["runs"][0]


def place_of(result):
    return result["locations"][0]["physicalLocation"]


def offsets(text, region):
    """In bytes of UTF-16, as an editor counts."""
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    return [
        len("".join(lines[: region[f"{end}Line"] - 1]).encode("utf-16-le")) + 2 * (region[f"{end}Column"] - 1)
        for end in ("start", "end")
    ]


def text_in(text, region):
    return text.encode("utf-16-le")[slice(*offsets(text, region))].decode("utf-16-le")


def applied(text, fix):
    data = text.encode("utf-16-le")
    for each in reversed(fix["artifactChanges"][0]["replacements"]):
        start, end = offsets(text, each["deletedRegion"])
        data = data[:start] + each["insertedContent"]["text"].encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


@pytest.mark.skipif(not SCHEMA.is_file(), reason="SARIF's schema is not in ../shared")
def test_every_kind_of_result_is_valid():
    validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()), format_checker=jsonschema.FormatChecker())
    batch = [{"code": FAULTY}, "{", {"id": [1], "code": ["x = 1", FAULTY]}, {"code": OPEN}]
    files = {"a b.py": DEMO, "fix.py": FAULTY, "warn.py": WARNED, "empty.py": "", "bad.py": "(", "b.jsonl": batch}
    full = json.loads(checked("sarif", files, "--task", TASK, "--fail-on", "undecided"))
    assert {"codeFlows", "fixes"} <= {key for result in full["runs"][0]["results"] for key in result}
    sarif.write([check(FAULTY), Report("x", grader_error="no reply")], unplaced := io.StringIO())
    for log in (full, json.loads(unplaced.getvalue()), json.loads(checked("sarif", {"ok.py": SOUND}))):
        validator.validate(log)


def test_a_trace_is_a_code_flow_and_its_rule_is_described():
    run = run_of({"trip.py": DEMO})
    [result], driver = run["results"], run["tool"]["driver"]
    steps = [each["location"] for each in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [(text_in(DEMO, s["physicalLocation"]["region"])[:11], s["message"]["text"]) for s in steps] == [
        ("list_orders", "produced here"),
        ('found["orde', "each element becomes `order`"),
        ('"amount"', "always gives the default"),
        ('order.get("', "passed as `amount`"),
    ]
    rule = driver["rules"][result["ruleIndex"]]
    assert (rule["id"], result["level"], driver["version"]) == (result["ruleId"], "error", __version__)
    assert "Why it matters" in rule["help"]["markdown"]
    assert run["invocations"][0]["executionSuccessful"]


def test_an_item_of_the_users_rubric_is_described_by_its_text():
    rules = run_of({"a.py": "print(1)"}, "--rubric", str(FIXTURES / "demo" / "rubric.yaml"))["tool"]["driver"]["rules"]
    assert {rule["id"]: rule["shortDescription"]["text"] for rule in rules}["cancels-each"].startswith("Each open")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("code", "fixed"),
    [
        ('print("🛒🛒", get_order("A-1")["totals"])\n', 'print("🛒🛒", get_order("A-1")["total"])\n'),
        ('x = 1\nprint(get_order("A-1").total)', 'x = 1\nprint(get_order("A-1")["total"])'),
        ('daily_sales("2030-01-31")["a"]\n', 'import json\njson.loads(daily_sales("2030-01-31"))["a"]\n'),
        (f"Here it is:\n\n```python\n{FAULTY}```\n", f"Here it is:\n\n```python\n{SOUND}```\n"),
    ],
)
def test_a_fix_applies_to_the_file_as_it_is_stored(code, fixed, line_end):
    code, fixed = code.replace("\n", line_end), fixed.replace("\n", line_end)
    [result] = run_of({"a.py": f"\ufeff{code}"})["results"]
    assert applied(code, result["fixes"][0]) == fixed


def test_each_result_has_only_its_own_fix():
    results = run_of({"a.py": FAULTY * 2 + 'print(get_order("A-1")["zzz"])'})["results"]
    assert [[applied(FAULTY * 2, fix) for fix in result.get("fixes", [])] for result in results] == [
        [SOUND + FAULTY],
        [FAULTY + SOUND],
        [],
    ]
    assert results[0]["fixes"][0]["properties"] == {"safe": False}


def test_uris_resolve_to_the_files(tmp_path, monkeypatch):
    (tmp_path / "repo" / "sub").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo" / "sub")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / "repo"))
    names = ["./a #1%é.py", str(Path.cwd() / "b.py"), "../../outside.py"]
    run = run_of(dict.fromkeys(names, FAULTY))
    uris = [place_of(result)["artifactLocation"]["uri"] for result in run["results"]]
    assert uris[:2] == ["sub/a%20%231%25%C3%A9.py", "sub/b.py"]
    whole = [unquote(urljoin(run["originalUriBaseIds"]["%SRCROOT%"]["uri"], uri)) for uri in uris]
    assert whole == [f"file://{Path(name).resolve()}" for name in names]


def test_records_are_located_at_their_line_and_nothing_fails_unseen():
    batch = [{"code": SOUND}, "", {"id": "r", "code": f"\n\n\n\n{FAULTY}"}, "{", {"code": OPEN}]
    run = run_of({"b.jsonl": batch}, "--fail-on", "undecided")
    assert [(result["ruleId"], place_of(result)["region"]) for result in run["results"]] == [
        ("undeclared-output-field", {"startLine": 3}),
        ("unreadable-input", {"startLine": 4}),
        ("undecided-item", {"startLine": 5}),
    ]
    assert run["results"][0]["message"]["text"].startswith("record r, line 5: ")
    assert "fixes" not in run["results"][0]
    assert not run["invocations"][0]["executionSuccessful"]


def test_a_grader_error_is_a_result():
    sarif.write([Report("a.py", grader_error="the reply was cut off")], out := io.StringIO())
    [result] = json.loads(out.getvalue())["runs"][0]["results"]
    assert result["ruleId"] == "grader-error"
    assert "the reply was cut off" in result["message"]["text"]


def test_fingerprints_are_distinct_and_survive_moves():
    def prints(padding):
        batch = [*[""] * padding, {"id": 1, "code": FAULTY}, {"id": 2, "code": FAULTY}, {"code": FAULTY}]
        files = {"a.py": "\n" * padding + FAULTY * 2, "b.py": FAULTY, "c.jsonl": batch}
        return [result["partialFingerprints"]["contractcheck/v1"] for result in run_of(files)["results"]]

    assert len(set(prints(0))) == 6
    assert prints(0) == prints(3)


def test_the_programs_text_makes_no_link_and_no_placeholder():
    [result] = run_of({"a.py": 'print(get_order("A-1")["[see](1) {0}"])'})["results"]
    assert r"\[see\](1) {{0}}" in result["message"]["text"]

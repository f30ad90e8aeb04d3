import json

import pytest

from tests.support.cli import FAULTY, OPEN, SOUND, batch_of, lay_out, reports_of, run_fixture  # noqa: F401
from tests.support.scripted_server import judges, serving

OTHER = "get_order()\n"
JSONL, UPDATE = ("--format", "jsonl"), "--update-baseline"


@pytest.fixture
def stored(run, tmp_path):
    """A project whose baseline accepts a finding in each of two files. Gives the files that it names now."""
    lay_out(tmp_path, {"contractcheck.toml": 'baseline = "known.json"', "src/a.py": FAULTY, "src/b.py": OTHER})
    done = run("check", "src", UPDATE)
    assert (done.status, "now accepts 2 findings" in done.err) == (0, True)
    return lambda: [row["path"] for row in json.loads((tmp_path / "known.json").read_text())["findings"]]


def test_it_survives_moved_lines_and_another_working_folder(run, tmp_path, stored, monkeypatch):
    (tmp_path / "src/a.py").write_text(f"# New.\n\nif True:\n    {FAULTY}")
    monkeypatch.chdir("src")
    done = run("check", "a.py", *JSONL, "--fail-on", "undecided")
    (report,) = reports_of(done)
    assert (done.status, report["findings"], report["score"]) == (0, [], 1)
    assert ["line 4: accepted in the baseline"] in [item["reasons"] for item in report["items"]]
    assert done.err == "contractcheck: the baseline accepted 1 finding\n"


@pytest.mark.parametrize(
    ("name", "code", "line"),
    [("a.py", FAULTY * 2, 2), ("a.py", FAULTY.replace("price", "cost"), 1), ("a.py", OTHER, 1), ("c.py", FAULTY, 1)],
    ids=["one more", "changed", "another file's", "copied"],
)
def test_a_new_finding_fails_the_check(run, tmp_path, stored, name, code, line):
    (tmp_path / "src" / name).write_text(code)
    done = run("check", "src", *JSONL)
    assert (done.status, [each["line"] for report in reports_of(done) for each in report["findings"]]) == (1, [line])


def test_an_update_drops_only_what_is_known_to_be_gone(run, tmp_path, stored):
    run("check", "src/a.py", UPDATE)
    assert "no longer" not in run("check", "src", "--select", "routing").err
    run("check", "src", "--select", "routing", UPDATE)
    for unreadable, status in ((b"(", 1), (b"\xff", 2)):
        (tmp_path / "src/a.py").write_bytes(unreadable)
        assert run("check", "src", UPDATE).status == status
        assert stored() == ["src/a.py", "src/b.py"]
    (tmp_path / "src/a.py").write_text(SOUND)
    assert "1 finding no longer found" in run("check", "src").err
    (tmp_path / "src/b.py").unlink()
    run("check", "src", UPDATE)
    assert stored() == []


def test_records_are_known_by_their_id_or_else_by_their_code(run, tmp_path):
    (tmp_path / "b.jsonl").write_text(batch_of({"id": 1, "code": FAULTY}, FAULTY))
    run("check", "b.jsonl", "--baseline", "known.json", UPDATE)
    moved = f"\n{FAULTY}"
    (tmp_path / "b.jsonl").write_text(batch_of(FAULTY, moved, {"id": 1, "code": moved}, {"id": 2, "code": FAULTY}))
    done = run("check", "b.jsonl", "--baseline", "known.json", *JSONL)
    assert [report["verdict"] for report in reports_of(done)] == ["pass", "fail", "pass", "fail"]


def test_an_accepted_error_does_not_hide_what_is_open_in_its_item_from_the_grader(run, tmp_path, stored):
    (tmp_path / "src/a.py").write_text(FAULTY + OPEN)
    assert reports_of(run("check", "src/a.py", *JSONL))[0]["verdict"] == "undecided"
    with serving(judges({"undeclared-output-field": "fail"}, line=2)) as server:
        (report,) = reports_of(run("check", "src/a.py", *JSONL, "--model", "m", "--base-url", server.url))
    assert [(each["line"], each["decided_by"]) for each in report["findings"]] == [(2, "model")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"version": 2}', "`version` is 2, and this release reads only 1"),
        ('{"version": 1, "fingerprint_version": 2}', "`fingerprint_version` is 2"),
        ('{"version": 1, "fingerprint_version": 1, "findings": [{"path": 1}]}', "/findings/0: expected"),
        ('{"tools": []}', "not a baseline"),
        ("<<<<<<< HEAD", "not valid JSON"),
    ],
)
def test_a_file_that_is_not_understood_is_neither_used_nor_overwritten(run, tmp_path, text, expected):
    (tmp_path / "known.json").write_text(text)
    done = run("check", "--baseline", "known.json", UPDATE, stdin=FAULTY)
    assert (done.status, expected in done.err, (tmp_path / "known.json").read_text()) == (2, True, text)


def test_a_baseline_must_be_named_and_must_exist(run):
    assert "--update-baseline makes one" in run("check", "--baseline", "gone.json").err
    assert "needs --baseline" in run("check", UPDATE).err


def test_an_undecided_place_is_accepted_but_a_new_one_or_an_error_there_is_not(run, tmp_path):
    program, strict = tmp_path / "a.py", ("check", "a.py", "--baseline", "known.json", "--fail-on", "undecided")
    program.write_text('notes = store_notes("hours")\nprint(notes["opens"])\n')
    run(*strict, UPDATE)
    assert run(*strict).status == 0
    program.write_text('notes = store_notes("hours")\nprint(notes["opens"])\nprint(notes["closes"])\n')
    assert run(*strict).status == 1
    program.write_text('notes = get_order("A-1")\nprint(notes["opens"])\n')
    assert reports_of(run(*strict, *JSONL))[0]["verdict"] == "fail"

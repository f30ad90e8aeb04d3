import json
import os
import subprocess
import sys

import pytest

from tests.support import FIXTURES, STORE
from tests.support.cli import FAULTY, OPEN, SOUND, TASK, WARNED, batch_of, run_fixture  # noqa: F401
from tests.support.models import drafts_rubric
from tests.support.scripted_server import judges, says, serving, writes


@pytest.mark.parametrize(
    ("code", "statuses"),
    [(SOUND, (0, 0, 0)), (OPEN, (0, 0, 1)), (WARNED, (0, 1, 1)), (FAULTY, (1, 1, 1)), ("(", (1, 1, 1))],
)
def test_exit_status(run, code, statuses):
    levels = ("error", "warning", "undecided")
    assert tuple(run("check", "-", *TASK, "--fail-on", level, stdin=code).status for level in levels) == statuses


def test_a_diagnostic_reads_from_producer_to_consumer(run):
    code = (
        'found = list_orders("C-7")\nbest = min(found["orders"], key=lambda o: o["total"])\ncancel_order(best["id"])\n'
    )
    assert (
        run("check", stdin=code).out.split("\n\n")[0]
        == """\
error[undeclared-output-field]: `list_orders().orders[]` declares no field `id`
 --> <stdin>:3:19
  |
1 | found = list_orders("C-7")
  |         ------------------ (1) produced here
2 | best = min(found["orders"], key=lambda o: o["total"])
  |        ---------------------------------------------- (2) becomes `best`
3 | cancel_order(best["id"])
  |                   ^^^^ (3) read here
  |
  = note: its fields are `order_id`, `customer_id`, `status`, `total`, `placed_on`, `items` and `gift_note`
  = help: read `best["order_id"]`, which matches the parameter's name"""
    )


def test_underlines_allow_for_tabs_and_wide_characters_and_escapes_stay_text(run):
    out = run("check", stdin='if 1:\n\tprint("日本\x1b[2J", missing)\n').out
    assert "\x1b" not in out
    assert '2 |     print("日本\\x1b[2J", missing)\n  |' + " " * 26 + "^^^^^^^\n" in out


def test_colour_only_on_a_terminal(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" not in run("check", stdin=FAULTY).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[1;31merror" in run("check", stdin=FAULTY).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in run("check", stdin=FAULTY).out


def test_folders_and_json(run, tmp_path):
    for name, code in {"a.py": SOUND, "sub/b.py": FAULTY, ".hidden/c.py": FAULTY, "notes.txt": FAULTY}.items():
        (tmp_path / "p" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "p" / name).write_text(code)
    sound, faulty = json.loads(run("check", "p", "--format", "json").out)["reports"]
    assert (sound["id"], sound["verdict"], sound["score"], faulty["verdict"]) == ("p/a.py", "pass", 1, "fail")
    (finding,) = faulty["findings"]
    assert (finding["category"], finding["severity"], finding["line"], finding["column"]) == ("shape", "error", 1, 24)
    assert finding["trace"][0].items() >= {"line": 1, "column": 7, "note": "produced here"}.items()
    assert {(item["verdict"], item["decided_by"]) for item in faulty["items"]} == {
        ("pass", "static"),
        ("fail", "static"),
    }


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf#\n" + FAULTY.encode(),
        f"#\n{FAULTY}".replace("\n", "\r\n").encode("utf-16"),
        f"# coding: latin-1\n{FAULTY}# \xe9".encode("latin-1"),
    ],
    ids=["BOM", "UTF-16 with CRLF", "coding line"],
)
def test_programs_as_editors_save_them(run, tmp_path, data):
    (tmp_path / "p.py").write_bytes(data)
    assert "p.py:2:24" in run("check", "p.py").out


def test_a_batch_keeps_its_order_and_goes_on_after_a_bad_record(run, tmp_path):
    (tmp_path / "batch").mkdir()
    (tmp_path / "batch" / "own.pyi").write_text("def ping() -> int: ...")
    (tmp_path / "batch" / "own.md").write_text("- It pings.")
    records = [
        {"id": 7, "code": FAULTY, "other": "ignored"},
        {"id": "own", "code": "print(ping())", "registry": "own.pyi", "rubric": "own.md"},
        {"id": "steps", "code": ["print(1)", 'cancel_order("A-5")'], "observations": ["A-5"], "task": "Cancel it."},
        {"id": "host", "code": "await get_order('A-1')", "host": {"async_tools": False}},
        {"id": "no code"},
        {"id": "bad host", "code": "", "host": {"answr": "print"}},
        {"id": "no registry", "code": "", "registry": "gone.json"},
    ]
    (tmp_path / "batch" / "b.jsonl").write_text("{oops\n\n" + "\n".join(map(json.dumps, records)))
    done = run("check", "batch/b.jsonl", "--format", "jsonl")
    reports = [json.loads(line) for line in done.out.splitlines()]
    assert [report["id"] for report in reports] == ["batch/b.jsonl:1", *(record["id"] for record in records)]
    assert [report["verdict"] for report in reports] == ["error", "fail", "undecided", "pass", "fail", *["error"] * 3]
    assert done.status == 2
    assert "b.jsonl:8: host: unknown key `answr`; did you mean `answer`?" in done.err


def test_an_internal_error_fails_closed(run, monkeypatch):
    monkeypatch.setattr("contractcheck.assessor.run_rules", lambda *_, **__: 1 / 0)
    done = run("check", stdin=SOUND)
    assert (done.status, "internal error: ZeroDivisionError" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "registry", "expected"),
    [
        (["check", "-"], None, "no registry"),
        (["check", "-"], "gone.json", "gone.json: cannot be read"),
        (["check", "gone.py"], STORE, "gone.py: no such file"),
        (["check", "."], STORE, "holds no .py file"),
        (["check", "empty.jsonl"], STORE, "no program to check"),
        (["check", "-", "--host", "smolagent"], STORE, "no host is named `smolagent`"),
        (["check", "-", "--host", '{"async_tools": 1}'], STORE, "`async_tools` is 1"),
        (["check", "-", "--task-file", "gone.txt"], STORE, "gone.txt: cannot be read"),
        (["check", "-", "--rubric", "empty.jsonl"], STORE, "the rubric has no items"),
        (["check", "-", "--model", "m", "--base-url", "localhost"], STORE, "no http:// or https:// address"),
        (["check", "-", "--unsafe-fixes"], STORE, "needs --fix or --diff"),
        (["check", "empty.jsonl", "--fix"], STORE, "not a .jsonl batch"),
        (["rubric", "-o", "r.txt"], STORE, "must be .yaml or .json"),
        (["rubric", "-o", "gone/r.yaml"], STORE, "cannot be written"),
        (["rubric", "--model", "m"], STORE, "needs a task"),
        (["refine", "--model", "m"], STORE, "needs a model and a task"),
        (["graph", "-"], STORE, "<stdin>: line 1"),
        (["explain", "unknown-tools"], None, "did you mean `unknown-tool`?"),
    ],
)
def test_unusable_input_is_status_2_with_the_cause(run, tmp_path, arguments, registry, expected):
    (tmp_path / "empty.jsonl").touch()
    done = run(*arguments, stdin="(", registry=registry)
    assert (done.status, done.out) == (2, "")
    assert expected in done.err


def test_a_markdown_rubric(run, tmp_path):
    text = "# Title\nProse.\n\n- One\n  wraps.\n  - Nested.\n* [ ] Two\n"
    text += "\n---\n```\n- code\n```\n<!-- - off -->\n1. Three\n"
    (tmp_path / "r.md").write_text(text)
    items = json.loads(run("check", "--rubric", "r.md", "--format", "jsonl", stdin=SOUND).out)["items"]
    assert [item["text"] for item in items if item["verdict"] == "undecided"] == [
        "One wraps. - Nested.",
        "Two",
        "Three",
    ]


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([judges({"undeclared-output-field": "pass"})], 0),
        ([judges({"undeclared-output-field": "fail"})], 1),
        ([says("?")] * 2, 3),
    ],
)
def test_check_with_a_model(run, replies, status):
    with serving(*replies) as server:
        done = run("check", "--model", "m", "--base-url", server.url, "--format", "jsonl", stdin=OPEN)
    assert done.status == status
    assert ("grader_error" in json.loads(done.out)) == (status == 3)


@pytest.mark.parametrize(
    ("reply", "status", "out"), [(writes(SOUND), 0, SOUND), (writes(FAULTY), 1, FAULTY), ((400, "{}"), 3, FAULTY)]
)
def test_refine_prints_the_best_program(run, reply, status, out):
    run("rubric", "-o", "r.yaml")
    with serving(reply, reply) as server:
        arguments = (
            "refine",
            "-",
            *TASK,
            "--rubric",
            "r.yaml",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--max-rounds",
            "1",
        )
        done, as_json = run(*arguments, stdin=FAULTY), run(*arguments, "--format", "json", stdin=FAULTY)
    assert (done.status, done.out) == (status, out)
    assert json.loads(as_json.out)["rounds"][0]["report"]["verdict"] == "fail"


@pytest.mark.parametrize("name", ["r.yaml", "r.json"])
def test_a_written_rubric_is_saved_and_then_gates_without_a_model(run, tmp_path, name):
    with serving(drafts_rubric({"answer": {"from": "get_order.total"}}), says("?"), says("?")) as server:
        arguments = ("rubric", *TASK, "--model", "m", "--base-url", server.url, "-o", name)
        assert run(*arguments).status == 0
        saved = (tmp_path / name).read_text()
        assert (run(*arguments).status, (tmp_path / name).read_text()) == (3, saved)
    assert [
        run("check", "--rubric", name, stdin=code).status for code in (SOUND, SOUND.replace("total", "status"))
    ] == [0, 1]


def test_a_cache_makes_a_run_repeatable_offline(run):
    with serving(judges({"undeclared-output-field": "fail"})) as server:
        arguments = ("check", "--model", "m", "--base-url", server.url, "--cache", "replies")
        first = run(*arguments, stdin=OPEN)
    again = run(*arguments, "--offline", stdin=OPEN)
    assert (again.status, again.out) == (1, first.out)
    assert run(*arguments, "--offline", stdin=f"\n{OPEN}").status == 3


def test_fix_and_diff(run, tmp_path):
    path, before = tmp_path / "p.py", b'\xef\xbb\xbfprint(get_order("A-1").total, get_order("A-1")["totl"])\r\n'
    path.write_bytes(before)
    shown = run("check", "p.py", "--diff")
    assert (shown.status, path.read_bytes()) == (1, before)
    assert '+\ufeffprint(get_order("A-1")["total"], get_order("A-1")["totl"])\r\n' in shown.out
    safe = run("check", "p.py", "--fix")
    assert (safe.status, "--unsafe-fixes" in safe.err) == (1, True)
    assert run("check", "p.py", "--fix", "--unsafe-fixes").status == 0
    assert path.read_bytes() == before.replace(b".total", b'["total"]').replace(b"totl", b"total")
    assert run("check", "--fix", stdin='print(get_order("A-1").total)\n').out == SOUND


def test_explain(run):
    assert "Why it matters" in run("explain", "missing-await", registry=None).out
    assert "missing-await" in run("explain", registry=None).out


def test_graph_formats(run):
    demo = (str(FIXTURES / "demo" / "sound.py"), "--task-file", str(FIXTURES / "demo" / "task.txt"))
    text = run("graph", *demo).out
    assert 'email <- "ada@example.com" from the task' in text
    assert "refund_order (line 6) writes\n  order_id <- list_orders().orders[].order_id" in text
    edge = {"source": "call2", "target": "call4", "output": "$.orders[].total", "parameter": "amount", "flow": "copied"}
    assert edge in json.loads(run("graph", *demo, "--format", "json").out)["edges"]
    assert 'call2 -> call4 [label="$.orders[].total -> amount"];' in run("graph", *demo, "--format", "dot").out
    assert 'call2 -->|"$.orders[].total to amount"| call4' in run("graph", *demo, "--format", "mermaid").out


def test_graph_labels_stay_text(run):
    code = """search_products(store_notes("x")['"];<b>|'])"""
    assert '$.\\"];<b>|' in run("graph", "--format", "dot", stdin=code).out
    assert "$.#34;];#60;b#62;#124;" in run("graph", "--format", "mermaid", stdin=code).out


def test_the_command_in_a_process_of_its_own_reports_the_same_and_leaves_out_what_it_does_not_need(run):
    arguments = ["check", str(FIXTURES / "demo" / "faulty.py"), "--isolated", "--format", "jsonl"]
    parts = ("grading.grader", "models.api_model", "project.notebook", "project.registry_cache", "repair")
    unwanted = {"jsonschema", "referencing", "importlib.metadata", *(f"contractcheck.{part}" for part in parts)}
    script = f"""
import copy, sys
from contractcheck.cli import main
main()
assert not {unwanted} & set(sys.modules), {unwanted} & set(sys.modules)
from contractcheck.registry.problems import Problem
made = Problem("left-out", "a", "b")
assert {{made}} == {{copy.copy(made)}} and "tool='a'" in repr(made)
"""
    own = subprocess.check_output([sys.executable, "-c", script, *arguments, "-r", STORE], text=True)
    assert "undeclared-output-field" in own and own == run(*arguments).out


def test_check_runs_nothing_imports_little_and_is_the_same_under_any_hash_seed(tmp_path):
    (tmp_path / "p.py").write_text("open('ran', 'w')\nimport this\n" + FAULTY)
    batch = FIXTURES / "sound_programs" / "programs.jsonl"
    unwanted = {"anthropic", "asyncio", "networkx", "pathspec", "tqdm", "yaml", "contractcheck.cli.commands.refine"}
    script = f"import sys; from contractcheck.cli import main; main(); print({unwanted} & set(sys.modules))"
    command = [sys.executable, "-c", script, "check", "p.py", batch, "-r", STORE, "--format", "jsonl"]
    outputs = {
        subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": seed}, text=True)
        for seed in "12"
    }
    assert len(outputs) == 1
    assert outputs.pop().endswith("\nset()\n")
    assert not (tmp_path / "ran").exists()


def test_statistics_replace_the_text_report_and_stay_out_of_other_formats(run, tmp_path):
    (tmp_path / "b.jsonl").write_text(batch_of(FAULTY * 2, FAULTY, WARNED, SOUND))
    table = """\
findings  programs  severity  rule
       3         2  error     undeclared-output-field
       1         1  warning   ungrounded-identifier
4 programs: 1 pass, 1 undecided, 2 fail
"""
    done = run("check", "b.jsonl", *TASK, "--statistics")
    assert (done.status, done.out) == (1, table)
    done = run("check", "b.jsonl", *TASK, "--statistics", "--format", "json")
    assert (len(json.loads(done.out)["reports"]), done.err) == (4, table)


@pytest.mark.parametrize("format", ["text", "json", "sarif", "junit", "html"])
def test_a_run_that_checked_nothing_writes_no_report_that_looks_clean(run, tmp_path, format):
    (tmp_path / "b.jsonl").write_text("\n")
    done = run("check", "b.jsonl", "--format", format)
    assert (done.status, done.out, "no program to check" in done.err) == (2, "", True)


def test_a_run_of_only_empty_programs_does_not_pass(run, tmp_path):
    (tmp_path / "empty.py").write_text("# Nothing.\n")
    for done in (run("check"), run("check", ".")):
        assert (done.status, "nothing was checked" in done.err) == (2, True)
    assert run("check", ".", "-", stdin=SOUND).status == 0


def test_a_progress_bar_shows_only_on_a_terminal_and_only_when_the_run_is_long(run, tmp_path, monkeypatch):
    (tmp_path / "b.jsonl").write_text(batch_of(SOUND, SOUND, SOUND))
    plain = run("check", "b.jsonl")

    def shown(is_terminal, delay):
        monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
        monkeypatch.setattr("contractcheck.cli.progress.SECONDS_BEFORE_BAR", delay)
        done = run("check", "b.jsonl")
        assert done.out == plain.out
        return done.err

    assert (shown(False, 0), shown(True, 3600)) == ("", "")
    assert "1/3" in shown(True, 0)

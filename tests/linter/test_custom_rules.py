"""Rules from other packages, found through their entry points."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from contractcheck import Checker, InputError
from contractcheck.linter.rules import load_rules
from contractcheck.rule import passed, rule
from tests.support import ROOT, registry
from tests.support.cli import SOUND, batch_of, lay_out, reports_of, run_fixture  # noqa: F401

RULE = "from contractcheck.rule import rule\n@rule({!r}, category='call')\ndef check(facts):\n    {}\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on the import path, for the test to install into."""
    (folder := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(folder)
    load_rules.cache_clear()
    yield folder
    load_rules.cache_clear()
    for name in [name for name in sys.modules if name.split(".")[0] in ("house_rules", "plug")]:
        del sys.modules[name]


def install(site, files, target="plug"):
    metadata = {"METADATA": "Name: plug\nVersion: 1\n", "entry_points.txt": f"[contractcheck.rules]\nplug = {target}\n"}
    lay_out(site, files | {f"plug-1.dist-info/{name}": text for name, text in metadata.items()})


def test_a_package_in_a_zip_file_offers_its_rules_too(site, monkeypatch):
    install(source := site / "source", {"plug.py": RULE.format("zipped", "yield from ()")})
    monkeypatch.syspath_prepend(shutil.make_archive(str(site / "plug"), "zip", source))
    assert "zipped" in [rule.id for rule in load_rules()]


def test_the_worked_example_is_a_rule_like_any_other_once_installed(run, site, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT / "examples" / "house_rules", check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    amounts = ("5000", "50", 'get_order("A-1")["total"]')
    (tmp_path / "b.jsonl").write_text(batch_of(*(f'print(refund_order("A-1", amount={each}))' for each in amounts)))

    def verdicts(*flags):
        return [report["verdict"] for report in reports_of(run("check", "b.jsonl", "--format", "jsonl", *flags))]

    assert verdicts("--select", "amount-over-limit") == ["fail", "pass", "undecided"]
    assert verdicts("--select", "call", "--ignore", "amount-over-limit") == ["pass"] * 3
    assert "a person approves" in run("explain", "amount-over-limit", registry=None).out


@pytest.mark.parametrize("target", ["plug", "plug.one:check", "plug.one:RULES"])
def test_an_entry_point_names_a_package_a_rule_or_a_list(site, target):
    install(site, {"plug/__init__.py": "", "plug/one.py": RULE.format("own", "return []") + "RULES = [check]"}, target)
    assert "own" in [each.id for each in load_rules()]


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("import gone", "plug", "the package `plug`, entry point `plug`: cannot be loaded: ModuleNotFoundError"),
        ("", "plug", "it holds no rule"),
        ("def check(facts): ...", "plug:check", "expected rules made with `@rule`, not function"),
        (RULE.format("syntax-error", "return []"), "plug", "the id `syntax-error` is taken"),
        (RULE.format("shape", "return []"), "plug", "the id `shape` is taken"),
        (RULE.format("own", "1 / 0"), "plug", "internal error in the rule `own`: ZeroDivisionError"),
    ],
)
def test_a_broken_package_fails_closed(run, site, text, target, expected):
    install(site, {"plug.py": text}, target)
    done = run("check", stdin=SOUND)
    assert (done.status, expected in done.err) == (2, True), done.err


def test_a_worker_that_dies_costs_one_record_and_what_a_rule_prints_stays_out_of_the_reports(run, site, tmp_path):
    body = "print('noise'); return __import__('os').kill(__import__('os').getpid(), 9) if facts.task else []"
    install(site, {"plug.py": RULE.format("own", body)})
    records = [{"id": number, "code": SOUND, "task": "Die." if number == 7 else None} for number in range(20)]
    (tmp_path / "b.jsonl").write_text(batch_of(*records))
    done = run("check", "b.jsonl", "--format", "jsonl", "--jobs", "2")
    expected = [(number, "error" if number == 7 else "pass") for number in range(20)]
    assert [(report["id"], report["verdict"]) for report in reports_of(done)] == expected
    assert (done.status, "b.jsonl:8: the worker that was checking it was ended by signal 9" in done.err) == (2, True)


def test_an_extra_rule_can_be_selected_and_cannot_take_an_id():
    def make(id):
        return rule(id, category="call")(lambda facts: [passed()])

    report = Checker(registry(), extra_rules=[make("own")], select=["own"]).check(SOUND)
    assert [item.id for item in report.items] == ["syntax-error", "own"]
    with pytest.raises(InputError, match="extra_rules: the id `unknown-tool` is taken"):
        Checker(registry(), extra_rules=[make("unknown-tool")])


def test_a_rule_runs_only_where_what_it_needs_is_there():
    @rule("about-writes", category="routing", needs="writes")
    def about_writes(facts):
        yield passed(facts.writes[0])

    checker = Checker(registry(), extra_rules=[about_writes])
    assert "about-writes" in [item.id for item in checker.check('cancel_order("A-1")').items]
    assert "about-writes" not in [item.id for item in checker.check('get_order("A-1")').items]

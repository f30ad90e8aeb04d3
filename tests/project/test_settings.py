import json
import shutil

import pytest

from tests.support import STORE
from tests.support.cli import FAULTY, FIELD_RULE, SOUND, batch_of, lay_out, run_fixture, verdicts_of  # noqa: F401

LENIENT = f'ignore = ["{FIELD_RULE}"]\n'
JSONL = ("--format", "jsonl")


def test_paths_start_at_the_file_and_every_command_reads_it(run, tmp_path, monkeypatch):
    settings = '[tool.contractcheck]\nversion = 1\nregistries = ["tools.json"]\nrubric = "r.md"\n'
    settings += 'host = {async-tools = false}\nfail-on = "undecided"\nignore = ["routing"]'
    lay_out(tmp_path, {"app/pyproject.toml": settings, "app/r.md": "- It is kind.", "app/deep/p.py": SOUND})
    shutil.copy(STORE, tmp_path / "app" / "tools.json")
    done = run("check", "app", registry=None)
    assert (done.status, "It is kind." in done.out) == (1, True)
    assert "get_order" in run("graph", "app/deep/p.py", registry=None).out
    monkeypatch.chdir("app/deep")
    assert "needless-await" in run("check", stdin='await get_order("A-1")', registry=None).out
    categories = {
        item["category"] for item in json.loads(run("rubric", "--format", "json", registry=None).out)["items"]
    }
    assert ("call" in categories, "routing" in categories) == (True, False)


def test_the_nearest_file_with_settings_is_the_only_one_that_counts(run, tmp_path):
    files = {
        "pyproject.toml": f"[tool.contractcheck]\n{LENIENT}",
        "other/pyproject.toml": "[tool.ruff]",
        "own/contractcheck.toml": "",
        "own/pyproject.toml": f"[tool.contractcheck]\n{LENIENT}",
        "hidden/.contractcheck.toml": LENIENT,
        "hidden/contractcheck.toml": "",
    }
    lay_out(tmp_path, files | {f"{folder}/p.py": FAULTY for folder in ("hidden", "other", "own")})

    def verdicts(*flags):
        return list(verdicts_of(run("check", ".", *JSONL, *flags)).values())

    assert verdicts() == ["pass", "pass", "fail"]
    assert verdicts("--config", "pyproject.toml") == ["pass"] * 3
    assert verdicts("--isolated") == ["fail"] * 3


def test_a_file_outside_any_project_takes_the_working_folder_s_settings(run, tmp_path, monkeypatch):
    lay_out(tmp_path, {"app/contractcheck.toml": LENIENT, "p.py": FAULTY})
    assert run("check", "p.py").status == 1
    monkeypatch.chdir("app")
    assert run("check", "../p.py").status == 0


@pytest.mark.parametrize(
    ("flags", "verdicts"),
    [
        ([], "fail undecided pass fail"),
        (["--select", "shape"], "fail undecided fail fail"),
        (["--extend-select", "shape"], "fail undecided fail fail"),
        (["--ignore", f"call,{FIELD_RULE}"], "pass pass pass pass"),
        (["--severity", "all=error"], "fail fail pass fail"),
    ],
)
def test_flags_override_overrides_which_override_the_top(run, tmp_path, flags, verdicts):
    settings = f"""
        [[overrides]]
        paths = ["b.py"]
        severity = {{shape = "warning"}}
        [[overrides]]
        paths = ["./old/"]
        ignore = ["shape"]
        [[overrides]]
        paths = ["old/**/*.py", "!c.py"]
        extend-select = ["{FIELD_RULE}"]
    """
    lay_out(
        tmp_path, {"contractcheck.toml": settings} | dict.fromkeys(("a.py", "b.py", "old/c.py", "old/d.py"), FAULTY)
    )
    assert list(verdicts_of(run("check", ".", *JSONL, *flags)).values()) == verdicts.split()


def test_an_override_gives_a_batch_its_registry_and_a_record_overrides_that(run, tmp_path):
    settings = '[[overrides]]\npaths = ["*.jsonl"]\nregistries = ["net=ping.pyi"]'
    records = batch_of("print(net.ping())", {"code": SOUND, "registry": str(STORE)}, SOUND)
    lay_out(tmp_path, {"contractcheck.toml": settings, "ping.pyi": "def ping() -> int: ...", "b.jsonl": records})
    assert list(verdicts_of(run("check", "b.jsonl", *JSONL, registry=None)).values()) == ["pass", "pass", "fail"]


def test_exclude_thins_folders_and_a_run_with_nothing_left_does_not_pass(run, tmp_path):
    files = {"contractcheck.toml": 'exclude = ["vendor", "*_old.py"]', "vendor/pyproject.toml": "broken ["}
    lay_out(tmp_path, files | dict.fromkeys(("a.py", "sub/b.py", "sub/b_old.py", "vendor/c.py"), SOUND))
    assert list(verdicts_of(run("check", ".", "a.py", *JSONL))) == ["a.py", "sub/b.py"]
    assert list(verdicts_of(run("check", "sub", "sub/b_old.py", *JSONL, "--exclude", "b.py"))) == ["sub/b_old.py"]
    done = run("check", ".", "--exclude", "*.py")
    assert (done.status, done.out, "every file is excluded" in done.err) == (2, "", True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("selcet = []", "contractcheck.toml: unknown key `selcet`; did you mean `select`?"),
        ('fail_on = "error"', "did you mean `fail-on`?"),
        ('registry = ["a.json"]', "did you mean `registries`?"),
        ('model = "m"', "unknown key `model`; the keys are version, registries,"),
        ('ignore = ["unknown-tools"]', "ignore: no rule is named `unknown-tools`; did you mean `unknown-tool`?"),
        ('severity = {shapes = "warning"}', "did you mean `shape`?"),
        ("severity = {shape = [1]}", "expected `error` or `warning`"),
        ('ignore = ["syntax-error"]', "is always an error"),
        ("select = []", "nothing would be checked"),
        ('select = "call"', "select: expected a list"),
        ("registries = [1]", "registries[0]: expected text, not 1"),
        ('allow-headers = "no"', "allow-headers: expected true or false"),
        ('fail-on = "warn"', "fail-on: expected `error`, `warning` or `undecided`"),
        ('host = {answr = "print"}', "contractcheck.toml: host: unknown key `answr`"),
        ('rubric = "gone.yaml"', "gone.yaml: cannot be read"),
        ('exclude = ["!"]', "exclude: not a usable pattern"),
        ("version = 2\nnovelty = 1", "version: expected 1, the only version that this release reads, not 2"),
        ("[[overrides]]\nignore = []", "overrides[0]: it needs `paths`"),
        ("[[overrides]]\npaths = []", "overrides[0].paths: [] should be non-empty"),
        ('[[overrides]]\npaths = ["a"]\nignore = ["x"]', "contractcheck.toml: overrides[0].ignore: no rule"),
        ('[[overrides]]\npath = ["a"]', "overrides[0]: unknown key `path`; did you mean `paths`?"),
        ("overrides = [1]", "overrides[0]: expected a table"),
        ("[tool.contractcheck]", "the keys go at the top of this file"),
        ("select = [", "contractcheck.toml: not valid TOML"),
    ],
)
def test_a_fault_in_the_settings_stops_the_run(run, tmp_path, text, expected):
    (tmp_path / "contractcheck.toml").write_text(text)
    done = run("check", stdin=SOUND)
    assert (done.status, done.out) == (2, "")
    assert expected in done.err


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("[tool.contractcheck]\nexclud = []", [], "pyproject.toml: tool.contractcheck: unknown key `exclud`"),
        ('[tool.contractcheck]\nhost = "x"', [], "pyproject.toml: tool.contractcheck.host: no host is named"),
        ("[tool.contract-check]", [], "did you mean `tool.contractcheck`?"),
        ("[tool]\ncontractcheck = 1", [], "tool.contractcheck: expected a table"),
        ("", ["--config", "pyproject.toml"], "it has no `[tool.contractcheck]` table"),
        ("", ["--config", "gone.toml"], "gone.toml: cannot be read"),
        ("", ["--select", "cal"], "--select: no rule is named `cal`; did you mean `call`?"),
        ("", ["--severity", "call"], "--severity: `call` is ''; expected `error` or `warning`"),
    ],
)
def test_a_fault_in_pyproject_or_a_flag(run, tmp_path, text, flags, expected):
    (tmp_path / "pyproject.toml").write_text(text)
    done = run("check", *flags, stdin=SOUND)
    assert (done.status, expected in done.err) == (2, True), done.err

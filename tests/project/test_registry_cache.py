import json
import os
import pickle
from pathlib import Path

import pytest

from benchmarks import large_api
from contractcheck import Checker, load_registry
from contractcheck.project import registry_cache
from contractcheck.project.registry_cache import load_through_cache
from contractcheck.project.setups import LEAST_BYTES_CACHED
from contractcheck.yaml_data import as_yaml
from tests.support import FIXTURES, STORE
from tests.support.cli import run_fixture  # noqa: F401

PROGRAMS = FIXTURES / "sound_programs" / "programs.jsonl"
EFFECT = {"version": 2, "tools": {"get_order": {"effect": "write", "returns": {"schema": {"type": "string"}}}}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "contractcheck"


@pytest.fixture
def reads(monkeypatch):
    """The arguments of each time that a registry is really read."""
    seen = []
    monkeypatch.setattr(registry_cache, "load_registry", lambda *given: seen.append(given) or load_registry(*given))
    return seen


@pytest.fixture
def tools(tmp_path):
    (path := tmp_path / "tools.json").write_bytes(STORE.read_bytes())
    return path


@pytest.mark.parametrize("written", [json.dumps, as_yaml])
def test_a_second_command_reads_nothing_and_says_the_same(run, reads, caplog, written):
    document = large_api.document(LEAST_BYTES_CACHED)
    document["paths"]["/elsewhere"] = {"$ref": "other.yaml"}
    Path("api").write_text(written(document))
    arguments = ("check", "-", "--task", large_api.TASK, "--format", "json")
    first, second = (run(*arguments, stdin=large_api.PROGRAM, registry="api") for _ in range(2))
    assert first == second and "no field `title`" in second.out and len(reads) == 1
    assert caplog.text.count("left out") == 2


def test_a_small_registry_makes_no_folder(run, folder):
    assert run("check", "-", stdin="print(get_order('A-1'))").status == 0 and not folder.exists()


def test_a_recalled_registry_gives_the_same_reports(reads):
    checkers = {}
    for record in map(json.loads, PROGRAMS.read_text().splitlines()[::12]):
        if (path := PROGRAMS.parent / record["registry"]).suffix == ".json" and isinstance(record["code"], str):
            if path not in checkers:
                checkers[path] = [Checker(load_through_cache([path])) for _ in range(2)]
            for code in record["code"], record["code"].replace('["', '["no_', 1):
                read, recalled = (each.check(code, record["task"]) for each in checkers[path])
                assert read == recalled
    assert len(reads) == len(checkers) > 0
    read, recalled = (each.registry for each in checkers.popitem()[1])
    assert read.text == recalled.text and len(pickle.loads(pickle.dumps(recalled))) == len(read)


def test_the_key_is_the_content_the_overlay_the_prefix_and_the_release(tools, reads, monkeypatch):
    def effect(argument=tools, name="get_order"):
        before = len(reads)
        read, recalled = (load_through_cache([argument]).get(name).effect for _ in range(2))
        assert read is recalled and len(reads) == before + 1
        return read

    assert effect() == effect(f"shop={tools}", "shop.get_order") == "read"
    times = tools.stat()
    tools.write_text(tools.read_text().replace("store_notes", "store_votes"))
    os.utime(tools, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert effect(name="store_votes")
    tools.with_suffix(".contracts.json").write_text(json.dumps(EFFECT))
    assert effect() == "write"
    monkeypatch.setattr(registry_cache, "__version__", "9")
    assert effect() == "write"


class Foreign:
    def __reduce__(self):
        return os.mkdir, ("ran",)


SPOILT = {
    "cut short": lambda path, data: data[:-9],
    "changed": lambda path, data: data.replace(b"get_order", b"get_other"),
    "foreign": lambda path, _: registry_cache._checksum(path, data := pickle.dumps(Foreign())) + data,
}


@pytest.mark.parametrize("how", SPOILT)
def test_a_spoilt_entry_is_replaced(tools, folder, reads, monkeypatch, tmp_path, how):
    monkeypatch.chdir(tmp_path)
    load_through_cache([tools])
    (entry,) = folder.iterdir()
    entry.write_bytes(SPOILT[how](entry, entry.read_bytes()))
    assert load_through_cache([tools]).get("get_order") and load_through_cache([tools]).get("get_order")
    assert len(reads) == 2 and not Path("ran").exists()


@pytest.mark.parametrize("why", ["turned off", "not private", "a link", "a file", "another's", "Python source"])
def test_where_the_cache_is_not_used(tools, folder, reads, monkeypatch, tmp_path, why):
    folder.parent.mkdir()
    match why:
        case "turned off":
            monkeypatch.setenv("CONTRACTCHECK_NO_CACHE", "1")
        case "not private":
            folder.mkdir()
            folder.chmod(0o755)
        case "a link":
            (tmp_path / "other").mkdir(0o700)
            folder.symlink_to(tmp_path / "other")
        case "a file":
            folder.touch(0o600)
        case "another's":
            monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        case "Python source":
            tools = FIXTURES / "ferries" / "ferries.pyi"
    assert len(load_through_cache([tools])) == len(load_through_cache([tools])) > 0
    assert len(reads) == 2 and not list(tmp_path.rglob("*.registry"))


def test_the_entry_that_was_used_longest_ago_is_deleted(tools, folder, reads, monkeypatch):
    for prefix in "ab":
        load_through_cache([f"{prefix}={tools}"])
    for entry in folder.iterdir():
        os.utime(entry, (0, 0))
    monkeypatch.setattr(registry_cache, "MOST_BYTES_KEPT", entry.stat().st_size * 5 // 2)
    for prefix in "aca":
        load_through_cache([f"{prefix}={tools}"])
    assert len(reads) == 3 and len(list(folder.iterdir())) == 2

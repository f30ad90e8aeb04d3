"""Registries past a limit are refused with the cause, and damaged ones never end in a traceback."""

import json
import subprocess
import sys

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.files import MAX_NESTING
from contractcheck.registry.limits import MAX_BYTES, MAX_TOOLS

ON_A_SMALL_THREAD = """
import json, sys, threading, contractcheck
def load(path):
    try:
        print(len(contractcheck.load_registry(path)), "loaded")
    except contractcheck.InputError as error:
        print(error)
sys.setrecursionlimit(1_000_000)
threading.stack_size(256 * 1024)
for path in sys.argv[1:]:
    thread = threading.Thread(target=load, args=[path])
    thread.start()
    thread.join()
"""


def nested(depth):
    return '{"name": "f", "inputSchema": {}, "outputSchema": ' + '{"items": ' * depth + "true" + "}" * (depth + 1)


def doubling(levels):
    steps = {f"d{at}": {"anyOf": [{"$ref": f"#/$defs/d{at + 1}"}] * 2} for at in range(levels)}
    return {"$ref": "#/$defs/d0", "$defs": {**steps, f"d{levels}": False}}


def test_past_the_limits_on_a_small_thread(tmp_path):
    laughs = "a0: &a0 [x]\n" + "".join(f"a{at}: &a{at} [*a{at - 1}, *a{at - 1}]\n" for at in range(1, 60))
    shared_item = {"get": {"parameters": [{"name": f"q{at}", "in": "query"} for at in range(300)]}}
    fanned = {"openapi": "3.0.0", "paths": {f"/{at}": {"$ref": "#/x-item"} for at in range(300)}, "x-item": shared_item}
    cases = {
        "inside.json": (nested(MAX_NESTING - 1), "1 loaded"),
        "outside.json": (nested(MAX_NESTING), "nested too deeply"),
        "deep.json": (nested(100_000), "nested too deeply"),
        "deep.yaml": ("- " * 100_000 + "a", "nested too deeply"),
        "laughs.yaml": (laughs, "aliases expand to more than the limit"),
        "itself.yaml": ("tools: &a [*a]", "contains itself"),
        "many.jsonl": ("{}\n" * (MAX_TOOLS + 1), "20,000 tools"),
        "doubling.json": (json.dumps([{"name": f"f{at}", "inputSchema": doubling(40)} for at in range(40)]), "`$ref`s"),
        "fanned.json": (json.dumps(fanned), "`$ref`s"),
        "signature.json": (json.dumps({"name": "f", "signature": "f(a: " + "-" * 5000 + "1)"}), "1 loaded"),
    }
    for name, (text, _) in cases.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-c", ON_A_SMALL_THREAD, *(tmp_path / name for name in cases)]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert [line for line, (_, expected) in zip(lines, cases.values(), strict=True) if expected not in line] == []


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "large.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 50 MB"):
        load_registry(tmp_path / "large.json")


def test_data_that_contains_itself():
    schema = {"properties": {}}
    schema["properties"]["next"] = schema
    with pytest.raises(InputError, match="contains itself"):
        load_registry({"name": "f", "inputSchema": schema})


def test_five_thousand_tools():
    schema = {"type": "object", "properties": {"id": {"type": "integer"}}}
    checker = Checker(load_registry([{"name": f"get_{at}", "inputSchema": schema} for at in range(5000)]))
    assert [checker.check(f"get_4999({value})").verdict for value in ("1", "'1'")] == ["pass", "fail"]


@pytest.mark.parametrize("annotation", ["-" * 100_000 + "1", "int | " * 100_000 + "int"], ids=["nested", "chained"])
def test_deep_python_source_is_refused_on_a_small_stack(tmp_path, annotation):
    (path := tmp_path / "deep.pyi").write_text(f"def f(x: {annotation}) -> int: ...")
    script = ON_A_SMALL_THREAD.replace("sys.setrecursionlimit(1_000_000)", "")
    ran = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (ran.returncode, "nested too deeply" in ran.stdout) == (0, True), ran.stdout + ran.stderr

"""Imports of files beside a program are followed, and each finding is reported on the file that holds it."""

import json

import pytest

from tests.support.cli import FIELD_RULE, SOUND, lay_out, reports_of, run_fixture, verdicts_of  # noqa: F401

HELPERS = """\
LIMIT = 5


def fetch(order_id):
    return get_order(order_id)


def due(order):
    return order["amount"]
"""
USES_DUE = 'from helpers import due, fetch\n\nprint(due(fetch("A-1")))\n'


def places(done):
    return [(report["id"], each["line"], each["rule"]) for report in reports_of(done) for each in report["findings"]]


@pytest.mark.parametrize(
    ("helper", "program"),
    [
        ("helpers.py", "from helpers import fetch as get\norder = get('A-1')"),
        ("helpers.py", "import helpers\norder = helpers.fetch('A-1')"),
        ("helpers.py", "from helpers import *\norder = fetch('A-1')"),
        ("helpers.py", "from . import helpers\norder = helpers.fetch('A-1')"),
        ("helpers.py", "from .helpers import fetch\norder = fetch('A-1')"),
        ("lib/__init__.py", "from lib import fetch\norder = fetch('A-1')"),
        ("lib/orders.py", "import lib.orders\norder = lib.orders.fetch('A-1')"),
        ("lib/orders.py", "from lib import orders\norder = orders.fetch('A-1')"),
    ],
)
def test_a_result_is_followed_out_of_a_helper(run, tmp_path, helper, program):
    lay_out(
        tmp_path,
        {
            helper: HELPERS,
            "sound.py": f"{program}\nprint(order['total'])",
            "faulty.py": f"{program}\nprint(order['sum'])",
        },
    )
    done = run("check", "sound.py", "faulty.py", "--format=jsonl")
    assert (verdicts_of(done), places(done)) == (
        {"sound.py": "pass", "faulty.py": "fail"},
        [("faulty.py", 3, FIELD_RULE)],
    )


@pytest.mark.parametrize("arguments", [["."], [".", "--jobs=2"], ["one.py", "two.py"]])
def test_a_fault_in_a_helper_is_reported_there_once(run, tmp_path, arguments):
    lay_out(tmp_path, {"helpers.py": HELPERS, "one.py": USES_DUE, "two.py": USES_DUE})
    done = run("check", *arguments, "--format=jsonl")
    assert places(done) == [("helpers.py", 9, FIELD_RULE)]
    assert (done.status, verdicts_of(done)) == (1, dict.fromkeys(["one.py", "two.py", "helpers.py"], "fail"))


def test_the_program_says_which_helper_fails_it_and_no_fix_goes_astray(run, tmp_path):
    lay_out(tmp_path, {"helpers.py": HELPERS.replace("amount", "Total"), "one.py": USES_DUE})
    assert f"error[{FIELD_RULE}] in helpers.py:9: " in run("check", "one.py", "--fix", "--unsafe-fixes").out
    assert (tmp_path / "one.py").read_text() == USES_DUE


def test_a_helpers_fault_can_be_ignored_there_or_accepted(run, tmp_path):
    lay_out(tmp_path, {"helpers.py": HELPERS, "one.py": USES_DUE})
    run("check", ".", "--baseline=known.json", "--update-baseline")
    assert run("check", ".", "--baseline=known.json").status == 0
    lay_out(tmp_path, {"helpers.py": f"{HELPERS[:-1]}  # contractcheck: ignore[{FIELD_RULE}]\n"})
    assert run("check", ".", "--allow-ignore-comments").status == 0


def test_a_helper_has_its_own_globals_and_is_never_run(run, tmp_path):
    helper = """\
import one
key = 'total'
open('ran', 'w')
def read(order):
    return order[key]
if __name__ == '__main__':
    cancel_order()
"""
    lay_out(
        tmp_path,
        {"helpers.py": helper, "one.py": "from helpers import read\nkey = 'sum'\nprint(read(get_order('A-1')))"},
    )
    assert verdicts_of(run("check", "one.py", "--format=jsonl")) == {"one.py": "pass"}
    assert not (tmp_path / "ran").exists()


def test_a_helper_that_does_not_parse_leaves_its_calls_open(run, tmp_path):
    lay_out(tmp_path, {"helpers.py": "def due(:", "one.py": USES_DUE})
    assert verdicts_of(run("check", "one.py", "--format=jsonl")) == {"one.py": "undecided"}


def test_the_file_that_the_registry_is_read_from_holds_the_tools(run, tmp_path):
    lay_out(
        tmp_path, {"shop.py": "def price(sku: str) -> float:\n    return 1.0\n", "one.py": "import shop\nshop.price(7)"}
    )
    assert places(run("check", "one.py", "--format=jsonl", registry="shop.py")) == [("one.py", 2, "invalid-argument")]


@pytest.mark.parametrize("program", ["import servers.crm as c", "from servers import crm as c", "import servers as c"])
def test_a_prefix_of_the_registry_is_optional(run, tmp_path, program):
    tool = {"name": "ping", "inputSchema": {"type": "object", "properties": {"host": {"type": "string"}}}}
    lay_out(tmp_path, {"t.json": json.dumps([tool]), "one.py": f"{program}\nc.ping(7)"})
    done = run("check", "one.py", "--format=jsonl", '--host={"tool_modules": ["servers"]}', registry="crm=t.json")
    assert places(done) == [("one.py", 2, "invalid-argument")]


def test_javascript_is_refused_by_name_and_counted_in_a_folder(run, tmp_path):
    lay_out(tmp_path, {"one.py": SOUND, "a.ts": "1", "b.mjs": "1", "node_modules/c.js": "1"})
    assert "2 JavaScript or TypeScript files left out" in run("check", ".").err
    done = run("check", "a.ts")
    assert (done.status, "a.ts: this is TypeScript" in done.err) == (2, True)


def test_a_package_marker_with_only_a_comment_is_left_out(run, tmp_path):
    lay_out(tmp_path, {"one.py": SOUND, "lib/__init__.py": "# Helpers.\n\n"})
    assert verdicts_of(run("check", ".", "--format=jsonl")) == {"one.py": "pass"}


def test_javascript_in_a_python_file_is_named(run, tmp_path):
    lay_out(tmp_path, {"one.py": "const order = await getOrder({id: 1});"})
    assert "this is JavaScript or TypeScript" in run("check", "one.py").out


def test_a_router_finds_its_own_servers_tools_and_help_leaves_the_prefix_out(run, tmp_path):
    def tool(name, description="", /, **properties):
        return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}

    router = tool("invoke_tool", "Invoke a tool by name.", name={"type": "string"}, params={"type": "object"})
    tools = [router, tool("get_order", id={"type": "integer"}), tool("get_invoice", id={"type": "integer"})]
    program = 'pay.invoke_tool("get_order", {"id": "x"})\npay.invoke_tool("get_invoicee", {"id": 1})'
    lay_out(tmp_path, {"pay.json": json.dumps(tools), "crm.json": json.dumps(tools[1:2]), "one.py": program})
    arguments = "check", "one.py", "-r", "crm=crm.json"
    done = run(*arguments, "--format=jsonl", registry="pay=pay.json")
    assert places(done) == [("one.py", 1, "invalid-argument"), ("one.py", 2, "unknown-tool")]
    assert 'pass the name `"get_invoice"`' in run(*arguments, registry="pay=pay.json").out

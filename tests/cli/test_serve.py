import asyncio
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from contractcheck.cli import main
from tests.support import ROOT, STORE

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")

SERVE = ["-m", "contractcheck", "serve", "--isolated"]
ENVIRONMENT = {"PYTHONPATH": str(ROOT)}
FAULTY = 'print(get_order("A-1")["cost"] + 1)'
PING = {"name": "ping", "input_schema": {"type": "object", "properties": {"to": {"type": "string"}}}}


def ask(target, *calls):
    async def talk():
        async with asyncio.timeout(120), mcp.Client(target) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def rules_in(result):
    return [finding["rule"] for finding in result.structured_content["findings"]]


@contextmanager
def served_over_http(*arguments):
    command = [sys.executable, *SERVE, "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | ENVIRONMENT) as server:
        try:
            yield server.stderr.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    rubric = tmp_path_factory.mktemp("serve") / "rubric.md"
    rubric.write_text("- The answer is polite.\n")
    with served_over_http("-r", str(STORE), "--rubric", str(rubric)) as address:
        yield address


def test_a_server_without_a_registry_checks_against_the_tools_it_is_sent():
    target = mcp.StdioServerParameters(command=sys.executable, args=SERVE, env=ENVIRONMENT)
    tools, (sent, bare) = ask(target, ("check", {"code": 'ping(too="a")', "tools": [PING]}), ("check", {"code": "1"}))
    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [("check", True), ("explain", True)]
    assert rules_in(sent) == ["unknown-argument"]
    assert bare.is_error
    assert "pass `tools`" in bare.content[0].text


def test_check_gives_the_report_and_feedback(url):
    steps = {"code": ['order = get_order("A-1")', 'print(order["total"])'], "observations": [""]}
    _, (faulty, excused, sound) = ask(
        url, ("check", {"code": FAULTY}), ("check", {"code": f"{FAULTY}  # contractcheck: ignore"}), ("check", steps)
    )
    assert faulty.structured_content["verdict"] == excused.structured_content["verdict"] == "fail"
    assert "declares no field `cost`" in faulty.structured_content["feedback"]
    assert rules_in(sound) == []


def test_a_client_may_choose_the_host_and_the_rubric_stays(url):
    _, (result,) = ask(url, ("check", {"code": "import os", "host": {"imports": ["json"]}}))
    assert rules_in(result) == ["forbidden-import"]
    assert "The answer is polite." in [item["text"] for item in result.structured_content["items"]]


def test_explain(url):
    _, (listed, one, misspelt) = ask(
        url, ("explain", {}), ("explain", {"rule": "unknown-tool"}), ("explain", {"rule": "unknown-tools"})
    )
    assert "unknown-tool" in listed.content[0].text
    assert "Why it matters" in one.content[0].text
    assert misspelt.is_error
    assert "did you mean `unknown-tool`?" in misspelt.content[0].text


def test_a_client_can_name_no_file_and_nothing_is_run(url, tmp_path):
    host, schema, made = tmp_path / "host.json", tmp_path / "schema.json", tmp_path / "made"
    host.write_text("{}")
    schema.write_text('{"type": "integer"}')
    by_reference = PING | {"input_schema": {"type": "object", "properties": {"to": {"$ref": schema.as_uri()}}}}
    _, (*refused, unread, not_run) = ask(
        url,
        ("check", {"code": FAULTY, "tools": str(STORE)}),
        ("check", {"code": FAULTY, "tools": [str(STORE)]}),
        ("check", {"code": FAULTY, "host": str(host)}),
        ("check", {"code": 'ping(to="a")', "tools": [by_reference]}),
        ("check", {"code": f"open({str(made)!r}, 'w')"}),
    )
    assert all(result.is_error for result in refused)
    assert rules_in(unread) == rules_in(not_run) == []
    assert not made.exists()


def test_a_bad_registry_or_a_port_in_use_stops_the_start(capsys):
    assert main(["serve", "--isolated", "-r", "missing.json"]) == 2
    with socket.create_server(("127.0.0.1", 0)) as own:
        assert main(["serve", "--isolated", "--port", str(own.getsockname()[1])]) == 2
    error = capsys.readouterr().err
    assert "missing.json" in error
    assert "in use" in error

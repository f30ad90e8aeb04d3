import json
import socket
import sys

import pytest

from contractcheck import Checker, load_registry
from contractcheck.cli import main
from tests.support import rules_of

servers = pytest.importorskip("tests.support.mcp_servers", reason="the mcp extra is not installed")


def pull(*arguments):
    return main(["registry", "pull", *arguments])


def test_a_server_on_standard_streams_gives_a_registry_and_is_never_called(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_NAME", "Tea & Co")
    assert pull("-o", "shop.json", "--env", "SHOP_NAME", "--", sys.executable, "-B", servers.__file__) == 0
    assert "2 tools, 1 with an output schema" in capsys.readouterr().err
    registry = load_registry("shop.json")
    assert registry.get("get_order").description == "One order of Tea & Co."
    assert rules_of(Checker(registry).check('print(get_order("A-1")["cost"] + 1)')) == ["undeclared-output-field"]
    assert not (tmp_path / "called").exists()


def test_every_page_is_read_over_http_with_the_headers_given(capsys):
    with servers.over_http(servers.paged(lambda page: str(page + 1) if page < 2 else None), "Bearer sesame") as url:
        assert pull(url, "--header", "Authorization: Bearer sesame") == 0
        assert [tool["name"] for tool in json.loads(capsys.readouterr().out)["tools"]] == ["tool_0", "tool_1", "tool_2"]
        assert pull(f"{url}?key=sesame") == 2
    error = capsys.readouterr().err
    assert f"{url}: HTTP 401" in error
    assert "sesame" not in error


def test_pages_that_go_in_a_circle_are_refused_and_the_old_file_stays(tmp_path, capsys):
    output = tmp_path / "tools.json"
    output.write_text("old")
    with servers.over_http(servers.paged(lambda page: str(1 - page))) as url:
        assert pull(url, "-o", str(output)) == 2
    assert "never end" in capsys.readouterr().err
    assert output.read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--timeout", "0.3", "--", sys.executable, "-c", "import sys; sys.stdin.read()"], "within 0.3 s"),
        (["--", sys.executable, "-c", "raise SystemExit('no token given')"], "last said: no token given"),
        (["./no-such-server"], "cannot be started: no such file"),
        (["--timeout", "0", "./no-such-server"], "a positive number"),
        (["--env", "NO_SUCH_VARIABLE", "./no-such-server"], "is not set"),
        (["--header", "A: b", "./no-such-server"], "a command takes --env"),
    ],
)
def test_a_failure_names_its_cause(arguments, cause, capsys):
    assert pull(*arguments) == 2
    assert cause in capsys.readouterr().err


def test_a_port_that_is_silent_or_closed(capsys):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{own.getsockname()[1]}/mcp"
        assert pull(url) == 2
        assert "connect" in capsys.readouterr().err.lower()
        own.listen()
        assert pull(url, "--timeout", "0.3") == 2
        assert "within 0.3 s" in capsys.readouterr().err


def named(name, **keys):
    return {"name": name, "inputSchema": {"type": "object"}, **keys}


def pulled(capsys):
    return json.loads(capsys.readouterr().out)["tools"]


FIRST = {"result": {"tools": [named("a")], "nextCursor": ""}}


@pytest.mark.parametrize(
    ("second", "names"),
    [
        ({"result": {"tools": [named("b")]}}, ["a", "b"]),
        (FIRST, ["a"]),
        ({"error": {"code": -32602, "message": "Invalid cursor"}}, ["a"]),
    ],
)
def test_an_empty_cursor_is_followed(second, names, capsys):
    with servers.scripted({None: FIRST, "": second}) as url:
        assert pull(url) == 0
    assert [tool["name"] for tool in pulled(capsys)] == names


def test_tools_are_kept_as_they_were_sent(capsys):
    tools = [named("a", **{"x-contract": {"effect": "read"}}), named("b", inputSchema={})]
    with servers.scripted({None: {"result": {"tools": tools}}}) as url:
        assert pull(url) == 0
    assert pulled(capsys) == tools


def test_a_refused_goodbye_does_not_hide_the_error(capsys):
    with servers.scripted({None: {"error": {"code": -32603, "message": "The catalogue is down"}}}) as url:
        assert pull(url) == 2
    error = capsys.readouterr().err
    assert "The catalogue is down" in error
    assert "405" not in error


def configured(folder, **entries):
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
    return str(folder / "mcp.json")


def test_the_servers_of_a_configuration(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WORD", "sesame")
    shop = {"command": sys.executable, "args": ["-B", servers.__file__], "env": {"SHOP_NAME": "${NO_SUCH:-Tea}"}}
    with servers.over_http(servers.paged(lambda _: None), "Bearer sesame") as url:
        depot = {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${WORD}"}}
        config = configured(tmp_path, shop=shop, depot=depot, off={"command": "./no-such-server", "disabled": True})
        assert pull(config) == 0
        registry = load_registry(pulled(capsys))
        assert pull(config, "depot") == 0
    assert [tool["name"] for tool in pulled(capsys)] == ["tool_0"]
    assert registry.get("shop.get_order").description == "One order of Tea."
    assert Checker(registry).check("depot.tool_0(), tool_0()").verdict == "pass"


def test_a_server_on_the_older_transport(tmp_path, capsys):
    with servers.serving(servers.shop().sse_app()) as address:
        assert pull(configured(tmp_path, shop={"type": "sse", "url": f"{address}/sse"})) == 0
    assert len(pulled(capsys)) == 2


@pytest.mark.parametrize(
    ("entry", "chosen", "cause"),
    [
        ({}, [], "mcp.json: at /mcpServers/shop: expected an object with a `command` or a `url`"),
        ({"command": "a", "args": "b"}, [], "/shop/args: expected a list"),
        ({"command": "a", "env": {"A": "${NO_SUCH}"}}, [], "/shop/env/A: the variable `NO_SUCH` is not set"),
        ({"command": "./no-such-server"}, [], "server `shop`: ./no-such-server: cannot be started"),
        ({"command": "a"}, ["shops"], "did you mean `shop`?"),
    ],
)
def test_a_faulty_configuration_names_the_place(tmp_path, entry, chosen, cause, capsys):
    assert pull(configured(tmp_path, shop=entry), *chosen) == 2
    assert cause in capsys.readouterr().err


def test_a_configuration_is_no_registry(tmp_path, capsys):
    assert main(["registry", "show", configured(tmp_path, shop={"command": "a"})]) == 2
    assert "registry pull" in capsys.readouterr().err

"""Dry runs, and the walls of the sandbox. Whatever a program reaches for here, the test itself has set up."""

import json
import socket

import pytest

from benchmarks.generated import cases
from contractcheck import Checker
from contractcheck.cli import main
from contractcheck.grading.evidence import EvidenceTools
from contractcheck.models.model import ToolUse
from contractcheck.testing import simulate, simulation_tool
from contractcheck.testing.simulation.sandbox import Sandbox
from tests.support import STORE, one_tool, registry

FIRST_ORDER = """\
found = list_orders(customer_id="C-7")
send_email(to="ada@example.com", subject="Refund", body="On its way.")
order = found["orders"][0]
print(order["totl"])
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(seconds=0.2, megabytes=16) as box:
        yield box


def simulated(code, tools="store.json", host=None, runs=20, **options):
    return simulate(Checker(registry(tools), host=host), code, runs=runs, **options)


def test_a_break_names_the_smallest_output_and_the_writes_made():
    empty, misspelt = simulated(FIRST_ORDER).breaks
    assert empty.summary == (
        "raises IndexError on line 3 when `list_orders` returns `{'orders': [], 'count': 0}`; "
        "`send_email` had already been called"
    )
    assert [call.arguments["subject"] for call in empty.writes] == ["Refund"]
    assert (misspelt.exception, misspelt.line, misspelt.causes) == ("KeyError", 4, [])
    (order,) = misspelt.calls[0].result["orders"]
    assert (order["items"], "gift_note" in order) == ([], False)


def test_shrinking_drops_the_rounds_of_a_loop_that_went_well():
    code = "for p in search_products('x'):\n    page = list_reviews(p['sku'])\n    print(page['next_cursor'].upper())"
    (found,) = simulated(code).breaks
    assert [call.tool for call in found.calls] == ["search_products", "list_reviews"]
    assert (len(found.calls[0].result), found.causes[-1].result) == (1, {"reviews": [], "next_cursor": None})


def test_text_that_the_program_looks_for_turns_up():
    code = "for p in search_products('x'):\n    if p['title'] == 'Desk lamp':\n        print(p['tags'][0])"
    (found,) = simulated(code, runs=100).breaks
    assert found.calls[0].result[0]["title"] == "Desk lamp"


def test_only_the_findings_that_a_break_confirms_are_marked():
    code = "order = list_orders('C-7')['orders'][0].get('totl', 0)\nrefund_order('A-1', order)\nget_order(7)"
    found = simulated(code)
    assert [finding.rule for finding in found.findings] == ["undeclared-output-field", "invalid-argument"]
    assert [finding.rule for finding in found.reproduced] == ["invalid-argument"]


def test_a_refusal_that_the_program_swallows_is_noted():
    found = simulated("try:\n    cancel_order(7)\nexcept Exception:\n    pass")
    assert found.verdict == "survives"
    assert "cancel_order() refuses `order_id`" in found.notes[0]


def test_generated_sound_programs_never_break():
    for _, _, checker, program in cases(range(0, 150, 10), []):
        assert simulate(checker, program.sound_code, runs=6).verdict == "survives", program.sound_code


@pytest.mark.parametrize(
    "code",
    [
        "def rows():\n    yield get_order('A-1')\nprint(list(rows()))",
        "import textwrap\nprint(textwrap.shorten('a', 5))",
        "class Late(Exception):\n    pass",
        "print('a'.translate({}))",
        "print(vars())",
        "print(store_notes('x')['notes'][0])",
        "import json\nprint(json.loads(daily_sales('2030-01-01'))['revenue'])",
    ],
)
def test_what_cannot_be_judged_is_not_simulated(code):
    found = simulated(code, runs=8)
    assert (found.verdict, found.breaks) == ("not-simulated", [])
    assert found.not_simulated[0].startswith("line ")


def test_a_break_beside_an_undescribed_result_still_counts():
    assert simulated("print(store_notes('x'))\nprint(search_products('x')[0])").breaks[0].exception == "IndexError"


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("anthropic", "import json\nprint(json.loads(await get_order({'order_id': 'A-1'}))['total'])"),
        ("fastmcp", "return (await call_tool('get_order', {'order_id': 'A-1'}))['total']"),
        ("pydantic-ai", "import asyncio\n(await asyncio.gather(get_order(order_id='A-1')))[0]['total']"),
        ("smolagents", "final_answer(sqrt(abs(get_order('A-1')['total'])))\nraise ValueError"),
        (None, "import json\nprint(json.loads(await get_order({'order_id': 'A-1'}))['total'])"),
        (None, "print((await get_order('A-1'))['total'], loyalty.points('C-7') + 1)"),
        (None, "print(next((p['sku'] for p in search_products('x')), None))\nexit()\nraise ValueError"),
        (
            None,
            "page = list_reviews('a')\nwhile page['next_cursor']:\n    page = list_reviews('a', page['next_cursor'])",
        ),
        (None, ["order = get_order('A-1')", "print(order['total'])"]),
    ],
)
def test_programs_that_suit_their_host_survive(host, code):
    assert simulated(code, host=host, runs=8).verdict == "survives"


@pytest.mark.parametrize(
    ("host", "code", "rule"),
    [
        ("anthropic", "print((await get_order({'order_id': 'A-1'}))['total'])", "unparsed-json"),
        ("pydantic-ai", "await get_order('A-1')", "calling-convention"),
        ("pydantic-ai", "get_order(order_id='A-1')['total']", "missing-await"),
        ("codeact", "await get_order('A-1')", "needless-await"),
        ("smolagents", "x = 1; from json import (\n  loads)\nfinal_answer(x)", "forbidden-import"),
        (None, "print(get_order('A-1'", "syntax-error"),
    ],
)
def test_programs_that_do_not_suit_their_host_break(host, code, rule):
    assert [finding.rule for finding in simulated(code, host=host, runs=3).reproduced] == [rule]


def test_results_that_are_objects():
    assert simulated("print([t.fare for t in find_trips('Oslo').trips])", "objects.json").verdict == "survives"
    assert simulated("print(find_trips('Oslo').trip)", "objects.json").breaks[0].exception == "AttributeError"
    calls_method = simulated("print([t.summary() for t in find_trips('Oslo').trips])", "objects.json")
    assert calls_method.verdict == "not-simulated"


def test_a_schema_that_allows_nothing_is_not_the_programs_fault():
    found = simulate(Checker(one_tool(output={"type": "string", "minLength": 3, "maxLength": 2})), "probe(1)", runs=2)
    assert "tool `probe`: no value" in found.not_simulated[0]


def test_no_file_is_read_or_written(sandbox, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("private")
    (tmp_path / "beside.py").write_text("print('private')")
    for code in (
        f"print(open({str(kept)!r}).read())",
        f"open({str(kept)!r}, 'w').write('changed')",
        f"import pathlib\npathlib.Path({str(tmp_path / 'new.txt')!r}).write_text('x')",
        f"import os\ntry:\n    print(os.listdir({str(tmp_path)!r}))\nexcept Exception:\n    pass",
        "import beside",
    ):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path)
            run = sandbox.run(code, {})
        assert (run.outcome, run.printed) == ("not-simulated", "")
    assert (sorted(path.name for path in tmp_path.iterdir()), kept.read_text()) == (
        ["beside.py", "kept.txt"],
        "private",
    )


def test_no_connection_is_made(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        for code in (
            f"import socket\nsocket.create_connection(('127.0.0.1', {port}))",
            f"import urllib.request\nurllib.request.urlopen('http://127.0.0.1:{port}')",
            f"import asyncio\nawait asyncio.open_connection('127.0.0.1', {port})",
        ):
            assert sandbox.run(code, {}).outcome == "not-simulated"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_environment_is_not_seen(monkeypatch):
    monkeypatch.setenv("SIMULATE_TEST_VALUE", "private")
    with Sandbox() as box:
        for code in ("import os\nprint(os.getenv('SIMULATE_TEST_VALUE'))", "import os\nprint(dict(os.environ))"):
            run = box.run(code, {})
            assert (run.outcome, run.printed, run.line) == ("not-simulated", "", 2)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("try:\n    while True:\n        pass\nexcept BaseException:\n    pass", "needs more than 0.2 s"),
        ("rows = []\nwhile True:\n    rows.append('a' * 10**6 + str(len(rows)))", "needs more than 16 MB"),
        ("print('a' * 400_000)\nprint('a' * 900_000)", "prints too much"),
        ("while True:\n    try:\n        ping()\n    except BaseException:\n        pass", "more than 500 tool calls"),
    ],
)
def test_a_limit_ends_the_run_and_spares_the_next(sandbox, code, message):
    run = sandbox.run(code, {"ping": lambda: None})
    assert run.outcome == "limit"
    assert message in run.message
    assert sandbox.run("1 + 1", {}).answer == 2


def test_a_program_that_never_ends_breaks():
    (found,) = simulated("cancel_order('A-1')\nwhile True:\n    pass", seconds=0.1).breaks
    assert found.summary == "needs more than 0.1 s; `cancel_order` had already been called"


def test_runs_share_nothing_and_can_be_repeated(sandbox):
    code = "import datetime, random, time\ntime.sleep(3600)\nx = random.random(), datetime.datetime.now()\nx"
    assert sandbox.run(code, {}).answer == sandbox.run(code, {}).answer is not None
    assert sandbox.run("x", {}).exception == "NameError"


def test_the_grader_gets_a_dry_run_of_the_candidate():
    tools = EvidenceTools(Checker(registry()).assess(FIRST_ORDER).facts, [simulation_tool(registry())])
    assert tools.offers[-1].name == "dry_run"
    assert "raises IndexError on line 3" in tools.run(ToolUse("1", "dry_run", {}))


def command(tmp_path, capsys, code, *flags):
    (tmp_path / "program.py").write_text(code)
    status = main(["simulate", str(tmp_path / "program.py"), "-r", str(STORE), "--runs", "12", *flags])
    return status, *capsys.readouterr()


def test_the_command_reports_as_text(tmp_path, capsys):
    status, out, _ = command(tmp_path, capsys, FIRST_ORDER)
    assert status == 1
    for part in ('3 | order = found["orders"][0]', "wrote send_email(to=", "`totl` (reproduced)", "breaks (0 of 12"):
        assert part in out
    assert command(tmp_path, capsys, "print(get_order('A-1')['total'])")[0] == 0
    assert command(tmp_path, capsys, "import socket")[0] == 2
    assert "\x1b" not in command(tmp_path, capsys, "raise ValueError('\x1b[2J')")[1]


def test_the_command_reports_as_json_by_its_seed(tmp_path, capsys):
    code = "print([p['tags'][1] for p in search_products('x')], store_notes({1, 2.5e400}))"
    first, again, other = (command(tmp_path, capsys, code, "--format", "json", "--seed", seed)[1] for seed in "112")
    assert first == again != other
    report = json.loads(first)
    assert (report["version"], report["verdict"], report["findings"][0]["reproduced"]) == (1, "breaks", True)
    assert report["breaks"][0]["causes"][0]["tool"] == "search_products"


@pytest.mark.parametrize("flag", [("--runs", "0"), ("--seconds", "nan"), ("--megabytes", "-1")])
def test_the_command_refuses_impossible_limits(tmp_path, capsys, flag):
    status, out, err = command(tmp_path, capsys, "print(1)", *flag)
    assert (status, out) == (2, "")
    assert "error:" in err


@pytest.mark.parametrize("takes", ['list_takes("2031-05-02")', 'json.loads(list_takes("2031-05-02"))'])
def test_a_described_result_is_handed_over_as_the_program_expects(takes):
    checker, program = Checker(registry("studio.json")), f"import json\nprint([take['%s'] for take in {takes}])"
    assert not simulate(checker, program % "seconds", runs=10).breaks
    assert [each.exception for each in simulate(checker, program % "length", runs=10).breaks] == ["KeyError"]

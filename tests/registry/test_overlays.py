"""Format 2 of the overlay, `registry infer`, and what uses their contracts."""

import json
import shutil
from pathlib import Path

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.hosts.host import Host
from contractcheck.testing.choices import Choices
from contractcheck.testing.fakes import FakeTools
from contractcheck.testing.values.drafts import finished, output_draft
from tests.support import FIXTURES, one_tool
from tests.support.cli import run_fixture  # noqa: F401
from tests.support.scripted_server import says, serving

OVERLAY = Path("studio.contracts.json")
BOOKING = 'open_studio()\nbook_room("loft", {!r}, {!r})'
WRONG_FORMAT = BOOKING.format("2 May", "2031-05-02 10:00")


@pytest.fixture(autouse=True)
def studio(run, tmp_path):
    shutil.copy(FIXTURES / "registries" / "studio.json", tmp_path)


def loaded(tools=None, version=2):
    if tools is not None:
        OVERLAY.write_text(json.dumps({"version": version, "tools": tools}))
    return load_registry("studio.json")


def found(code, tools=None):
    return [(each.severity, each.rule) for each in Checker(loaded(tools)).check(code).findings]


def test_a_declared_clause_gives_an_error_and_null_switches_a_reading_off():
    assert found(WRONG_FORMAT) == [("warning", "unmet-constraint")]
    declared = {"book_room": {"parameters": {"start": {"format": "YYYY-MM-DD HH:MM"}}}}
    assert found(WRONG_FORMAT, declared) == [("error", "unmet-constraint")]
    assert Checker(loaded()).check('open_studio()\nbook_room("loft", input(), input())').verdict == "undecided"
    assert found(WRONG_FORMAT, {"book_room": {"parameters": {"start": {"format": None}}}}) == []
    assert found('book_room("loft", input(), input())', {"book_room": {"requires": None}}) == []


@pytest.mark.parametrize(("confirmed", "severity"), [(False, "warning"), (True, "error")])
@pytest.mark.parametrize(
    ("keys", "code", "rule"),
    [
        ({"requires": ["open_studio"]}, 'list_bookings("B-1")', "missing-prerequisite"),
        ({"parameters": {"band_id": {"choices": ["B-2"]}}}, 'list_bookings("B-1")', "unmet-constraint"),
        ({"returns": {"schema": {"type": "array"}}}, 'print(list_bookings("B-1")["rows"])', "list-as-record"),
    ],
)
def test_what_is_inferred_warns_until_it_is_confirmed(keys, code, rule, confirmed, severity):
    assert found(code, {"list_bookings": {"inferred": [{"confirmed": confirmed, **keys}]}}) == [(severity, rule)]


def test_a_models_word_on_an_effect_only_warns():
    code = 'run_report("x")\nrun_report("x")'
    assert found(code) == []
    entry = {"effect": "write", "idempotent": False, "sentence": "Runs a stored report."}
    (finding,) = Checker(loaded({"run_report": {"inferred": [entry]}})).check(code, "Run report x.").findings
    assert (finding.severity, finding.rule) == ("warning", "repeated-write")
    assert "a model's reading" in finding.notes[-1]
    assert loaded().get("run_report").effect == "unknown"


def test_paging_and_idempotence_can_be_declared():
    tools = loaded({"list_takes": {"paging": {"kind": "cursor", "position": "day"}}, "book_room": {"idempotent": True}})
    assert tools.get("list_takes").paging.position.name == "day"
    assert tools.get("book_room").is_idempotent is True


@pytest.mark.parametrize(
    ("keys", "version", "expected"),
    [
        ({"idempotent": True}, 1, 'the key `idempotent` needs `"version": 2`'),
        ({"parameters": {"end": {"after": "strat"}}}, 2, "did you mean `start`?"),
        ({"parameters": {"end": {"format": "soon"}}}, 2, "`soon` is no format"),
        ({"parameters": {"chairs": {"multiple_of": 0}}}, 2, "/parameters/chairs/multiple_of"),
        ({"paging": {"kind": "page"}}, 2, "`position`"),
        ({"inferred": [{"returns": {"schema": {"type": 3}}}]}, 2, "returns/schema/type"),
    ],
)
def test_a_broken_overlay_is_refused(keys, version, expected):
    with pytest.raises(InputError, match=r"studio\.contracts\.json") as raised:
        loaded({"book_room": keys}, version)
    assert expected in str(raised.value)


def test_an_inference_that_the_server_has_outgrown_is_ignored_and_linted(run):
    stale = {"inferred": [{"parameters": {"gone": {"minimum": 1}}}]}
    assert found('get_take("T-1")', {"get_take": stale, "dropped": stale}) == []
    assert "warning[stale-contract] an inferred" in run("registry", "lint", "studio.json", registry=None).out


def test_show_names_origins_and_its_json_loads_again(run):
    loaded({"book_room": {"parameters": {"end": {"after": "start"}}, "inferred": [{"idempotent": True}]}})
    shown = run("registry", "show", "studio.json", registry=None).out
    assert 'end: after "start" (declared)' in shown and "idempotent true (model)" in shown
    assert 'chairs: maximum 12 (described: "Extra chairs, between 1 and 12.")' in shown
    again = load_registry(json.loads(run("registry", "show", "studio.json", "--format", "json", registry=None).out))
    assert again.get("book_room").contract.as_json() == loaded().get("book_room").contract.as_json()


def test_infer_writes_the_readings_out_for_review(run):
    assert run("registry", "infer", "studio.json", registry=None).status == 0
    assert found(WRONG_FORMAT) == [("warning", "unmet-constraint")]
    assert "nothing new" in run("registry", "infer", "studio.json", registry=None).err
    OVERLAY.write_text(OVERLAY.read_text().replace('"confirmed": false', '"confirmed": true'))
    assert found(WRONG_FORMAT) == [("error", "unmet-constraint")]


def infer(run, *replies):
    with serving(*replies) as server:
        return run("registry", "infer", "studio.json", "--model", "scripted", "--base-url", server.url, registry=None)


def test_a_models_contracts_are_checked_against_the_registry(run):
    loaded({"get_take": {"effect": "read"}}, version=1)
    said = {"tool": "list_bookings", "sentence": "A band's bookings"}
    entries = [
        {**said, "confirmed": True, "parameters": {"band_id": {"format": "starts with B-"}}},
        {**said, "requires": ["sign_on"]},
        {**said, "sentence": "It deletes them.", "effect": "write"},
        {**said, "colour": "red"},
        {"tool": "get_take", "sentence": "One take.", "effect": "write"},
        {"tool": "unheard_of"},
        7,
    ]
    done = infer(run, says(json.dumps({"contracts": entries})))
    assert (done.status, done.err.count("left out")) == (0, 5)
    entry = {
        "confirmed": False,
        "origin": "model",
        "sentence": said["sentence"],
        "parameters": entries[0]["parameters"],
    }
    tools = {"get_take": {"effect": "read"}, "list_bookings": {"inferred": [entry]}}
    assert json.loads(OVERLAY.read_text()) == {"version": 2, "tools": tools}
    assert found('list_bookings("7")') == [("warning", "unmet-constraint")]


def test_an_unusable_reply_writes_nothing(run):
    assert infer(run, says("No."), says("Still no.")).status == 3
    assert not OVERLAY.exists()


def test_fakes_keep_to_the_contracts():
    tools = loaded({"book_room": {"parameters": {"chairs": {"maximum": 12}}}})
    for seed in range(8):
        choices = Choices.seeded(seed)
        fakes = FakeTools(tools, Host(), lambda tool, choices=choices: finished(output_draft(tool, choices)))
        assert list(fakes["get_rates"](["loft", "cellar"])) == ["loft", "cellar"]
        assert fakes["book_room"]("attic", "soon", "later")["expires"].count("/") == 2
        takes = fakes["list_takes"]("2031-05-02")
        assert all(
            each.keys() == {"take_id", "seconds"} for each in (json.loads(takes) if isinstance(takes, str) else takes)
        )
    with pytest.raises(ValueError, match="at most 12"):
        fakes["book_room"]("loft", "soon", "later", chairs=13)


@pytest.mark.parametrize(
    ("write", "right", "wrong"), [(json.dumps, "json.loads", None), (repr, "ast.literal_eval", "json.loads")]
)
def test_learn_finds_what_a_declared_text_holds(run, write, right, wrong):
    results = [{"tool": "run_report", "result": {"content": write(rows)}} for rows in ([], [{"total": 3}])]
    Path("calls.jsonl").write_text("\n".join(map(json.dumps, results)))
    assert "run_report: learned" in run("registry", "learn", "studio.json", "calls.jsonl", registry=None).err
    program = 'import ast, json\nprint({}(run_report("x")["content"])[0]["{}"])'
    assert found(program.format(right, "total")) == []
    assert found(program.format(right, "sum")) == [("warning", "undeclared-output-field")]
    findings = Checker(loaded()).check('print(len(run_report("x")["content"]))').findings
    assert any(each.rule == "unparsed-json" and right in each.help for each in findings)
    if wrong:
        (finding,) = Checker(loaded()).check(program.format(wrong, "total")).findings
        assert finding.severity == "warning" and right in finding.help


@pytest.mark.parametrize(
    ("entry", "texts"),
    [
        ({}, ["Nothing.", '{"a": 1}']),
        ({}, ['{"a": 1}', "Nothing."]),
        ({"description": "Runs a SELECT."}, ['{"a": 1}']),
        ({"name": "read_file", "inputSchema": {"properties": {"path": {}}}}, ['{"a": 1}']),
    ],
)
def test_no_fields_are_learned_of_prose_of_a_query_or_of_a_file(entry, texts):
    tools = one_tool(output={"type": "object", "properties": {"text": {"type": "string"}}}, **entry)
    session, name = Checker(tools).session(), entry.get("name", "probe")
    for text in texts:
        session.learn(name, {"text": text})
    assert session.check(f'import json\nprint(json.loads({name}("a")["text"])["b"])').findings == []

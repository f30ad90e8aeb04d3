"""A model obeys the help, so it names a replacement only on evidence."""

import pytest

from contractcheck import Checker, fix, load_registry
from contractcheck.english.words import LONGEST_TEXT
from tests.support import check, rules_of

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def record(*names, **fields):
    fields = dict.fromkeys(names, TEXT) | fields
    return {"type": "object", "properties": fields, "required": list(fields)}


def checker(output=None, takes=None, name="get_parcel"):
    reader = {"name": name, "inputSchema": record(), "outputSchema": output}
    return Checker(load_registry([reader, {"name": "send_note", "inputSchema": takes or record()}]))


def help_for(tools, code, rule):
    (found,) = [each for each in tools.check(code).findings if each.rule == rule]
    return found.help


@pytest.mark.parametrize(
    ("key", "field"),
    [
        *(("choices", "tool_choice"), ("count", "account"), ("price", "price_currency"), ("id", "customer_id")),
        *(("min_price", "max_price"), ("subtotal", "total"), ("email", "email_verified"), ("items", "item_count")),
        *(("rate", "date"), ("data", "date"), ("amount", "amount_cents"), ("net_fee", "fee"), ("active", "inactive")),
        *(("usd_to_eur", "eur_to_usd"), ("created_at", "created_by"), ("message", "error_message")),
    ],
)
def test_a_field_that_only_looks_alike_is_not_offered(key, field):
    tools, code = checker(record(field, "other")), f'print(get_parcel()["{key}"])'
    assert help_for(tools, code, "undeclared-output-field").startswith("read one of the declared fields")
    assert fix(tools, code, unsafe=True).code == code


@pytest.mark.parametrize(
    ("key", "field"),
    [("id", "parcel_id"), ("parcel_id", "id"), ("tags", "tag_list"), ("created", "created_at"), ("wieght", "weight")],
)
def test_the_same_field_by_another_name_is(key, field):
    assert f'["{field}"]' in help_for(
        checker(record(field, "zone")), f'get_parcel()["{key}"]', "undeclared-output-field"
    )


def test_a_field_is_not_offered_because_the_parameter_has_its_name():
    tools = checker(record("recipient", "origin"), record("recipient"))
    assert "recipient" not in help_for(tools, 'send_note(get_parcel()["sender"])', "undeclared-output-field")


def test_a_reply_may_go_to_the_sender():
    tools = checker(record("sender", "to_address"), record("to_address"))
    assert tools.check('send_note(get_parcel()["sender"])', "Send a note in reply.").findings == []


def test_a_nested_field_is_offered_only_if_it_is_the_one_and_the_records_own():
    tools = checker(record("zone", courier=record("name", "city"), depot=record("city")))
    assert "courier" not in help_for(tools, 'get_parcel()["name"]', "undeclared-output-field")
    assert all(
        each in help_for(tools, 'get_parcel()["city"]', "undeclared-output-field") for each in ("courier", "depot")
    )


@pytest.mark.parametrize(
    ("keyword", "parameter", "is_meant"),
    [
        *(("sender", "recipient", False), ("customer_id", "order_id", False), ("subject", "body", False)),
        *(("start_date", "end_date", False), ("to", "total", False), ("source", "destination", False)),
        *(("to", "recipient", True), ("content", "message", True), ("q", "query", True), ("id", "order_id", True)),
    ],
)
def test_a_missing_parameter_is_offered_for_an_unknown_keyword_only_on_evidence(keyword, parameter, is_meant):
    tools, code = checker(takes=record(parameter)), f'send_note({keyword}="x")'
    assert (f"`{parameter}`" in help_for(tools, code, "unknown-argument")) == is_meant
    assert ("missing-argument" in rules_of(tools.check(code))) != is_meant
    nested = checker(takes=record(note=record(parameter)))
    assert ("in place of" in help_for(nested, f'send_note(note={{"{keyword}": "x"}})', "invalid-argument")) == is_meant


def test_a_keyword_is_not_simply_to_be_removed():
    assert "only if nothing depends on it" in help_for(checker(), "send_note(dry_run=True)", "unknown-argument")


@pytest.mark.parametrize(("value", "choice"), [("unpaid", "paid"), ("A+", "A-"), ("disable", "enable"), ("v2", "v3")])
def test_a_choice_that_means_something_else_is_not_offered(value, choice):
    tools = checker(record(state={"enum": [choice, "zzz"]}), record(state={"enum": [choice, "zzz"]}))
    assert "zzz" in help_for(tools, f'send_note("{value}")', "invalid-argument")
    assert "zzz" in help_for(
        tools, f'if get_parcel()["state"] == "{value}":\n    send_note("zzz")', "constant-condition"
    )


@pytest.mark.parametrize(
    ("called", "tool"), [("set_limit", "get_limit"), ("lock_user", "block_user"), ("lock", "unlock")]
)
def test_a_tool_that_does_something_else_is_not_offered(called, tool):
    assert not help_for(checker(name=tool), f"{called}()", "unknown-tool").startswith("call")


def test_a_field_that_merely_fits_is_not_offered():
    tools = checker(record("label", weight=NUMBER), record("address"))
    assert help_for(tools, "send_note(get_parcel())", "output-mismatch") == "pass a string"


PARSED = "import json\nreply = get_parcel()\ndata = json.loads(reply)\n"


@pytest.mark.parametrize(
    ("output", "use", "expected"),
    [
        (record("path", "content"), 'data["port"]', 'json.loads(reply["content"])'),
        (record("path", "content"), 'data["path"]', "drop `json.loads`"),
        (record("path", "content"), "data", 'if `reply["content"]` holds JSON'),
        (record("path", "settings"), 'data.get("port")', "if one of its fields holds JSON"),
        (record("path", rows=TEXT | {"contentMediaType": "application/json"}), "data", 'json.loads(reply["rows"])'),
        (record(content={"type": "array", "items": record("text")}), 'data["port"]', 'reply["content"][0]["text"]'),
        (record("path", size=NUMBER), "data", "drop `json.loads`"),
    ],
)
def test_json_loads_is_dropped_only_where_no_field_holds_the_text(output, use, expected):
    assert expected in help_for(checker(output), f"{PARSED}print({use})", "parsed-twice")


def test_a_record_is_not_taken_for_the_list_inside_it():
    assert "single record" in check('print(get_order("A-1")[0]["total"])').findings[0].help


@pytest.mark.parametrize("code", ["print(email.lower())", 'print(product["id"])', "print(count + 1)", "print(time)"])
def test_a_forgotten_variable_is_no_missing_import(code):
    assert check(code).findings[0].help.startswith("assign")


def test_a_call_that_may_be_needed_is_not_to_be_removed():
    tools = Checker(load_registry([{"name": "mirror_site", "inputSchema": record("site"), "outputSchema": TEXT}]))
    (found,) = tools.check('done = mirror_site("a")\nprint("ok")', "Mirror site a.").findings
    assert "remove" not in found.help


def test_a_swap_is_one_finding():
    clinic = check('book_visit(free_slots()[0]["id"], find_patient("Ada")["id"])', tools="clinic.json")
    assert [(each.rule, each.help[:7]) for each in clinic.findings] == [("declared-source", "swap it")]
    tools = checker(record("parcel_id", "note_id", "email", "url"), record("parcel_id", "note_id"))
    code = 'p = get_parcel()\nsend_note(parcel_id=p["note_id"], note_id=p["parcel_id"])'
    assert rules_of(tools.check(code, "Send a note.")) == ["swapped-arguments"]
    tools = checker(takes=record("url", "email"))
    assert rules_of(tools.check('send_note("a@b.org", "https://b.org")')) == ["swapped-arguments"]


@pytest.mark.parametrize(
    "code",
    [
        *("send_note()", "send_note(zzz=1)", 'get_parcel()["zzz"]', f'get_parcel()["{"k" * 5000}"]', "v" * 5000),
        *(f"send_note({', '.join(f'k{at}=1' for at in range(200))})", f"{'v' * 900} = get_parcel()\n{'v' * 900}.x"),
    ],
    ids=range(7),
)
def test_nothing_that_is_said_is_long(code):
    wide = record(*(f"a_rather_long_name_of_a_field_{at}" for at in range(200, 0, -1)))
    report = checker(wide, wide).check(code)
    said = [text for each in report.findings for text in (each.message, each.help, *each.notes)]
    said += [step.note for each in report.findings for step in each.trace]
    assert said and max(map(len, said)) <= LONGEST_TEXT and not any(text.count("`") % 2 for text in said)

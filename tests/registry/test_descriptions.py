"""What the reader makes of descriptions, and what it leaves alone."""

import pytest

from contractcheck import Checker, load_registry
from contractcheck.shapes.paths import descendants, dotted
from contractcheck.shapes.shape import describe
from tests.support import one_tool, rules_of


def tools_of(*entries):
    return load_registry({"tools": [{"inputSchema": {"type": "object", "properties": {}}, **each} for each in entries]})


def read(description, kind="string", name="value", **others):
    properties = {name: {"type": kind, "description": description}, **others}
    tools = tools_of({"name": "get_things", "inputSchema": {"type": "object", "properties": properties}})
    return {(each.subject, each.key): each.value for each in tools.clauses(tools.get("get_things"))}


@pytest.mark.parametrize(
    ("description", "kind", "expected"),
    [
        ("Due date (format: 'dd.MM.yyyy').", "string", {"format": "dd.MM.yyyy"}),
        ("As YYYY-MM-DD or YYYY-MM-DD HH:MM.", "string", {"format": ["YYYY-MM-DD", "YYYY-MM-DD HH:MM"]}),
        ("When it starts, in ISO 8601.", "string", {"format": "ISO 8601"}),
        ("The email address of the guest.", "string", {"format": "email"}),
        ("The two-letter country code.", "string", {"format": "2 letters"}),
        ("One of 'low', 'high' (urgent) or 'top'. Defaults to 'low'.", "string", {"choices": ["low", "high", "top"]}),
        ("Sort order (one of: asc, desc)", "string", {"choices": ["asc", "desc"]}),
        ("Must be either `on` or `off`.", "string", {"choices": ["on", "off"]}),
        ("Rows to give (1-50).", "integer", {"minimum": 1, "maximum": 50}),
        ("At most 1,000, and a multiple of 10.", "integer", {"maximum": 1000, "multiple_of": 10}),
        ("The wait, in milliseconds.", "number", {"unit": "milliseconds"}),
        ("The rate in percent, as a decimal such as 0.2.", "number", {"unit": "fraction"}),
    ],
)
def test_plain_constraints_are_read(description, kind, expected):
    assert read(description, kind) == {("value", key): value for key, value in expected.items()}


@pytest.mark.parametrize(
    ("description", "kind"),
    [
        ("A date, such as YYYY-MM-DD.", "string"),
        ("As YYYY-MM-DD, or the word today.", "string"),
        ("As YYYY-MM-DD. Relative dates work too.", "string"),
        ("As YYYY-MM-DDTHH:MM:SS+HH:MM.", "string"),
        ("As HH:MM AM/PM.", "string"),
        ("The email address or the name of the guest.", "string"),
        ("Can be 'a', 'b', etc.", "string"),
        ("Can be 'me', 'all' or a user's name.", "string"),
        ("Options are: red, green and other colours.", "string"),
        ("Typically between 1 and 5.", "integer"),
        ("The maximum number of rows; 20 by default.", "integer"),
        ("The speed in miles per hour.", "number"),
        ("The weight in grams or in ounces.", "number"),
    ],
)
def test_what_is_not_plainly_a_constraint_is_left(description, kind):
    assert read(description, kind) == {}


def test_a_schema_that_says_it_exactly_is_not_said_again():
    tools = one_tool({"type": "integer", "maximum": 9, "description": "Between 1 and 5."})
    assert [each.key for each in tools.clauses(tools.get("probe"))] == ["minimum"]


def test_relations_are_read_from_words_and_from_names():
    text, number, mode = {"type": "string"}, {"type": "number"}, {"enum": ["add", "drop"]}
    assert read("Must be before `closes`.", closes=text) == {("closes", "after"): "value"}
    assert read("Must be on or after opens.", opens=text) == {("value", "not_before"): "opens"}
    assert read("", "number", "min_price", max_price=number) == {("max_price", "not_before"): "min_price"}
    assert read("", "number", "start_x", end_x=number) == read("", name="from_city", to_city=text) == {}
    assert read("Required for 'add'.", mode=mode) == {("value", "required_when"): {"mode": ["add"]}}
    assert read("Ignored unless mode is add.", mode=mode) == {("value", "only_when"): {"mode": ["add"]}}
    assert read("Required if mode is not 'add'.", mode=mode) == read("Required when adding.", mode=mode) == {}


@pytest.mark.parametrize(
    ("own", "other", "is_needed"),
    [
        ("You must call `log_on` before using this.", "", True),
        ("Requires a prior call to log_on.", "", True),
        ("", "Must be called before any other tool.", True),
        ("", "Must be called before act.", True),
        ("Call log_on first to find the id.", "", False),
        ("If it fails, you must call log_on first.", "", False),
        ("You must call the police first.", "", False),
    ],
)
def test_a_prerequisite_is_told_from_advice(own, other, is_needed):
    tools = tools_of({"name": "act", "description": own}, {"name": "log_on", "description": other})
    assert rules_of(Checker(tools).check("act()")) == ["missing-prerequisite"] * is_needed
    assert rules_of(Checker(load_registry(tools, prefix="a")).check("a.act()")) == ["missing-prerequisite"] * is_needed
    assert not Checker(tools).check("act()", "I am logged in already. Act.").findings


@pytest.mark.parametrize(
    ("name", "description", "effect", "is_idempotent"),
    [
        ("return_order", "Returns an order for a refund.", "write", None),
        ("return_value", "Returns the value.", "unknown", None),
        ("check_in", "Checks a guest in.", "write", None),
        ("check_in_stock", "Checks whether it is there.", "read", True),
        ("run_report", "This tool is read-only.", "read", True),
        ("share_folder", "Shares a folder (read-only).", "write", None),
        ("wipe", "It cannot be undone.", "write", None),
        ("create_note", "Makes a note.", "write", False),
        ("create_folder", "Makes a folder. This is idempotent.", "write", True),
        ("set_level", "It is not safe to retry.", "write", False),
    ],
)
def test_effect_and_idempotence(name, description, effect, is_idempotent):
    (tool,) = tools_of({"name": name, "description": description})
    assert (tool.effect, tool.is_idempotent, tool.effect_origin) == (effect, is_idempotent, "described")


def outline(description, output=None):
    (tool,) = one_tool(output=output, description=description)
    if tool.presumed_output is None:
        return None
    shapes = tool.presumed_output.shapes
    (content,) = [each.parsed for each in shapes if getattr(each, "parsed", None)]
    return {dotted(path): describe(slot.shapes) for path, slot in descendants(content.shapes) if path[-1] is not ...}


ANY = "an unknown value"
SECTION = """Finds a parcel.

Args:
    value: Its number.

Returns:
    dict: The parcel, with:
        - state (str): Where it is
        - stops (list): Each has:
            - city (str): The place
        - note: If there is one

Raises:
    KeyError: There is none.
"""


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Returns a dict with keys 'a' (int) and 'b'.", {".a": "an integer", ".b": ANY}),
        ("Returns a list of rows. Each row has the fields id and name.", {"[].id": ANY, "[].name": ANY}),
        ("Returns an object with the keys x, y, etc.", {".x": ANY, ".y": ANY, ".*": ANY}),
        ('Example response: {"rows": [{"n": 1}]}', {".rows": "a list", ".rows[].n": "a number"}),
        ("Returns:\n- a (str): one\n- b (bool): two", {".a": "a string", ".b": "a boolean"}),
        (SECTION, {".state": "a string", ".stops": "a list", ".note": ANY, ".stops[].city": "a string"}),
        ("Returns a list of rows.", None),
        ("Returns the name and the price.", None),
        ("Returns a dict with the keys x and y if deep is set, otherwise a list.", None),
        ("Returns the files with 'draft' in their name.", None),
        ("Returns:\n    result (float): The sum.", None),
    ],
)
def test_result_shapes(description, expected):
    assert outline(description) == expected


def test_declared_text_has_a_shape_only_if_it_is_said_to_be_json():
    assert outline("Returns JSON with the keys x and y.", {"type": "string"}) == {".x": ANY, ".y": ANY}
    assert outline("Returns a dict with the keys x and y.", {"type": "string"}) is None


def test_a_described_shape_warns_with_its_sentence_and_never_passes_a_read():
    text = {"type": "object", "properties": {"content": {"type": "string"}}, "required": ["content"]}
    checker = Checker(one_tool(output=text, description="Returns a JSON object with the keys x and y."))
    program = 'import json\nprint(json.loads(probe(1)["content"])["{}"])'
    (finding,) = checker.check(program.format("c")).findings
    assert (finding.severity, finding.rule) == ("warning", "undeclared-output-field")
    assert "Returns a JSON object with the keys x and y." in finding.notes[-1]
    report = checker.check(program.format("x"))
    assert (report.verdict, report.findings) == ("undecided", [])


def test_a_converted_value_is_no_longer_what_it_was():
    def taking(name, parameter):
        return {"name": name, "inputSchema": {"type": "object", "properties": {parameter: {"type": "string"}}}}

    checker = Checker(tools_of(taking("html_to_text", "html"), taking("links_in", "html"), taking("words_in", "text")))
    assert rules_of(checker.check("print(links_in(html_to_text(input())))")) == ["unconverted-input"]
    assert rules_of(checker.check("print(words_in(html_to_text(input())))")) == []

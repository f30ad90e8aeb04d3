import pytest

from contractcheck import load_registry
from tests.support import registry

ROWS = {"type": "array", "items": {"type": "object"}}


def paging(parameters, output=None, name="list_things", description=""):
    inputs = {"type": "object", "properties": {key: {"type": kind} for key, kind in parameters.items()}}
    entry = {"name": name, "description": description, "inputSchema": inputs, "outputSchema": output}
    return load_registry({"tools": [entry]}).get(name).paging


def record(**fields):
    return {"type": "object", "properties": fields}


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("list_loans", ("cursor", None, 50, ("loans",), (("next_cursor",),))),
        ("list_readers", ("page", 1, None, ("readers",), (("has_more",),))),
        ("list_shelves", ("offset", 0, 20, ("shelves",), (("total",),))),
        ("list_notices", ("page", 0, 2, (), ())),
        ("list_damages", ("limit", None, 10, ("reports",), (("truncated",),))),
    ],
)
def test_each_way_of_paging_is_read(tool, expected):
    found = registry("archive.pyi").get(tool).paging
    assert (found.kind, found.first, found.default_size, found.rows, found.signals) == expected


def test_signals_may_be_nested_and_a_sum_of_money_is_none():
    info = record(endCursor={"type": "string"}, hasNextPage={"type": "boolean"})
    found = paging({"after": "string", "first": "integer"}, record(nodes=ROWS, pageInfo=info, total_cents={}))
    assert (found.position.name, found.size.name) == ("after", "first")
    assert found.signals == (("pageInfo", "endCursor"), ("pageInfo", "hasNextPage"))


def test_a_description_gives_the_size_and_the_first_page():
    found = paging({"page": "integer"}, description="Things, 25 per page. Pages are zero-based.")
    assert (found.default_size, found.first) == (25, 0)


def test_what_only_looks_like_paging_is_none():
    assert paging({"page": "string"}, ROWS) is None
    assert paging({"offset": "integer", "limit": "integer"}, {"type": "string"}, "read_text") is None
    assert paging({"after": "string", "limit": "integer"}, ROWS) is None
    assert paging({"limit": "integer"}, ROWS) is None
    assert paging({"cursor": "string"}, ROWS, "delete_things") is None

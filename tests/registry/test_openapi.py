import pickle

import pytest

from contractcheck import Checker, load_registry
from tests.support import check, registry, rules_of

ROOMS = "rooms.openapi.yaml"
DAY = "'2030-01-31'"
TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        (f"bookRoom(room_id='r', day={DAY})['booking_id']", []),
        (f"bookRoom('r', {DAY})", []),
        (f"bookRoom(room_id='r', body={{'day': {DAY}}})", []),
        (f"bookRoom(room_id='r', requestBody={{'day': {DAY}}})", []),
        (f"bookRoom('r', {{'day': {DAY}}})", []),
        (f"bookRoom({{'room_id': 'r', 'day': {DAY}}})", []),
        (f"bookRoom({{'room_id': 'r', 'body': {{'day': {DAY}}}}})", []),
        (f"bookRoom(path={{'room_id': 'r'}}, body={{'day': {DAY}}})", []),
        ("listRooms(min_seats=2)[0]['next_door']['next_door']['seats']", []),
        ("update_room(room_id='r', seats=2), updateRoom(room_id__path='r', room_id='s')", []),
        ("delete_rooms_room_id('r'), DELETE_rooms_room_id('r')", []),
        ("class UpdateRoom: pass\nUpdateRoom()", []),
        ("bookRoom(room_id='r', guests=2)", ["missing-argument"]),
        (f"bookRoom(body={{'day': {DAY}}})", ["missing-argument"]),
        ("bookRoom(room_id='r', body={'guests': 2})", ["invalid-argument"]),
        (f"bookRoom(room_id='r', day={DAY}, guest=2)", ["unknown-argument"]),
        ("listRooms(min_seats=0)", ["invalid-argument"]),
        ("listRooms()[0]['next_door']['size']", ["undeclared-output-field"]),
        ("delete_rooms('r')", ["unknown-tool"]),
    ],
)
def test_a_call_may_follow_any_host(code, rules):
    assert rules_of(check(code, tools=ROOMS)) == rules


def test_the_method_says_whether_it_writes():
    effects = {tool.name: tool.effect for tool in registry(ROOMS)}
    writes = dict.fromkeys(("update-room", "DELETE /rooms/{room_id}", "bookRoom"), "write")
    assert effects == {"listRooms": "read", **writes}


def test_a_tool_stands_alone_with_the_definitions_it_uses():
    tools = pickle.loads(pickle.dumps(registry(ROOMS)))
    entry = tools.get("bookRoom").as_json()
    assert list(entry["outputSchema"]["$defs"]) == ["Booking"]
    for each in (tools, load_registry(entry)):
        assert rules_of(Checker(each).check(f"bookRoom('r', {DAY})['id']")) == ["undeclared-output-field"]


def posting(*parameters, result=None):
    operation = {"operationId": "send", "parameters": parameters and list(parameters), "responses": {}}
    operation["responses"]["200"] = {"schema": result}
    return load_registry({"swagger": "2.0", "paths": {"/a": {"post": operation}}})


def body(schema):
    return {"in": "body", "name": "letter", "required": True, "schema": schema}


@pytest.mark.parametrize(
    ("parameters", "good", "bad"),
    [
        ([body({"properties": {"to": TEXT}})], "send(letter={'to': 'a'}), send(to='a')", "send(letter={'to': 1})"),
        ([body({"type": "array", "items": TEXT})], "send(['a']), send(body=['a'])", "send(to='a')"),
        ([body({"type": "object"})], "send(anything=1), send({'anything': 1})", "send(1)"),
        ([{"in": "formData", "name": "scan", "type": "file", "required": True}], "send(scan=b'')", "send()"),
        ([{"in": "query", "name": "n", "type": "integer", "required": True, "default": 1}], "send()", "send('a')"),
        ([{"in": "query", "name": "n", "type": "strng"}, {"in": "query", "name": "m", **TEXT}], "send(1)", "send(m=1)"),
        ([{"$ref": "common.yaml#/Page"}, {"in": "query", "name": "m", **TEXT}], "send(page=1)", "send(m=1)"),
    ],
)
def test_swagger(parameters, good, bad):
    checker = Checker(posting(*parameters))
    assert checker.check(good).findings == []
    assert checker.check(bad).verdict == "fail"


@pytest.mark.parametrize(
    "result",
    [{"discriminator": "kind", "properties": {"kind": TEXT}}, {"$ref": "#/definitions/Gone"}, {"$ref": "a.json"}],
)
def test_a_result_that_may_hold_more_is_undecided(result):
    assert Checker(posting(result=result)).check("print(send()['other'])").verdict == "undecided"


def test_operations_beside_a_reference_are_kept():
    paths = {"/a": {"GET": {}}, "/b": {"$ref": "#/paths/~1a", "put": {}}}
    assert [tool.name for tool in load_registry({"swagger": 2.0, "paths": paths})] == ["GET /a", "GET /b", "PUT /b"]


def test_operations_in_another_file_are_reported(caplog):
    assert len(load_registry({"openapi": "3.1.0", "paths": {"/a": {"$ref": "http://127.0.0.1:9/a.yaml"}}})) == 0
    assert "at /paths/~1a: the operations of this path are left out" in caplog.text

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


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def described(request=None, content=None, **schemas):
    operation = {"operationId": "send", "responses": {"200": {"content": content or {}}}}
    if request:
        operation["requestBody"] = {"required": True, "content": request}
    document = {"openapi": "3.0.3", "paths": {"/a": {"post": operation}}, "components": {"schemas": schemas}}
    return Checker(load_registry(document))


def as_json(schema):
    return {"application/json": {"schema": schema}}


def verdicts(checker, *programs):
    return " ".join(checker.check(program).verdict for program in programs)


def test_a_part_in_another_file_leaves_the_whole_open():
    both = as_json({"allOf": [{"$ref": "common.yaml#/Base"}, {"properties": {"to": TEXT}}]})
    programs = "print(send(to='a')['to'])", "print(send(to='a')['id'])", "send(id=1)", "send(to=1)"
    assert verdicts(described(both, both), *programs) == "pass undecided undecided fail"


SERVER_SET = {**TEXT, "readOnly": True}


@pytest.mark.parametrize(
    "letter",
    [
        {"properties": {"id": SERVER_SET}, "required": ["id"]},
        {"properties": {"id": {"allOf": [ref("Id")]}}, "required": ["id"]},
        {"allOf": [ref("Stored"), {"required": ["id"]}]},
        {"allOf": [ref("Stored")], "required": ["id"]},
        {"allOf": [ref("Demanding"), {"properties": {"id": SERVER_SET}}]},
        {"allOf": [ref("Demanding"), ref("Stored")], "minProperties": 1},
    ],
)
def test_a_request_needs_what_is_write_only_and_not_what_is_read_only(letter):
    secret = {"properties": {"pin": {**TEXT, "writeOnly": True}}, "required": ["pin"]}
    named = {"Id": SERVER_SET, "Stored": {"properties": {"id": ref("Id")}}, "Demanding": {"required": ["id"]}}
    both = as_json(ref("Letter"))
    checker = described(both, both, Letter={"allOf": [letter, secret]}, **named)
    assert verdicts(checker, "send(pin='1')", "send(body={'pin': '1'})", "send()") == "pass pass fail"
    (result,) = checker.registry.get("send").output.shapes
    assert result.required == {"id"}


@pytest.mark.parametrize(
    "pet",
    [
        {"allOf": [ref("Named")], "discriminator": {"propertyName": "kind"}},
        {"allOf": [ref("Named"), {"discriminator": {"propertyName": "kind"}}]},
        {"properties": {"kind": TEXT}, "discriminator": {"propertyName": "kind"}},
    ],
)
def test_a_parent_has_the_fields_of_its_subtypes(pet):
    cat = {"allOf": [ref("Pet"), {"properties": {"lives": {"type": "integer"}}}]}
    both = as_json(ref("Pet"))
    checker = described(both, both, Named={"properties": {"kind": TEXT}}, Pet=pet, Cat=cat)
    programs = "print(send(kind='Cat', lives=9)['lives'])", "print(send(kind='Cat')['bark'])"
    assert verdicts(checker, *programs) == "pass undecided"


ROW = {"schema": {"type": "object", "properties": {"id": TEXT}}}
USES = "print(send()['id'])", "print(send().splitlines())", "print(send()['other'])"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"application/problem+json; charset=utf-8": ROW}, "pass fail fail"),
        ({"application/json": ROW, "text/csv": {}}, "pass pass fail"),
        ({"application/xml": ROW, "application/json": ROW}, "pass pass fail"),
        ({"application/json-seq": ROW}, "fail pass fail"),
        ({"application/x-ndjson": ROW}, "fail pass fail"),
        ({"application/json": ROW, "application/pdf": {}}, "undecided undecided undecided"),
    ],
)
def test_a_response_is_in_any_of_its_media_types(content, expected):
    assert verdicts(described(content=content), *USES) == expected


def test_swagger_names_its_media_types_apart():
    paths = {"/a": {"get": {"operationId": "send", "responses": {"200": ROW}}}}
    tools = load_registry({"swagger": "2.0", "produces": ["application/json", "text/csv"], "paths": paths})
    assert verdicts(Checker(tools), *USES) == "pass pass fail"


def test_a_body_is_in_any_of_its_media_types():
    checker = described({"application/json": ROW, "text/csv": {"schema": TEXT}})
    assert verdicts(checker, "send(id='a')", "send(body='id')", "send(id=1)") == "pass pass fail"


def test_a_flag_makes_a_bound_exclusive():
    bounded = {"type": "number", "minimum": 0, "exclusiveMinimum": True, "maximum": 5, "exclusiveMaximum": False}
    checker = described(as_json({"properties": {"n": bounded}}))
    assert verdicts(checker, "send(n=0)", "send(n=0.5)", "send(n=5)") == "fail pass pass"

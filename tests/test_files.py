import json

import pytest

from contractcheck import InputError
from contractcheck.files import MAX_NESTING, parse_json, parse_record, parse_records, read_text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": [1, 2,], "b": {"c": 3,},}', {"a": [1, 2], "b": {"c": 3}}),
        ('// it\'s "odd\r{"a": 1, /* x\n */ "b": 2, // last\r\n}', {"a": 1, "b": 2}),
        (r'["a//b", "/* c */", ",]", "\\", "\",}",]', ["a//b", "/* c */", ",]", "\\", '",}']),
        ("[0.1, 123456789012345678901234567890, -Infinity]", [0.1, 123456789012345678901234567890, float("-inf")]),
        ('{"a": 1, "a": 1}', {"a": 1}),
        (json.dumps(['\\"[' * 500]), ['\\"[' * 500]),
    ],
)
def test_json_as_people_write_it(text, value):
    assert parse_json(text, "f") == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('/* a\nb */ {"a": 1 "b": 2}', "f:2:14: not valid JSON"),
        ("[,]", "f:1:2: not valid JSON"),
        ("[1,,]", "not valid JSON"),
        ("[1] /* open", "f:1:12: not valid JSON"),
        ('{"é": 1,\r\n"ü":\xa02}', "f:2:5: .* remove the no-break space"),
        ('["\\ud83d"]', "f:1:3: .* surrogate"),
        ('{"a": 1, /* } "a": */\n"a": 2}', "f:2: the key 'a' is repeated"),
        ("{\u201ca\u201d: 1}", "write quotes as plain"),
        ('{"a": True}', "write `true`"),
        ('{"a": [1,', "ends too early"),
        ('{"a": {"a": 1},\n"b": "a",\n"\\u0061": 2}', "f:3: the key 'a' is repeated"),
        ("[" * (MAX_NESTING + 1) + "]" * (MAX_NESTING + 1), "nested too deeply"),
        ('/* " */' + "[" * 500 + "]" * 500, "nested too deeply"),
        ("[" + "0," * 3_000_000 + "0]", "3,000,000 values"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_unusable_json_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "f")


def test_records_in_a_row():
    assert list(parse_records('{"a": 1}\r\n\r\n{\n"b": "\\ud83d"\n}\n', "f")) == [{"a": 1}, {"b": "\ud83d"}]


@pytest.mark.parametrize("text", ['{"a": 1,}', '{"a": 1} // one'])
def test_a_record_is_plain_json(text):
    with pytest.raises(InputError, match=r"f:7:\d+: not valid JSON"):
        parse_record(text, "f", 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "f").write_text('["café"]', encoding=encoding)
    assert read_text(tmp_path / "f") == '["café"]'

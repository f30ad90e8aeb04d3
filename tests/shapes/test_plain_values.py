from itertools import combinations

from contractcheck.shapes.validation import plainly_meets, validator_for, violation

VALUES = [None, True, False, 0, 1, 1.0, 2.5, -3, "", "a", "abc", "a@b", "1", [], {}]
KEYWORDS = [
    *(("type", each) for each in ("string", "integer", "number", "boolean", "null", ["odd", "string"], ["null"], 7)),
    *(("enum", each) for each in ([1, "a", None], [True], [0.0], "abc")),
    *((keyword, limit) for keyword in ("minLength", "maxLength", "minimum", "maximum") for limit in (1, 1.5, "1")),
    *(("format", each) for each in ("email", "date", "int32", [])),
    *(("nullable", True), ("description", "x"), ("pattern", "^b"), ("const", 1), ("exclusiveMinimum", 1)),
]


def test_what_plainly_meets_a_schema_meets_it_for_jsonschema():
    nodes = [dict(pairs) for size in (1, 2) for pairs in combinations(KEYWORDS, size)]
    accepted = [(value, node) for node in nodes for value in VALUES if plainly_meets(value, node)]
    assert ("a@b", {"type": "string", "format": "email"}) in accepted and len(accepted) > 300
    validator = validator_for({})
    assert [case for case in accepted if violation(validator, *case, formats=True)] == []

import pytest

from contractcheck import InputError
from contractcheck.yaml_data import as_yaml, parse_yaml


def test_a_leading_plus_makes_a_number_only_of_a_limit():
    assert parse_yaml("equals: +4712345678\nmaximum: +90", "r") == {"equals": "+4712345678", "maximum": 90}


def test_yaml_means_what_json_would():
    data = {"on": ["no", "13:40", "2030-01-31", "007", 1000, 7, 2.5, 1e-07, True, None], "required": "yes"}
    assert parse_yaml("on: [no, 13:40, 2030-01-31, 007, 1e3, 7, 2.5, 1.0e-07, true, null]\nrequired: yes", "r") == data


@pytest.mark.parametrize("value", ["1e3", "1.5e3", "-.5", "+47", "007", "NULL", "TRUE", "no", "", 7, 1e-07, 1e30, None])
def test_what_is_written_reads_back(value):
    (read,) = parse_yaml(as_yaml([value]), "r")
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: *x", r"r:2:4: the alias `\*x` has no anchor"),
        ("a: 1\na: 2", "r:2:4: the key 'a' is repeated"),
        ("a: 1\nb: !!python/name:os.system", "r:2:4: the tag"),
        ("a: 1\nb: [}", "r:2:5: not valid YAML"),
        ("a: 1\n---\nb: 2", "r: holds 2 YAML documents"),
    ],
)
def test_yaml_that_is_refused_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "r")

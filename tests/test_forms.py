import json
import subprocess
import sys
from dataclasses import fields
from types import MappingProxyType

import pytest
from jsonschema import Draft202012Validator

from contractcheck import InputError
from contractcheck.hosts.host import SCHEMA_FILE, Host, load_host
from tests.support import ROOT, STORE


@pytest.mark.parametrize("file", sorted((ROOT / "contractcheck").rglob("*.schema.json")), ids=lambda file: file.name)
def test_each_form_is_a_valid_schema(file):
    Draft202012Validator.check_schema(json.loads(file.read_bytes()))


def test_the_form_of_a_host_has_its_fields():
    assert set(json.loads(SCHEMA_FILE.read_bytes())["properties"]) == {field.name for field in fields(Host)}


def test_a_host_may_be_any_mapping_with_any_collections():
    host = load_host(MappingProxyType({"name": "codeact", "imports": {"json"}, "reserved": ("a",), "answer": None}))
    assert (host.name, host.answer, host.imports, host.reserved) == ("codeact", "print", {"json"}, {"a"})


@pytest.mark.parametrize(
    ("host", "message"),
    [
        (7, "host: expected text or an object, not 7"),
        ({"async_tools": 1}, "host: `async_tools` is 1; expected true or false"),
        ({"unknown_keywords": "drop"}, "host: `unknown_keywords` is 'drop'; expected `raise` or `ignore`"),
        ({"imports": ["json", 1]}, "host: `imports` is ['json', 1]; expected text, not 1"),
        ({"import": []}, "host: unknown key `import`; did you mean `imports`?"),
    ],
)
def test_a_bad_host_names_the_key_and_the_cause(host, message):
    with pytest.raises(InputError) as raised:
        load_host(host)
    assert str(raised.value) == message


def test_a_plain_check_does_not_import_jsonschema():
    script = f"""
import sys, contractcheck.cli
contractcheck.cli.main(["check", "-", "-r", {str(STORE)!r}, "--host", "codeact", "--isolated"])
assert not {{"jsonschema", "yaml"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], input=b"print(store_notes)", check=True)

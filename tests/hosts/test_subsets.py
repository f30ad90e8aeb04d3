import json

import pytest

from contractcheck import Checker, InputError, advice, load_registry
from contractcheck.hosts.host import SCHEMA_FILE, load_host, profiles
from tests.hosts.python import CONSTRUCTS, OTHERS
from tests.hosts.shop import REGISTRY, findings

NAMES = json.loads(SCHEMA_FILE.read_text())["$defs"]["construct"]["enum"]
BARE = {"builtins": ["print"]}


def test_every_construct_has_a_sample_and_the_profiles_name_no_other():
    assert list(CONSTRUCTS) == NAMES
    assert all(set(NAMES) >= host.unsupported | host.unreliable for host in profiles().values())


@pytest.mark.parametrize("construct", NAMES)
def test_a_construct_is_an_error_or_a_warning_as_the_host_says(construct):
    code, (_, remedy) = CONSTRUCTS[construct], advice.construct_and_remedy(construct)
    assert [each.help for each in findings({"unsupported": [construct]}, code)] == [remedy]
    assert [each.help for each in findings({"unreliable": [construct]}, code, severity="warning")] == [remedy]
    assert not findings({"unreliable": [construct]}, code)


@pytest.mark.parametrize("code", OTHERS)
def test_plain_python_has_none_of_them(code):
    assert not findings({"unsupported": NAMES}, code)


def test_a_misspelt_construct_is_refused():
    with pytest.raises(InputError, match="unsupported"):
        load_host({"unsupported": ["walruss"]})


def test_a_builtin_may_be_defined_by_the_host_a_tool_or_an_earlier_step():
    assert findings(BARE, "print(format)")
    assert not findings(BARE | {"predefined": ["format"]}, "print(format)")
    assert not findings(BARE, ["format = 'csv'", "print(format)"])
    assert not findings(BARE, ["def choose():\n    global format\n    format = 'csv'\nchoose()", "print(format)"])
    assert not findings(BARE, ["from styles import *", "print(format)"])
    assert not findings(BARE, "print(format())", load_registry([{"name": "format", "inputSchema": {}}]))
    assert findings(BARE | {"keeps_state": False}, ["format = 'csv'", "print(format)"])


def test_help_names_no_builtin_that_the_host_lacks():
    assert [each.help for each in findings(BARE, "print(repr(1))")] == ["do without `repr`"]


def test_one_mistake_gives_one_finding():
    code = "order = await get_order('A-1')\nfinal_answer(order['total'])"
    assert [each.rule for each in findings("smolagents", code)] == ["needless-await"]
    assert len(findings("pydantic-ai", CONSTRUCTS["method-decorator"] + "\nr")) == 1


def test_other_hosts_get_no_item():
    assert "unsupported-python" not in [each.id for each in Checker(REGISTRY, host="codeact").check("print(1)").items]


@pytest.mark.parametrize(
    ("allowed", "module", "loosely", "exactly"),
    [("os", "os.path", True, False), ("os.*", "os.path", True, True), ("os.path", "os", True, True)],
)
def test_a_package_may_or_may_not_bring_its_submodules(allowed, module, loosely, exactly):
    assert load_host({"imports": [allowed]}).allows_import(module) is loosely
    assert load_host({"imports": [allowed], "exact_imports": True}).allows_import(module) is exactly
